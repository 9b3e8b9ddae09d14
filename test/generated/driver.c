/* driver.c: see driver.h. Everything happens in a temporary folder, which is kept only after a failure. */
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH = 40, MOST_FAILURES = 5, MOST_WORDS = 32, MOST_FIGURES = 64, MOST_SHOWN = 20 };

static char prefix[PATH_MAX], command[1024];
static uint64_t current_seed;
static jmp_buf next_seed;
static struct figure {
    const char *name;
    uint64_t value;
} figures[MOST_FIGURES];

static _Noreturn void die(const char *what) {
    perror(what);
    exit(2);
}

bool outputs_have(const struct outputs *outputs, const char *line) {
    for (size_t i = 0; i < outputs->count; i++)
        if (!strcmp(outputs->lines[i], line)) return true;
    return false;
}

void outputs_add(struct outputs *outputs, const char *line) {
    if (outputs_have(outputs, line)) return;
    if (outputs->count == MOST_OUTPUTS) reject("more than %d outputs", MOST_OUTPUTS);
    if (!(outputs->lines[outputs->count++] = strdup(line))) die("strdup");
}

void outputs_clear(struct outputs *outputs) {
    while (outputs->count) free(outputs->lines[--outputs->count]);
}

const char *output_outside(const struct outputs *some, const struct outputs *all) {
    for (size_t i = 0; i < some->count; i++)
        if (!outputs_have(all, some->lines[i])) return some->lines[i];
    return NULL;
}

bool print_outside(const char *label, const struct outputs *some, const struct outputs *all) {
    if (!output_outside(some, all)) return false;
    for (int shared = 0; shared < 2; shared++)
        for (size_t i = 0, shown = 0; i < some->count && shown < MOST_SHOWN; i++)
            if (outputs_have(all, some->lines[i]) == shared)
                shown++, printf("%12s: %s\n", shared ? "both have" : label, some->lines[i]);
    return true;
}

void tally(const char *name, uint64_t more) {
    struct figure *figure = figures;
    while (figure->name && strcmp(figure->name, name) != 0) figure++;
    if (figure == &figures[MOST_FIGURES - 1]) abort();
    *figure = (struct figure){name, figure->value + more};
}

/* Valid until the next call with the same `text`. Empty if the file is missing. */
static const char *read_file(const char *path, char **text) {
    size_t size = 0;
    free(*text);
    *text = NULL;
    FILE *file = fopen(path, "r");
    if (!file) return "";
    bool empty = getdelim(text, &size, 0, file) < 0;
    (void)fclose(file);
    return empty ? "" : *text;
}

void reject(const char *why, ...) {
    static char *log;
    va_list arguments;
    va_start(arguments, why);
    printf("FAIL: seed %" PRIu64 ": ", current_seed);
    vprintf(why, arguments);
    va_end(arguments);
    printf("\nThe last command was: %s\n%.4000s\n", command, read_file("log", &log));
    longjmp(next_seed, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path) {
    if (nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) && errno != ENOENT) die(path);
}

