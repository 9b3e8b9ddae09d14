/* part.h: a worker's part of a proof, and its dealings with the supervisor over that; see protocol/proof.h.
 *
 * Invariant: it reports only between executions, when the results of all earlier ones have been sent.
 */
#ifndef RF_SEARCH_PROOF_PART_H
#define RF_SEARCH_PROOF_PART_H

#include "search/proof/estimate.h"
#include "search/search.h"

struct rf_proof_part {
    const struct rf_search_link *link;
    struct rf_agenda agenda;
    struct rf_estimate estimate;
    struct rf_proof_report report; /* the next */
    enum rf_proof_state state;
    uint32_t round;
    bool is_known_empty; /* by the supervisor, which calls when it has more */
    uint32_t point_count;
    uint64_t points[RF_MOST_PROOF_POINTS + 1];
};

void rf_part_init(struct rf_proof_part *part, const struct rf_search_link *link, size_t bytes);

/* Reports, and acts on the answer. It blocks while it `waits` and there is no work. */
void rf_part_report(struct rf_proof_part *part, bool waits);

/* Does that if there is a reason to. */
void rf_part_attend(struct rf_proof_part *part, bool waits);

/* Ends the proof, for all workers. */
void rf_part_give_up(struct rf_proof_part *part, const char *obstacle);

void rf_part_learn(struct rf_proof_part *part, uint64_t point);

/* Of an execution that counts. */
void rf_part_count(struct rf_proof_part *part, const struct rf_outcome *outcome, bool is_blocked);

#endif
