/* exchange.h: what passes between libFuzzer's process and the worker that runs its inputs.
 *
 * Invariant: libFuzzer's process never calls the harness, so its state is never rewound and its threads and timers are
 * real. It fills in a request while the worker waits at RF_MESSAGE_TRIAL, and finds the answer at the next such
 * message. It bounds whatever it reads here, since the program may have scribbled over it.
 */
#ifndef RF_HARNESS_FUZZER_EXCHANGE_H
#define RF_HARNESS_FUZZER_EXCHANGE_H

#include "harness/fuzzer/trailer.h"
#include "protocol/channel.h"
#include "sched/chooser.h"

enum { RF_EXTRA_COUNTERS = 1 << 13, RF_NUMBER_SLOTS = 64, RF_WORD_SLOTS = 16, RF_LONGEST_WORD = 64 };

/* Unequal operands of the latest execution, by their hash. A size of 0 marks an empty slot. */
struct rf_comparisons {
    struct rf_compared_numbers {
        uint64_t operands[2];
        uint8_t size;
    } numbers[RF_NUMBER_SLOTS];
    struct rf_compared_words {
        uint8_t operands[2][RF_LONGEST_WORD];
        uint8_t size;
        uint8_t searched; /* for the second, anywhere in the first */
    } words[RF_WORD_SLOTS];
};

enum rf_request { RF_REQUEST_RUN, RF_REQUEST_MUTATE /* of trailer.abstract, in place, by trailer.seed */ };

struct rf_exchange {
    enum rf_request request;
    struct rf_trailer trailer;
    bool profile_values;
    uint64_t turn;            /* differs for each execution, and has no effect on it */
    uint8_t *payload, *edges; /* both follow this structure */
    size_t payload_size, edge_count;

    /* From the worker, with the edges' counters. */
    int result;
    uint32_t had_choices;
    uint32_t learned_count;
    uint64_t learned[RF_TRAILER_POINTS];
    struct rf_comparisons comparisons;
    uint8_t extra[RF_EXTRA_COUNTERS]; /* of reads-from pairs, and of compared values */
};

/* trials.c: the worker's side. */
struct rf_chooser rf_trials_create(void);

/* Makes one call of the harness the rest of each execution. Its input comes from libFuzzer's process or, in any other
 * job, from `path`, or from standard input if that is null. */
_Noreturn void rf_run_harness(int (*harness)(const uint8_t *, size_t), const char *path);

/* counters.c: SanitizerCoverage's counters, in every file that is loaded when they are found. */
size_t rf_counters_find(void); /* returns how many there are */
void rf_counters_clear(void);
void rf_counters_save(uint8_t *to, size_t most);
void rf_counters_load(const uint8_t *from);

/* comparisons.c */
void rf_comparisons_record(struct rf_exchange *exchange);             /* in a worker, from now on */
void rf_comparisons_repeat(const struct rf_comparisons *comparisons); /* for libFuzzer to see */

#endif
