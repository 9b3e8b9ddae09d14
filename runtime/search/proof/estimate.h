/* estimate.h: which graph of the agenda goes next, and how many executions all of them will take.
 *
 * Mostly the top one goes next. Now and then a *probe* takes one at random, then one of that one's branches, and so on,
 * and weighs each by the inverse of its chance (Knuth, "Estimating the Efficiency of Backtrack Programs"). Even chances
 * would miss the few branches that hold nearly everything, so they follow a guess of each one's size, which is learned
 * from the number of steps that it leaves open.
 *
 * Invariant: a probe's executions are the proof's own, so estimating costs none. A bad guess adds noise but no bias.
 * What probes leave on the agenda is held to a few megabytes.
 */
#ifndef RF_SEARCH_PROOF_ESTIMATE_H
#define RF_SEARCH_PROOF_ESTIMATE_H

#include "search/proof/agenda.h"

enum { RF_SIZE_GUESSES = 256 };

struct rf_estimate {
    uint64_t rng;
    double sizes[RF_SIZE_GUESSES], chances[RF_SIZE_GUESSES]; /* by open steps; the second as of the latest draw */
    uint8_t visits[RF_SIZE_GUESSES];
    struct rf_probes {
        uint64_t executions, next_at;
        uint32_t count;
        double sum, weights; /* of the totals that they have come to */
        double lately;       /* what recent ones found left, which counts once the mean has been overtaken */

        /* Of the one that is under way: */
        struct rf_agenda_frame *frame; /* whose first branch is its graph, or null */
        double weight, total;
    } probes;
};

/* For an agenda that has been replaced or divided. */
static inline void rf_estimate_afresh(struct rf_estimate *estimate) { estimate->probes = (struct rf_probes){0}; }

/* The frame whose first branch goes next, in an agenda that is not empty. */
struct rf_agenda_frame *rf_choose_branch(struct rf_estimate *estimate, struct rf_agenda *agenda);

/* That branch is off the agenda. If it has run and has branches of its own, they are the top frame, `added`. */
void rf_note_branch_done(struct rf_estimate *estimate, struct rf_proof_branch branch, bool has_run,
                         struct rf_agenda_frame *added);

/* In executions, or 0 while too little is known. */
uint64_t rf_remaining(const struct rf_estimate *estimate, const struct rf_agenda *agenda);

#endif
