/* races.h: what becomes of a race that the shadow finds: scheduling points, and a finding or a suspect.
 *
 * Invariant: a race teaches its sites as scheduling points whether or not it is reported.
 */
#ifndef RF_SCHED_RACES_H
#define RF_SCHED_RACES_H

#include "sched/world.h"

void rf_races_init(void);

/* Races on these bytes are not reported. */
void rf_allow_races(uintptr_t address, size_t size);

/* Ends the execution, unless the race is not to be reported. */
void rf_judge_race(const struct rf_race *race);

/* Hands the chooser a race to try for, unless it would not be reported. */
void rf_suspect(const struct rf_race *race, uint64_t earlier_context);

static inline const struct rf_site *rf_site_of_cell(uint64_t cell) {
    return rf_site(rf_where_site(rf_cell_where(cell)));
}

/* lockset.c: finds suspects, for an execution whose plan asks for that. */
extern const struct rf_observer rf_lockset_observer;

#endif
