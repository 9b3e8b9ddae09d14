/* suspects.h: faults that were predicted but not seen, each waiting for a directed execution: two accesses that may
 * race, or a cycle in the order of taking locks.
 *
 * Invariant: a suspect is never a finding, and is tried a bounded number of times.
 */
#ifndef RF_SEARCH_SUSPECTS_H
#define RF_SEARCH_SUSPECTS_H

#include "sched/chooser.h"

enum { RF_SUSPECT_KEYS = 6 };

struct rf_suspect {
    bool is_cycle;
    uint32_t key_count, tries;
    uint64_t keys[RF_SUSPECT_KEYS]; /* site ids, or for a cycle the places at which its locks are asked for */
    uint64_t contexts[2];           /* of a race's accesses; 0 stands for any */
};

struct rf_suspects *rf_suspects_create(size_t bytes);

/* It is tried first in the calling contexts that it was seen in, and then in any. */
void rf_suspect_race(struct rf_suspects *suspects, const struct rf_access_pair *pair, uint32_t tries);

/* For a lock that was taken while others were held. */
void rf_suspect_lock_order(struct rf_suspects *suspects, const struct rf_event *event);

/* The next to try, in rotation; false if there is none. */
bool rf_suspects_take(struct rf_suspects *suspects, struct rf_suspect *suspect);

#endif
