/* branches.h: a search of windows from the middle of a pass, in a copy of the process.
 *
 * Invariant: a branch that is apart from the program's other processes (sched/tree/apart.c) reports nothing. It leaves
 * one window for the pass to repeat: the first that failed, or else one that told the others something new.
 */
#ifndef RF_SEARCH_LONG_BRANCHES_H
#define RF_SEARCH_LONG_BRANCHES_H

#include "search/long/windows.h"

/* What a branch is given, and leaves. */
struct rf_branch {
    struct rf_search *search; /* the campaign's */
    struct rf_extent *extent;
    struct rf_pause origin;
    uint64_t budget, spent, reach, classes;
    struct rf_encore *encore; /* null until a child process has branched */
};

enum rf_branching rf_search_branch(struct rf_branch *branch, const struct rf_pause *pause, uint64_t budget);

/* Has the pass take the window that the latest branch left, if it left one. `pause` comes at its end, and is to coast
 * by `stretch`, which this may change. */
bool rf_repeat_window(struct rf_branch *branch, void (*pause)(void *search, const struct rf_pause *pause),
                      struct rf_stretch *stretch);

#endif
