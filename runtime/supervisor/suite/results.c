/* results.c: a suite's results as a file: what a slice hands back, a later run resumes from, and `rf merge` reads.
 *
 * Invariant: a finding comes once for each identity, and one that needs no delay displaces one that does.
 */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/suite/suite.h"
#include "supervisor/support/files.h"

#include <inttypes.h>

#define RESULTS_FORMAT ((struct rf_format){"results", 1})

enum { LARGEST_RESULTS = 1 << 30 };

struct rf_suite_finding *rf_suite_finding_of(const struct rf_suite *suite, uint64_t identity) {
    for (size_t i = 0; i < suite->finding_count; i++)
        if (suite->findings[i].identity == identity) return &suite->findings[i];
    return NULL;
}

bool rf_suite_add_finding(struct rf_suite *suite, const struct rf_suite_finding *finding) {
    struct rf_suite_finding *known = rf_suite_finding_of(suite, finding->identity);
    if (!known) RF_POOL_APPEND(suite->pool, suite->findings, suite->finding_count, *finding);
    if (!known) return true;
    bool displaces = rf_is_of_timing(known) && !finding->needs_delay;
    if (displaces) *known = *finding;
    return displaces;
}

static void put_words(FILE *out, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) rf_put_word(out, rf_bytes_of(words[i]));
    fputc('\n', out);
}
#define PUT_WORDS(out, ...) put_words(out, (const char *[]){__VA_ARGS__}, RF_COUNT(((const char *[]){__VA_ARGS__})))