/* Runs a command of PREFIX/bin or this folder, split at spaces, with its output in `log`. */
static RF_PRINTF(1) int execute(const char *format, ...) {
    char path[2 * PATH_MAX], line[sizeof command], *words[MOST_WORDS] = {0};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    char *rest = memcpy(line, command, sizeof line);
    for (int i = 0; i < MOST_WORDS - 1; i++) words[i] = strsep(&rest, " ");
    (void)snprintf(path, sizeof path, "%s/bin/%s", prefix, words[0]);
    if (*words[0] != '.') words[0] = path;

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, "log", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    posix_spawn_file_actions_adddup2(&files, 1, 2);
    pid_t pid;
    int status;
    if ((errno = posix_spawn(&pid, words[0], &files, NULL, words, environ)) || waitpid(pid, &status, 0) < 0)
        die(words[0]);
    posix_spawn_file_actions_destroy(&files);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* The text after the first such key. */
static const char *field(const char *json, const char *key) {
    char quoted[64];
    int length = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *at = strstr(json, quoted);
    if (!at) reject("the summary lacks \"%s\"", key);
    return at + length + strspn(at + length, " ");
}

static uint64_t number(const char *json, const char *key) { return strtoull(field(json, key), NULL, 10); }

/* Up to the first escape, which in an output is its newline. */
static void copy_string(char *to, size_t size, const char *json, const char *key) {
    const char *text = field(json, key) + 1;
    (void)snprintf(to, size, "%.*s", (int)strcspn(text, "\"\\"), text);
}

/* Of a schedule file's digest of steps and its choices, which is all but the lines about the command. */
static uint64_t hash_of_choices(const char *path) {
    static char *text;
    const char *start = strstr(read_file(path, &text), "\ndigest "), *end = start ? strstr(start, "\nend ") : NULL;
    if (!end) reject("%s is no schedule", path);
    return rf_hash_bytes(start, (size_t)(end - start));
}

static void read_summary(struct summary *summary, int status) {
    static char *text;
    if (status > 1) reject("rf exited with %d", status);
    const char *json = read_file("summary.json", &text), *findings = field(json, "findings");
    outputs_clear(&summary->outputs);
    summary->outputs_digest = 0;
    summary->kind[0] = 0;
    summary->executions = number(json, "executions");
    summary->steps = number(json, "steps");
    summary->graphs = number(json, "graphs");
    summary->blocked = number(json, "blocked");
    summary->has_symmetry = *field(json, "symmetry") == 't';
    summary->complete = *field(json, "complete") == 't';
    copy_string(summary->isolation, sizeof summary->isolation, json, "isolation");
    copy_string(summary->bound, sizeof summary->bound, json, "bound");
    if (findings[1] != ']') {
        copy_string(summary->kind, sizeof summary->kind, findings, "kind");
        copy_string(summary->schedule, sizeof summary->schedule, findings, "schedule");
    }
    if (status != !!summary->kind[0]) reject("rf exited with %d, but found '%s'", status, summary->kind);
    if (number(json, "unconfirmed")) reject("a finding did not confirm");
    if (*field(json, "diverged") == 't') reject("a replay diverged");
    for (const char *at = json; (at = strstr(at, "{\"output\":")) && at < findings; at++) {
        char line[1024];
        copy_string(line, sizeof line, at, "output");
        copy_string(summary->last_output_schedule, sizeof summary->last_output_schedule, at, "schedule");
        outputs_add(&summary->outputs, line);
        summary->outputs_digest += rf_combine(rf_hash_bytes(line, strlen(line)) + number(at, "count"),
                                              hash_of_choices(summary->last_output_schedule));
    }
}

void rf_run(struct summary *summary, const char *options, ...) {
    char words[512];
    va_list arguments;
    va_start(arguments, options);
    (void)vsnprintf(words, sizeof words, options, arguments);
    va_end(arguments);
    remove_tree("rf-out");
    read_summary(summary, execute("rf run --json=summary.json --seed=%" PRIu64 " %s -- ./programs %" PRIu64,
                                  current_seed, words, current_seed));
    if (!strstr(words, "--isolation") && strcmp(summary->isolation, "rewind") != 0)
        reject("the campaign left rewinding for %s", summary->isolation);
    tally("executions", summary->executions);
}

void rf_replay(struct summary *summary, const char *schedule) {
    read_summary(summary, execute("rf replay --json=summary.json %s", schedule));
    tally("replays", 1);
}

const char *rf_json_of(const char *verb_and_options, int status) {
    static char *text;
    remove_tree("rf-out");
    int got = execute("rf %s --json=summary.json --seed=%" PRIu64 " -- ./programs %" PRIu64, verb_and_options,
                      current_seed, current_seed);
    if (got != status) reject("rf exited with %d", got);
    return read_file("summary.json", &text);
}

void run_without_rf(struct outputs *outputs) {
    static char *text;
    int status = execute("./programs %" PRIu64, current_seed);
    if (status || !*read_file("log", &text)) reject("the program exited with %d", status);
    outputs_add(outputs, strtok(text, "\n"));
}

static void write_source(const struct suite *suite, const char *path, uint64_t first, uint64_t end) {
    FILE *out = fopen(path, "w");
    if (!out) die(path);
    (void)fprintf(out, "#define _GNU_SOURCE\n#define FIRST_SEED %" PRIu64 "\n#include <stdlib.h>\n%s", first,
                  suite->prologue);
    for (uint64_t seed = first; seed < end; seed++) suite->print(out, seed);
    (void)fputs("\nint main(int argc, char **argv) {\n    switch (strtoull(argv[argc - 1], NULL, 10)) {\n", out);
    for (uint64_t seed = first; seed < end; seed++)
        (void)fprintf(out, "    case %" PRIu64 ": program_%" PRIu64 "(); return 0;\n", seed, seed);
    (void)fputs("    }\n    return 1;\n}\n", out);
    if (fclose(out)) die(path);
}

static bool passes(const struct suite *suite, uint64_t seed) {
    current_seed = seed;
    tally("programs", 1);
    if (setjmp(next_seed)) return false;
    suite->check(seed);
    return true;
}

/* The whole batch is compiled even for one of its seeds, because the ids of sites steer the search. */
static void compile_batch(const struct suite *suite, uint64_t batch) {
    static char *log;
    write_source(suite, "programs.c", batch * BATCH, (batch + 1) * BATCH);
    if (!execute("rf-cc -g -O%d programs.c -o programs", (int)(batch % 3))) return;
    printf("FAIL: %s\n%s", command, read_file("log", &log));
    exit(1);
}

static int run(const struct suite *suite, void (*build)(const char *prefix), int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        (void)fprintf(stderr, "usage: %s PREFIX FIRST_SEED COUNT [MOST_FAILURES]\n", argv[0]);
        return 2;
    }
    uint64_t first = strtoull(argv[2], NULL, 10), end = first + strtoull(argv[3], NULL, 10);
    char folder[PATH_MAX], path[64];
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/rf-generated-XXXXXX", temporary ? temporary : "/tmp");
    if (!realpath(argv[1], prefix)) die(argv[1]);
    if (!mkdtemp(folder) || chdir(folder) || !getcwd(folder, sizeof folder)) die(folder);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);

    if (build) build(prefix);
    int failures = 0, most_failures = argc == 5 ? atoi(argv[4]) : MOST_FAILURES;
    for (uint64_t seed = first; seed < end && failures < most_failures; seed++) {
        if (!build && (seed == first || seed % BATCH == 0)) compile_batch(suite, seed / BATCH);
        if (passes(suite, seed)) continue;
        failures++;
        (void)snprintf(path, sizeof path, "%" PRIu64 ".c", seed);
        if (!build) {
            write_source(suite, path, seed, seed + 1);
            suite->print(stdout, seed);
        }
        printf("The program is %s/%s. To repeat: %s %s %" PRIu64 " 1\n\n", folder, build ? "programs" : path, argv[0],
               argv[1], seed);
    }
    for (const struct figure *figure = figures; figure->name; figure++)
        printf("%12" PRIu64 " %s\n", figure->value, figure->name);
    printf("%12d failures\n", failures);
    if (!failures) remove_tree(folder);
    return failures != 0;
}

int run_suite(const struct suite *suite, int argc, char **argv) { return run(suite, NULL, argc, argv); }

int run_on_one_program(void (*build)(const char *prefix), void (*check)(uint64_t seed), int argc, char **argv) {
    return run(&(struct suite){.check = check}, build, argc, argv);
}
