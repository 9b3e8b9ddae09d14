/* options.c: the table of options, and the command lines that name them. */
#include "supervisor/options/options.h"
#include "supervisor/support/escape.h"

#define ONE RF_VERB_RUN /* of a single campaign */
#define TEST RF_VERB_TEST
#define MERGE RF_VERB_MERGE
#define ORDERS RF_VERB_ORDERS
#define SEARCH (ONE | TEST)
#define RUN (SEARCH | ORDERS)
#define REPLAY RF_VERB_REPLAY
#define SHAPES (RUN | RF_VERB_STORED)
#define SETS_UP (ONE | RF_VERB_STORED)
#define ANY RF_UNLIMITED
#define ROW(name, value, initial, type, verbs, field, help, least, most)                                               \
    {name, value, initial, RF_OPTION_##type, verbs, offsetof(struct rf_options, field), help, least, most}
#define WORD(...) ROW(__VA_ARGS__, 0, 0)
#define ALTERNATIVE(enumerator, name) "|" name
#define STRATEGIES (&RF_STRATEGIES(ALTERNATIVE)[1])

// clang-format off
const struct rf_option rf_option_table[] = {
    ROW("runs", "N", NULL, COUNT, RUN, settings.runs,
        "Stop after N executions. Given alone, it lifts the default --time.", 1, ANY),
    ROW("time", "SECONDS", "10s", DURATION, RUN, time,
        "Stop after this long: 30, 1.5s, 10m, 2h or any. rf test takes 60s for all its tests.", 1, ANY),
    ROW("seed", "N", NULL, COUNT, RUN, settings.seed,
        "With one job, the same seed gives the same campaign. Random and printed unless given.", 0, ANY),
    ROW("jobs", "N", "1", COUNT, RUN, jobs,
        "Worker processes, which share one corpus. rf test has one for each processor.", 1, RF_MAX_JOBS),
    WORD("keep-going", "", NULL, FLAG, SEARCH, keep_going,
         "Go on after a finding; each distinct one is reported once."),
    WORD("from", "SCHEDULE", NULL, PATH, ONE, from,
         "Try a saved schedule first, then search around it. Works after the source has changed."),
    ROW("min-executions", "N", "0", COUNT, SEARCH | MERGE, min_executions,
        "Status 2 if a test gets fewer executions and is not complete.", 0, ANY - 1),
    WORD("timing", "report|fail", "report", CHOICE, TEST | MERGE, timing,
         "Whether a check that fails only when a thread is held past a sleep or timeout fails the run."),
    WORD("shard", "K/N", NULL, PATH, TEST, shard,
         "Search only the Kth of N parts of the suite; rf merge puts them together."),

    WORD("model", "c11|sc", "c11", CHOICE, SHAPES, settings.model,
         "Memory model of atomics; sc has no stale reads and no spurious compare-and-swap failures."),
    WORD("races", "all|witnessed|off", "all", CHOICE, SHAPES, settings.races,
         "Which data races to report; witnessed means those whose two accesses were made to meet."),
    WORD("volatile", "plain|atomic", "plain", CHOICE, SHAPES, settings.volatiles,
         "Whether aligned volatile accesses are plain, as the standard says, or atomic and ordered as on x86."),
    ROW("max-delay", "DURATION|any", "1s", DURATION, SHAPES, settings.max_delay,
        "How long a runnable thread may be held back in virtual time.", 0, ANY),
    ROW("date", "SECONDS", "1735689600", COUNT, SHAPES, settings.date,
        "When the program begins, as date +%s counts. The default is New Year 2025; rf test takes the next midnight.",
        1000000000, 4000000000),
    WORD("spurious-wakeups", "on|off", "on", SWITCH, SHAPES, settings.spurious_wakeups,
         "Whether condition waits may return unsignalled."),
    WORD("files", "undo|keep", "undo", CHOICE, SHAPES | REPLAY, settings.files,
         "Whether an execution's changes to files are private to it and undone, or real and seen by later ones."),
    WORD("faults", "LIST", "none", FAULTS, SHAPES, settings.faults,
         "Calls that may fail: any of alloc, thread, eintr, short-io and kill, with commas between them; or all."),
    ROW("max-faults", "N", "2", COUNT, SHAPES, settings.max_faults,
        "The most calls that --faults makes fail in one execution.", 1, RF_MOST_INJECTIONS),
    WORD("leaks", "", NULL, FLAG, SHAPES, settings.leaks,
         "A heap block that nothing points to at exit is a finding."),
    ROW("malloc-limit", "SIZE", NULL, SIZE, SHAPES, settings.malloc_limit,
        "One allocation of this size or more is a finding.", 0, 1ULL << 60),
    ROW("rss-limit", "SIZE", NULL, SIZE, SHAPES, settings.rss_limit,
        "A heap that takes more physical memory than this is a finding.", 0, 1ULL << 60),
    WORD("outcomes", "", NULL, FLAG, SETS_UP, settings.outcomes,
         "List each distinct output of the program, with its count and a schedule."),
    WORD("uninstrumented", "", NULL, FLAG, SETS_UP, settings.uninstrumented,
         "Search a dynamically linked program that was not built with rf, at its library and system calls."),
    WORD("case", "NAME", NULL, PATH, ORDERS | ONE, test_case,
         "Search only this case of the program's test framework; rf cases names them."),
    WORD("env", "NAME=VALUE", NULL, LIST, ORDERS | SETS_UP, variables,
         "Set a variable for the program, and for replays of it. May be repeated."),
    ROW("exit-status", "N", NULL, COUNT, ORDERS | SETS_UP, settings.exit_status,
        "An exit status that passes, as 0 does.", 0, 255),
    WORD("scene", "DIR", NULL, PATH, SETS_UP, scene,
         "Files as rf test saw them when the program began, which every execution finds again."),

    WORD("strategy", STRATEGIES, "auto", CHOICE, SEARCH, settings.strategy,
         "How schedules are searched."),
    WORD("proof", "on|off", "on", SWITCH, RUN, settings.proof,
         "Whether auto and systematic run each execution graph once, and stop when none is left."),
    WORD("traversal", "first|random", "first", CHOICE, SEARCH, settings.traversal,
         "The order in which the systematic strategy takes its choices."),
    ROW("delay-bound", "N|any", "any", COUNT, SEARCH, settings.delay_bound,
        "The most delays in a schedule of the systematic strategy.", 0, ANY),
    ROW("preemption-bound", "N|any", "any", COUNT, SEARCH, settings.preemption_bound,
        "The most preemptions in a schedule of the systematic strategy.", 0, ANY),
    WORD("stop-at", "PATTERN", NULL, PATTERNS, SEARCH, settings.stop_at,
         "Preempt only in functions that match one of these comma-separated globs."),
    WORD("long", "windows|whole", "windows", CHOICE, RUN, settings.long_search,
         "Whether a long execution is searched in parts, or always from start to end."),
    WORD("isolation", "auto|rewind|fork|fresh", "auto", CHOICE, RUN, settings.isolation,
         "How one execution is undone; auto takes the fastest that is right."),
    WORD("carrier", "auto|fibers|threads", "auto", CHOICE, RUN, settings.carrier,
         "What runs the program's threads during the search."),

    ROW("max-steps", "N", "100M", COUNT, SHAPES, settings.max_steps,
        "Give up an execution after this many steps; of those that coast, one in eight counts.", 1, ANY),
    ROW("max-threads", "N", "16384", COUNT, SHAPES, settings.max_threads,
        "The most threads alive at once.", 1, 1 << 20),
    ROW("timeout", "DURATION", "10s", DURATION, SHAPES | REPLAY, settings.timeout,
        "Processor time without progress after which an execution is a timeout finding.",
        RF_ONE_MS, RF_ONE_SECOND * 3600 * 24 * 365),
    ROW("search-memory", "SIZE", "256M", SIZE, RUN, settings.search_memory,
        "Memory for each worker's search. The default shrinks under a low ulimit -v.", 16 << 20, 1ULL << 40),
    ROW("shrink", "on|off|DURATION", "on", BOUND, RUN, shrink,
        "Simplify a failing schedule and find its cause and repair, for at most this long; on means 5s.", 0, ANY),

    WORD("suppressions", "FILE", NULL, PATH, RUN, suppressions,
         "Findings to pass over, in the syntax of ThreadSanitizer and LeakSanitizer."),
    WORD("unused-suppressions", "", NULL, FLAG, ONE, unused_suppressions,
         "List the suppressions that matched nothing."),
    WORD("out", "DIR", "rf-out", PATH, RUN, out,
         "The folder for findings and the corpus; a later campaign resumes from it."),
    WORD("stats", "FILE", NULL, PATH, ONE, stats,
         "Write executions and coverage over time, as CSV."),
    WORD("json", "FILE", NULL, PATH, RUN | REPLAY | MERGE, json,
         "Write the summary as JSON; - is standard output."),
    WORD("junit", "FILE", NULL, PATH, RUN | REPLAY | MERGE, junit,
         "Write the summary as JUnit XML."),
    WORD("sarif", "FILE", NULL, PATH, RUN | REPLAY | MERGE, sarif,
         "Write the findings as SARIF 2.1.0."),
    WORD("html", "FILE", NULL, PATH, RUN | REPLAY | MERGE, html,
         "Write the first finding's execution as one self-contained page; of a suite, an index with a page for each finding."),
    WORD("trace", "", NULL, FLAG, ORDERS | ONE | REPLAY, trace,
         "Print every step of the execution before its report."),
    WORD("gdb", "", NULL, FLAG, REPLAY, gdb,
         "Run the schedule under gdb, which stops at the failure."),
    WORD("break", "LOCATION", NULL, LIST, REPLAY, breakpoints,
         "Set a breakpoint before the program starts; implies --gdb. May be repeated."),
    WORD("gdb-arg", "ARG", NULL, LIST, REPLAY, gdb_arguments,
         "Pass one more argument to gdb; implies --gdb. May be repeated."),
    WORD("help", "", NULL, FLAG, RUN | REPLAY | MERGE, help,
         "Print this help."),
    WORD("version", "", NULL, FLAG, RUN | REPLAY | MERGE, version,
         "Print the version."),
    {0},
};
// clang-format on

/* Where one command departs from a row. Without a default, it takes the option and goes its own way. */
static const struct departure {
    const char *name;
    enum rf_verb verb;
    const char *initial;
} departures[] = {
    {"time", TEST, "60s"},
    {"jobs", TEST, "one for each processor"},
    {"date", TEST, "the next midnight"},
    {"keep-going", TEST, NULL},
    {"jobs", ORDERS, NULL},
};

bool rf_option_is_offered(const struct rf_option *row, unsigned verb, const char **initial) {
    const struct departure *at = departures, *end = at + RF_COUNT(departures);
    while (at < end && (at->verb != verb || strcmp(at->name, row->name) != 0)) at++;
    if (initial) *initial = at < end ? at->initial : row->initial;
    return row->verbs & verb && (at == end || at->initial);
}

_Static_assert(RF_COUNT(rf_option_table) <= 64, "rf_options.given has a bit a row");

static uint64_t bit_of(const struct rf_option *row) { return UINT64_C(1) << (row - rf_option_table); }

static const struct rf_option *find_row(struct rf_bytes name) {
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (rf_bytes_are(name, row->name)) return row;
    return NULL;
}

bool rf_option_given(const struct rf_options *options, const char *name) {
    return options->given & bit_of(find_row(rf_bytes_of(name)));
}

void rf_option_fix(struct rf_options *options, const char *name) {
    options->given |= bit_of(find_row(rf_bytes_of(name)));
}

const char *rf_isolation_name(enum rf_isolation isolation) {
    static const char *const names[] = {"auto", "rewind", "fork", "fresh"};
    return names[isolation];
}

void rf_options_init(struct rf_options *options) {
    *options = (struct rf_options){.settings.runs = RF_UNLIMITED};
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (row->initial) rf_option_set(NULL, options, row, row->initial);
}

static const char *unknown_option(struct rf_pool *pool, enum rf_verb verb, const char *word, struct rf_bytes name) {
    struct rf_guess guess = {.word = name};
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (row->verbs & verb) rf_guess_consider(&guess, rf_bytes_of(row->name));
    int length = (int)strcspn(word, "=");
    if (!guess.best.data) return rf_pool_text(pool, "unknown option '%.*s'; `rf --help` lists them", length, word);
    return rf_pool_text(pool, "unknown option '%.*s'; did you mean '--%s'?", length, word, guess.best.data);
}

static const char *commands_of(struct rf_pool *pool, unsigned verbs) {
    static const char *const names[] = {
        [ONE] = "run", [REPLAY] = "replay", [TEST] = "test", [MERGE] = "merge", [ORDERS] = "orders"};
    const char *earlier = "", *last = "";
    for (unsigned verb = 1; verb < RF_COUNT(names); verb *= 2) {
        if (!(verbs & verb) || !names[verb]) continue;
        if (*last) earlier = rf_pool_text(pool, "%s%s`rf %s`", earlier, *earlier ? ", " : "", last);
        last = names[verb];
    }
    return rf_pool_text(pool, "%s%s`rf %s`", earlier, *earlier ? " and " : "", last);
}

static const char *parse_one(struct rf_pool *pool, struct rf_options *options, enum rf_verb verb, char *const **words) {
    const char *word = *(*words)++;
    if (!strcmp(word, "-h")) word = "--help";
    size_t dashes = strspn(word, "-");
    struct rf_bytes name = {word + dashes, strcspn(word + dashes, "=")};
    const struct rf_option *row = dashes == 2 ? find_row(name) : NULL;
    if (!row) return unknown_option(pool, verb, word, name);
    if (!(row->verbs & verb)) {
        if (verb == RF_VERB_STORED) return rf_pool_text(pool, "--%s does not belong in a schedule", row->name);
        return rf_pool_text(pool, "--%s is an option of %s only", row->name, commands_of(pool, row->verbs));
    }

    const char *value = name.data[name.size] ? name.data + name.size + 1 : NULL;
    if (!value && row->type == RF_OPTION_FLAG) value = "on";
    if (!value && **words && ***words != '-') value = *(*words)++;
    if (!value) return rf_pool_text(pool, "--%s needs a value: --%s=%s", row->name, row->name, row->value);

    if (verb == RF_VERB_STORED && options->given & bit_of(row)) return NULL;
    if (verb != RF_VERB_STORED) options->given |= bit_of(row);
    const char *problem = rf_option_set(pool, options, row, value);
    return problem ? rf_pool_text(pool, "bad value '%s' for --%s: %s", value, row->name, problem) : NULL;
}

/* After an error nobody can tell where the options end, so this reads all that may be one. */
static const char *salvage(struct rf_pool *pool, struct rf_options *options, enum rf_verb verb, char *const *words,
                           const char *error) {
    while (*words && strcmp(*words, "--") != 0) parse_one(pool, options, verb, &words);
    return error;
}

const char *rf_options_parse(struct rf_pool *pool, struct rf_options *options, enum rf_verb verb, char *const **words) {
    while (**words && ***words == '-' && strcmp(**words, "--") != 0) {
        const char *error = parse_one(pool, options, verb, words);
        if (error) return salvage(pool, options, verb, *words, error);
    }
    return NULL;
}

const char *rf_options_parse_all(struct rf_pool *pool, struct rf_options *options, enum rf_verb verb,
                                 char *const *words) {
    const char *error = rf_options_parse(pool, options, verb, &words);
    if (error || !*words) return error;
    return salvage(pool, options, verb, words,
                   rf_pool_text(pool, "'%s' is not an option; options look like --runs=500", *words));
}

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || !c; }

