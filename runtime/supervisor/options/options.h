/* options.h: what the user asked for.
 *
 * Invariant: an option is declared once, as a row of rf_option_table. Its parsing, its default, --help, the manual
 * page, shell completion and its place in a schedule file all come from that row.
 */
#ifndef RF_SUPERVISOR_OPTIONS_OPTIONS_H
#define RF_SUPERVISOR_OPTIONS_OPTIONS_H

#include "protocol/settings.h"
#include "supervisor/support/pool.h"

#define RF_OPTIONS_VARIABLE "RF_OPTIONS"
#define RF_RECORD_VARIABLE "RF_RECORD" /* see suite/record.h */
#define RF_ONE_MS UINT64_C(1000000)
#define RF_ONE_SECOND (1000 * RF_ONE_MS)

enum { RF_MAX_JOBS = 256 };
enum rf_status { RF_STATUS_CLEAN, RF_STATUS_FINDING, RF_STATUS_ERROR };

/* Where an option may appear. */
enum rf_verb {
    RF_VERB_RUN = 1,
    RF_VERB_REPLAY = 2,
    RF_VERB_STORED = 4, /* in a schedule file */
    RF_VERB_TEST = 8,
    RF_VERB_MERGE = 16,
    RF_VERB_ORDERS = 32,
};

enum rf_timing { RF_TIMING_REPORT, RF_TIMING_FAIL };

struct rf_word_list {
    char **words;
    size_t count;
};

struct rf_options {
    struct rf_settings settings; /* `runs` is the whole campaign's */
    uint64_t time, jobs, shrink, min_executions;
    enum rf_timing timing;
    const char *out, *json, *junit, *sarif, *html, *stats, *suppressions, *from, *scene, *shard, *test_case;
    bool keep_going, unused_suppressions, trace, gdb, help, version;
    struct rf_word_list breakpoints, gdb_arguments, variables;
    const struct rf_client *client; /* or null */
    uint32_t *found_kinds;          /* for a harness: unless null, gets a bit for each kind of finding */
    uint64_t given;                 /* a bit for each row that the user set */
};

enum rf_option_type {
    RF_OPTION_FLAG,     /* bool; its value may be left out */
    RF_OPTION_SWITCH,   /* bool */
    RF_OPTION_CHOICE,   /* an enum, in the order of `value` */
    RF_OPTION_COUNT,    /* uint64_t, with k, M or G */
    RF_OPTION_SIZE,     /* uint64_t bytes */
    RF_OPTION_DURATION, /* uint64_t nanoseconds */
    RF_OPTION_BOUND,    /* a duration, on or off */
    RF_OPTION_PATH,     /* const char * */
    RF_OPTION_LIST,     /* struct rf_word_list */
    RF_OPTION_PATTERNS, /* settings.stop_at */
    RF_OPTION_FAULTS,   /* settings.faults */
};

struct rf_option {
    const char *name;
    const char *value;   /* as help shows it: "N", "c11|sc"; empty for a flag */
    const char *initial; /* the default, as a user would write it; or null */
    enum rf_option_type type;
    unsigned verbs;
    size_t offset;
    const char *help;
    uint64_t least, most; /* `most` is RF_UNLIMITED where "any" is allowed */
};

extern const struct rf_option rf_option_table[]; /* ends with a null name */

/* Whether the help of one command lists the option; and with what default, or null. `initial` may be null. */
bool rf_option_is_offered(const struct rf_option *row, unsigned verb, const char **initial);

void rf_options_init(struct rf_options *options);

/* Reads options from the null-terminated `*words` up to the first other word, where it leaves `*words`. Stored options
 * give way to the user's. Returns null or a message; the good options after a bad one are still set. */
const char *rf_options_parse(struct rf_pool *pool, struct rf_options *options, enum rf_verb verb, char *const **words);

/* The same for a list that must hold options alone, and for text that is split as a shell would, with no expansion. */
const char *rf_options_parse_all(struct rf_pool *pool, struct rf_options *options, enum rf_verb verb,
                                 char *const *words);
const char *rf_options_parse_text(struct rf_pool *pool, struct rf_options *options, struct rf_bytes text);

/* The defaults, and over them `text`, the value of RF_OPTIONS, unless it is null. Returns null or a message. */
const char *rf_options_from_variable(struct rf_pool *pool, struct rf_options *options, const char *text);

static inline const char *rf_first_error(const char *first, const char *second) { return first ? first : second; }

bool rf_option_given(const struct rf_options *options, const char *name);

/* Keeps a schedule from setting it. */
void rf_option_fix(struct rf_options *options, const char *name);

/* The options that shape an execution, as words that parse to the same values. */
char **rf_options_stored(struct rf_pool *pool, const struct rf_options *options);

const char *rf_isolation_name(enum rf_isolation isolation);

/* option_values.c. Parsing returns null, or what was expected. */
const char *rf_option_set(struct rf_pool *pool, struct rf_options *options, const struct rf_option *row,
                          const char *text);
const char *rf_option_text(struct rf_pool *pool, const struct rf_options *options, const struct rf_option *row);
const char *rf_duration_text(struct rf_pool *pool, uint64_t nanoseconds);

/* Keeps the candidate that is nearest to a misspelt word, if any is near. */
struct rf_guess {
    struct rf_bytes word, best;
    size_t distance;
};
void rf_guess_consider(struct rf_guess *guess, struct rf_bytes candidate);

/* help.c */
void rf_print_options(FILE *out, unsigned verb, unsigned except);

#endif
