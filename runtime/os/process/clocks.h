/* clocks.h: which clocks there are and what each is good for, and processor time.
 *
 * Invariant: the process's processor time is the virtual time in which threads ran, and a thread's is its part of that.
 */
#ifndef RF_OS_PROCESS_CLOCKS_H
#define RF_OS_PROCESS_CLOCKS_H

#include "sched/thread.h"

struct rf_named_clock {
    clockid_t id;
    bool counts_work;         /* processor time */
    struct rf_thread *thread; /* whose that is, or null for the process */
};

/* Each allows those before it. */
enum rf_clock_use { RF_CLOCK_IS_READ = 1, RF_CLOCK_TIMES, RF_CLOCK_TIMES_DESCRIPTOR };

/* Returns 0, or the error with which Linux refuses that use. */
int rf_find_clock(struct rf_thread *self, clockid_t id, enum rf_clock_use use, struct rf_named_clock *clock);

/* In nanoseconds, at no cost in time. */
uint64_t rf_clock_value(struct rf_named_clock clock);

/* As clock_gettime, but returns the error. */
int rf_show_clock(struct rf_thread *self, clockid_t id, struct timespec *time);

#endif
