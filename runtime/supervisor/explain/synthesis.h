/* synthesis.h: the cheapest strengths under which the program does not fail, between a floor and a ceiling.
 *
 * Each failing schedule is given all the strength that it can bear and still fail. Whatever passes must have some bit
 * beyond that, so the next candidate is the cheapest that has one for every failure so far. Only a candidate that no
 * known schedule refutes is searched.
 *
 * Invariant: every bit of a candidate above the floor is needed, since an execution has failed with all its other bits.
 */
#ifndef RF_SUPERVISOR_EXPLAIN_SYNTHESIS_H
#define RF_SUPERVISOR_EXPLAIN_SYNTHESIS_H

#include "supervisor/explain/lab.h"

enum rf_aim {
    RF_AIM_WEAKEN,     /* from relaxed up to the orders written, at the least cost in strength */
    RF_AIM_STRENGTHEN, /* from those up to seq_cst, with the fewest edits */
    RF_AIM_EDIT,       /* ... and with new fences, and strong compare-and-swap */
};

struct rf_refutation {
    struct rf_strengths borne;
    struct rf_schedule schedule;
};

struct rf_synthesis {
    struct rf_lab *lab;
    enum rf_aim aim;
    uint32_t most_edits; /* unless 0 */
    /* Searches under the lab's strengths. */
    enum rf_result (*check)(struct rf_synthesis *synthesis, struct rf_schedule *failure);

    struct rf_refutation **refutations;
    uint32_t refutation_count;
    struct rf_strengths candidate;
    uint64_t passed;            /* executions under it */
    struct rf_schedule failure; /* that the ceiling does not stop */
};

/* RF_FAILED if nothing up to the ceiling, or within `most_edits`, will do; in the first case `failure` has threads.
 * It may be called again, once the lab ignores that. */
enum rf_result rf_synthesize(struct rf_synthesis *synthesis);

/* Starts from a schedule that fails at the floor. RF_PASSED if some strength stops it. */
enum rf_result rf_learn_from_failure(struct rf_synthesis *synthesis, struct rf_schedule schedule);

unsigned rf_floor_of(const struct rf_synthesis *synthesis, uint32_t operation);
unsigned rf_ceiling_of(const struct rf_synthesis *synthesis, uint32_t operation);

/* Whether these strengths have nothing that the failure cannot bear. */
bool rf_refutes(const struct rf_refutation *refutation, const struct rf_strengths *strengths);

/* Whether an operation has been met since there were so many keys, and so ran as written and not as it should have. */
bool rf_has_untested(const struct rf_synthesis *synthesis, uint32_t keys_before);

/* cheapest.c. Sets the candidate, and returns its edits. */
uint32_t rf_choose_candidate(struct rf_synthesis *synthesis);

#endif
