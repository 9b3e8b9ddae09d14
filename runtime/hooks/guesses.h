/* guesses.h: bounds what the C and C++ libraries may do with the pointers whose use is not checked in full. The
 * bounds come from common/reach.h, or from the plugin by way of __rf_guess.
 *
 * Invariant: a guess covers all that the call can touch, or else the execution is approximate. So it is approximate
 * whenever such a call could have raced. A FILE is libc's concern, and sched/code.h has the state that libc does not
 * guard.
 */
#ifndef RF_HOOKS_GUESSES_H
#define RF_HOOKS_GUESSES_H

#include "sched/exact/guess.h"
#include "sched/library.h"

struct rf_extent {
    uintptr_t start, end;
};

/* The latest locals whose addresses escape, of all threads. A live one is newer than any dead one in its place. */
enum { RF_RECENT_LOCALS = 32 };
extern struct rf_recent_locals {
    struct rf_extent all[RF_RECENT_LOCALS];
    uint32_t count;
} rf_recent_locals;

static inline void rf_note_local(const void *address, size_t size) {
    rf_recent_locals.all[rf_recent_locals.count++ % RF_RECENT_LOCALS] =
        (struct rf_extent){(uintptr_t)address, (uintptr_t)address + size};
}

/* Of at most so many bytes, which do not go past the end of the variable or block. */
void rf_guess_bytes(struct rf_thread *self, const void *start, size_t most, bool writes);
bool rf_is_in_library(const void *pointer); /* or among constants; it then has no known end */
void rf_guess_c_string(struct rf_thread *self, const char *text);

/* `pointers` are those of __rf_call. */
void rf_guess_uses(struct rf_thread *self, enum reach reach, const void *const *pointers, uint32_t site);

/* Memory that libc has kept a pointer to may be used by any of its calls, which matters from the second thread on. */
void rf_guess_at_new_thread(void);

#endif
