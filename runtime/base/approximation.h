/* approximation.h: what an execution left out.
 *
 * Invariant: whatever loses a behaviour that the manual's model allows, or may hide a fault, says so here: a bound, a
 * pruned history, an added happens-before edge, unseen code, the outside world. A search is complete only if none of
 * its executions did.
 */
#ifndef RF_BASE_APPROXIMATION_H
#define RF_BASE_APPROXIMATION_H

extern const char *rf_approximation; /* the first in this process, or null */

/* `what` is a literal that follows "within its bound:" in the summary. */
static inline void rf_approximate(const char *what) {
    if (!rf_approximation) rf_approximation = what;
}

#endif