static void put_test(FILE *out, const struct rf_suite_test *test) {
    fprintf(out, "test %d %d %d %d", test->is_case, test->runs_only_under_rf, test->needs_time,
            test->own_status - RF_NO_EXIT_STATUS);
    PUT_WORDS(out, test->name, test->group, test->expected, test->error);
    fputs("tally", out);
#define PUT(name)                                                                                                      \
    if (test->tally.name) fprintf(out, " " #name " %" PRIu64, test->tally.name);
    RF_TALLY_SUMS(PUT)
    RF_TALLY_PEAKS(PUT)
    fputc('\n', out);
    for (const struct rf_suite_sighting *one = test->sightings; one < test->sightings + test->sighting_count; one++) {
        fprintf(out, "sighting %s %" PRIx64 " %" PRIx64 " %d", rf_name_of_finding(one->seen.verdict.kind),
                one->identity, one->seen.verdict.signature, one->seen.needs_delay);
        PUT_WORDS(out, one->schedule);
    }
}

int rf_store_results(const struct rf_suite *suite, const char *path) {
    struct rf_pool pool = {0};
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    fprintf(out, "suite %u %u %" PRIx64 " %" PRIu64 " %" PRIu64 " %d", suite->shard, suite->shard_count, suite->seed,
            suite->time, suite->command_time, suite->interrupted);
    PUT_WORDS(out, suite->command, suite->folder, suite->failure, suite->error ? suite->error : "");
    for (size_t i = 0; i < suite->test_count; i++) put_test(out, &suite->tests[i]);
    for (const struct rf_suite_finding *one = suite->findings; one < suite->findings + suite->finding_count; one++) {
        fprintf(out, "finding %s %" PRIx64 " %d", rf_name_of_finding(one->kind), one->identity, one->needs_delay);
        PUT_WORDS(out, one->message, one->location, one->schedule, one->page, one->text, one->json, one->sarif);
    }
    int error = rf_store_file(path, rf_seal(&pool, RESULTS_FORMAT, rf_draft_close(&draft, &pool)));
    rf_pool_empty(&pool);
    return error;
}

static void next_words(struct rf_scanner *scanner, struct rf_pool *pool, const char **const *words) {
    for (; *words; words++) **words = rf_next_bytes(scanner, pool).data;
}
#define NEXT_WORDS(...) next_words(scanner, suite->pool, (const char **[]){__VA_ARGS__, NULL})

static enum rf_finding_kind next_kind(struct rf_scanner *scanner) {
    struct rf_bytes word = rf_next_word(scanner);
    for (int kind = 0; kind < RF_FINDING_KIND_COUNT; kind++)
        if (rf_bytes_are(word, rf_name_of_finding(kind))) return kind;
    scanner->failed = true;
    return RF_NO_FINDING;
}

static void next_tally(struct rf_scanner *scanner, struct rf_tally *tally) {
    while (rf_has_word(scanner)) {
        struct rf_bytes name = rf_next_word(scanner);
        uint64_t value = rf_next_count(scanner);
#define TAKE(member)                                                                                                   \
    if (rf_bytes_are(name, #member)) tally->member = value;
        RF_TALLY_SUMS(TAKE)
        RF_TALLY_PEAKS(TAKE)
    }
}

static void parse_line(struct rf_scanner *scanner, struct rf_suite *suite) {
    struct rf_bytes key = rf_next_word(scanner);
    struct rf_suite_test *last = suite->test_count ? &suite->tests[suite->test_count - 1] : NULL;
    if (rf_bytes_are(key, "suite")) {
        suite->shard = rf_next_number(scanner, "");
        suite->shard_count = rf_next_number(scanner, "");
        suite->seed = rf_next_id(scanner);
        suite->time = rf_next_count(scanner);
        suite->command_time = rf_next_count(scanner);
        suite->interrupted = rf_next_count(scanner);
        NEXT_WORDS(&suite->command, &suite->folder, &suite->failure, &suite->error);
        if (!*suite->error) suite->error = NULL;
    } else if (rf_bytes_are(key, "test")) {
        struct rf_suite_test test = {.is_case = rf_next_count(scanner)};
        test.runs_only_under_rf = rf_next_count(scanner);
        test.needs_time = rf_next_count(scanner);
        test.own_status = (uint16_t)rf_next_count(scanner) + RF_NO_EXIT_STATUS;
        NEXT_WORDS(&test.name, &test.group, &test.expected, &test.error);
        RF_POOL_APPEND(suite->pool, suite->tests, suite->test_count, test);
    } else if (rf_bytes_are(key, "tally") && last) {
        next_tally(scanner, &last->tally);
    } else if (rf_bytes_are(key, "sighting") && last) {
        struct rf_suite_sighting sighting = {.seen.verdict.kind = next_kind(scanner)};
        sighting.identity = rf_next_id(scanner);
        sighting.seen.verdict.signature = rf_next_id(scanner);
        sighting.seen.needs_delay = rf_next_count(scanner);
        NEXT_WORDS(&sighting.schedule);
        RF_POOL_APPEND(suite->pool, last->sightings, last->sighting_count, sighting);
    } else if (rf_bytes_are(key, "finding")) {
        struct rf_suite_finding one = {.kind = next_kind(scanner)};
        one.identity = rf_next_id(scanner);
        one.needs_delay = rf_next_count(scanner);
        NEXT_WORDS(&one.message, &one.location, &one.schedule, &one.page, &one.text, &one.json, &one.sarif);
        rf_suite_add_finding(suite, &one);
    } else {
        scanner->failed = true;
    }
}

const char *rf_load_results(struct rf_pool *pool, const char *path, struct rf_suite *suite) {
    struct rf_bytes bytes;
    struct rf_scanner scanner;
    *suite = (struct rf_suite){.pool = pool};
    int failure = rf_load_file(pool, path, LARGEST_RESULTS, &bytes);
    if (failure) return rf_pool_text(pool, "cannot read '%s': %s", path, strerror(failure));
    const char *error = rf_unseal(pool, RESULTS_FORMAT, bytes, &scanner);
    while (!error && rf_next_line(&scanner)) parse_line(&scanner, suite);
    if (!error) error = rf_scanner_error(&scanner, pool);
    if (!error && (!suite->shard || suite->shard > suite->shard_count)) error = "is damaged: it names no suite";
    return error ? rf_pool_text(pool, "'%s' %s", path, error) : NULL;
}
