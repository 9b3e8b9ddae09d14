/* carrier.h: what threads run on: fibers in one kernel thread, or kernel threads that pass a futex on.
 *
 * Invariant: a thread's stack and thread-local storage lie at the same addresses on both, and those depend only on
 * the threads created and ended before it in this execution.
 */
#ifndef RF_SCHED_CARRIER_H
#define RF_SCHED_CARRIER_H

#include "sched/world.h"

enum { RF_SIGNAL_STACK = 128 << 10 };

void rf_carrier_init(struct rf_thread *main);

/* In a forked child, whose only thread stands where the forking one stood. */
void rf_carrier_keep_only(struct rf_thread *thread);

/* Gives the thread a stack, or uses the supplied one, and its handle. The first switch to it calls `entry`. Returns 0
 * or an error number. */
int rf_carrier_create(struct rf_thread *self, struct rf_thread *thread, void *stack, size_t stack_size,
                      void (*entry)(void *thread));

/* If `self` has ended, this does not return. */
void rf_carrier_switch(struct rf_thread *self, struct rf_thread *next);

/* The thread has ended and its handle is dead, so its memory may serve another. */
void rf_carrier_release(struct rf_thread *thread);

/* From now on libc takes the thread for ended, as it does once the kernel has cleared its id. */
void rf_carrier_end(struct rf_thread *thread);

/* Where the stacks of this execution's threads end. */
uintptr_t rf_stacks_top(void);

/* The thread whose stack or thread-locals an address is in, or last was; null if none, or if it is main. */
struct rf_thread *rf_owner_of_storage(uintptr_t address);

/* The thread that has, or last had, a handle; null if none. */
struct rf_thread *rf_thread_of(pthread_t handle);

/* RF_SIGNAL_STACK bytes for the runtime's signal handlers on this kernel thread. */
void *rf_signal_stack(const struct rf_thread *thread);

#endif
