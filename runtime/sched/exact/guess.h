/* guess.h: an access that the thread's call into the C or C++ library may or may not make.
 *
 * Invariant: a race with a guess is no finding, and teaches the search nothing, but the execution is then approximate.
 */
#ifndef RF_SCHED_EXACT_GUESS_H
#define RF_SCHED_EXACT_GUESS_H

#include "sched/execution.h"

#define RF_UNCHECKED_MEMORY "what the C or C++ library does to memory that threads share"

/* Guesses cost time, and may displace side accesses. */
static inline bool rf_is_worth_guessing(void) { return rf_can_learn() && rf_world.plan->is_exhaustive; }

/* False if no guess is needed, or if the execution is approximate anyway, as it is from here on if none is worth
 * making.
 */
static inline bool rf_needs_guess(const struct rf_thread *self) {
    if (rf_approximation || !rf_is_threaded() || self->ignoring) return false;
    if (!rf_is_worth_guessing()) rf_approximate(RF_UNCHECKED_MEMORY);
    return !rf_approximation;
}

void rf_record_guess(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site);
bool rf_is_guess(uint64_t cell);

#endif
