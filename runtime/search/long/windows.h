/* windows.h: a search from one point of a long execution, whose executions are cut at a horizon.
 *
 * Invariant: horizons from a few steps to millions share the work, the nearer getting more, as long as they show
 * something new. So a fault that lies near costs a small multiple of what it would in a short test. Some executions
 * coast on from their horizon to the end, where the checks are, and first of all one that has complained where others
 * did not.
 */
#ifndef RF_SEARCH_LONG_WINDOWS_H
#define RF_SEARCH_LONG_WINDOWS_H

#include "search/strategy.h"

enum { RF_HORIZONS = 9, RF_MILLI_WORK = 1 << 20 };

/* What the searches of one worker know of the program's length. */
struct rf_extent {
    const struct rf_search_link *link;
    uint64_t executions;
    uint64_t longest_work;                        /* of an execution that ended; 0 before any has */
    uint64_t shortest_pass;                       /* in work; 0 before one has ended */
    uint32_t idle_complaints, complaints_ignored; /* of executions that then passed; since the latest of those */
    uint32_t least_hurry;                         /* so late that a pass which needed none would have ended */
    uint32_t given_up;                            /* for being far longer */
};

struct rf_windows {
    struct rf_search *search;
    struct rf_extent *extent;
    struct rf_pause origin;
    struct rf_horizon {
        uint64_t due;
        uint32_t dull, stale; /* executions in a row that showed nothing new; no new pair or edge */
    } horizons[RF_HORIZONS];
    uint32_t level, top;     /* of this execution; the first beyond all that any has come to */
    uint64_t spent, savings; /* the latter for going on to the end */
    uint64_t executions, last_class, last_news, last_nearer; /* the last three are executions */
    bool some_ended;                                         /* before their horizon */
    uint64_t reach;                                          /* the most steps that any took */
    uint64_t quiet_reach;                                    /* ... without a complaint */
    uint64_t limit;                                          /* for one that coasts */
    struct rf_pause horizon;                                 /* where this execution came to it */
};

/* Null if there is nothing left to try. */
const struct rf_plan *rf_windows_begin(struct rf_windows *windows);
void rf_windows_pause(struct rf_windows *windows, const struct rf_pause *pause);
void rf_windows_end(struct rf_windows *windows, const struct rf_outcome *outcome);

/* Nothing but repetitions have come for a while. */
bool rf_windows_are_spent(const struct rf_windows *windows);

/* `hurry` for a stretch, if the clock is to run fast at all. */
static inline uint32_t rf_hurry_if_useful(const struct rf_extent *extent, uint32_t hurry) {
    return extent->link->may_hurry() ? RF_MAX(hurry, extent->least_hurry) : 0;
}

/* The work after which an execution that coasts is given up, or 0. */
uint64_t rf_extent_limit(const struct rf_extent *extent, uint32_t hurry);

/* For each pause in a stretch: ends the execution if it is past its limit, or no longer wanted. */
void rf_extent_watch(struct rf_extent *extent, const struct rf_pause *pause, uint64_t limit);
void rf_extent_note(struct rf_extent *extent, const struct rf_outcome *outcome, bool complained);

/* A search of its own, for rf_branch. */
struct rf_search *rf_branch_search(const struct rf_settings *settings, struct rf_search_link link,
                                   const uint64_t *points, uint32_t point_count);

#endif