const char *rf_options_parse_text(struct rf_pool *pool, struct rf_options *options, struct rf_bytes text) {
    struct rf_word_list list = {0};
    char *out = rf_pool_take(pool, text.size + 1);
    const char *error = NULL;
    for (const char *at = text.data, *end = at + text.size; at < end; at++) {
        if (is_blank(*at)) continue;
        RF_POOL_APPEND(pool, list.words, list.count, out);
        char quote = 0;
        for (; at < end && (quote || !is_blank(*at)); at++) {
            if (quote ? *at == quote : *at == '\'' || *at == '"')
                quote = quote ? 0 : *at;
            else if (*at == '\\' && at + 1 < end && (!quote || (quote == '"' && (at[1] == '"' || at[1] == '\\'))))
                *out++ = *++at;
            else
                *out++ = *at;
        }
        if (quote) error = rf_pool_text(pool, "a %c is never closed", quote);
        if (at == end) break;
        out++;
    }
    RF_POOL_APPEND(pool, list.words, list.count, NULL);
    return rf_first_error(error, rf_options_parse_all(pool, options, RF_VERB_RUN, list.words));
}

const char *rf_options_from_variable(struct rf_pool *pool, struct rf_options *options, const char *text) {
    rf_options_init(options);
    const char *error = text ? rf_options_parse_text(pool, options, rf_bytes_of(text)) : NULL;
    return error ? rf_pool_text(pool, "in " RF_OPTIONS_VARIABLE ": %s", error) : NULL;
}

char **rf_options_stored(struct rf_pool *pool, const struct rf_options *options) {
    struct rf_word_list list = {0};
    for (const struct rf_option *row = rf_option_table; row->name; row++) {
        if (!(row->verbs & RF_VERB_STORED)) continue;
        const struct rf_word_list *values = (const struct rf_word_list *)((const char *)options + row->offset);
        for (size_t i = 0; i < (row->type == RF_OPTION_LIST ? values->count : 1); i++) {
            const char *value = row->type == RF_OPTION_LIST ? values->words[i] : rf_option_text(pool, options, row);
            if (value && (row->initial || strcmp(value, "0") != 0))
                RF_POOL_APPEND(pool, list.words, list.count, rf_pool_text(pool, "--%s=%s", row->name, value));
        }
    }
    RF_POOL_APPEND(pool, list.words, list.count, NULL);
    return list.words;
}
