/* edits.h: the edits that may make a schedule simpler, from coarse to fine, in the manner of delta debugging.
 *
 * Invariant: the edits come in rounds, and end after a round in which none succeeded. All zero is the start.
 */
#ifndef RF_SEARCH_REPLAY_EDITS_H
#define RF_SEARCH_REPLAY_EDITS_H

#include "search/replay/follow.h"

struct rf_edits {
    uint32_t kind;
    uint32_t size, at; /* of the next chunk; the size is 0 before a kind's first */
    uint32_t last_at;
    bool fruitful; /* this round */
};

/* Edits the schedule that the follower has just loaded; false if there is no edit left. */
bool rf_edits_apply_next(struct rf_edits *edits, struct rf_follower *follower);

/* The latest edit gave a better schedule, so its place is worth another. */
void rf_edits_succeeded(struct rf_edits *edits);

#endif
