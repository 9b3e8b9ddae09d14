/* fuzzer.h: libFuzzer's process as the supervisor of one worker.
 *
 * Invariant: an input that ends in a confirmed finding aborts this process after rf's report, and libFuzzer saves it as
 * it would any crash. Where rf cannot do its job, the process exits with status 2 and no artifact.
 */
#ifndef RF_HARNESS_FUZZER_FUZZER_H
#define RF_HARNESS_FUZZER_FUZZER_H

#include "harness/fuzzer/exchange.h"

/* What libFuzzer's command line asks of rf. */
struct rf_fuzzer_flags {
    char **worker_argv;
    size_t max_len; /* of a payload */
    bool profile_values, controls_length;
    long detect_leaks, rss_limit_mb, malloc_limit_mb; /* below 0 if not given */
};
extern struct rf_fuzzer_flags rf_fuzzer_flags;

/* What executions have shown, for the mutator. */
struct rf_fuzzer_knowledge {
    bool has_choices; /* until then, a trailer would change nothing */
    uint32_t point_count;
    uint64_t points[RF_MAX_IGNORED];
    struct rf_compared_words compared[RF_NUMBER_SLOTS + RF_WORD_SLOTS]; /* by the latest execution */
    uint32_t compared_count;
};
extern struct rf_fuzzer_knowledge rf_fuzzer_knowledge;

/* Runs one input, and leaves its coverage where libFuzzer looks. Returns what the harness did. */
int rf_fuzzer_run(const uint8_t *input, size_t size);

/* The mutator of --strategy=rf, run by the worker, which knows the events. */
void rf_fuzzer_mutate_abstract(struct rf_abstract_schedule *abstract, uint64_t seed);

#endif
