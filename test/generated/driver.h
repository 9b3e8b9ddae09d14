/* driver.h: runs rf on programs that a seed generates, as a user would.
 *
 * Invariant: a seed alone decides a program, its compiler flags and its campaigns, so one failure repeats by itself.
 * Many programs share a source file and are chosen by an argument, since compiling costs more than testing.
 */
#ifndef RF_TEST_DRIVER_H
#define RF_TEST_DRIVER_H

#include "base/hash.h"
#include "base/util.h"

#include <stdio.h>

enum { MOST_OUTPUTS = 4096 }; /* as many as `rf run --outcomes` lists */

/* A set of lines that a program may print, without their newlines. */
struct outputs {
    size_t count;
    char *lines[MOST_OUTPUTS];
};
bool outputs_have(const struct outputs *outputs, const char *line);
void outputs_add(struct outputs *outputs, const char *line);
void outputs_clear(struct outputs *outputs);

/* A line of `some` that `all` lacks, or null. */
const char *output_outside(const struct outputs *some, const struct outputs *all);

/* Prints all such lines, each after `label`, and then those that both have. Returns whether there were any. */
bool print_outside(const char *label, const struct outputs *some, const struct outputs *all);

/* What rf wrote with --json. Start with all zero; each run replaces what it held. */
struct summary {
    char kind[32], schedule[128]; /* of the first finding, or empty */
    char isolation[16], bound[128];
    bool complete, has_symmetry;
    uint64_t executions, steps;
    uint64_t graphs, blocked; /* of a proof */
    struct outputs outputs;
    char last_output_schedule[128];
    uint64_t outputs_digest; /* of every output, its count, and the steps and choices that first led to it */
};

/* Both fail the test if rf gives up, a finding does not confirm, or a replay diverges. */
RF_PRINTF(2) void rf_run(struct summary *summary, const char *options, ...);
void rf_replay(struct summary *summary, const char *schedule);

/* The JSON of `rf VERB OPTIONS`, which must exit with that status. It is valid until the next call. */
const char *rf_json_of(const char *verb_and_options, int status);

/* Adds what the program prints when it is started by itself. Fails the test if it fails. */
void run_without_rf(struct outputs *outputs);

/* Ends the check of this seed. */
RF_PRINTF(1) _Noreturn void reject(const char *why, ...);

/* Adds to a figure that is printed at the end. */
void tally(const char *name, uint64_t more);

struct suite {
    const char *prologue;                    /* of each source file */
    void (*print)(FILE *out, uint64_t seed); /* must define `static void program_SEED(void)` */
    void (*check)(uint64_t seed);
};

/* The arguments are PREFIX FIRST_SEED COUNT [MOST_FAILURES]. Returns the exit status. */
int run_suite(const struct suite *suite, int argc, char **argv);

/* The same, where `build` makes one `programs` that serves every seed. */
int run_on_one_program(void (*build)(const char *prefix), void (*check)(uint64_t seed), int argc, char **argv);

static inline unsigned below(uint64_t *random, unsigned bound) { return (unsigned)rf_random_below(random, bound); }

#endif
