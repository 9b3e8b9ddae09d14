/* lifecycle.h: creating, ending, joining and cancelling threads. Errors are returned as pthread functions return them.
 *
 * Invariant: a new thread runs at once up to its first step, so every live thread has a known next operation.
 */
#ifndef RF_SCHED_LIFECYCLE_H
#define RF_SCHED_LIFECYCLE_H

#include "sched/world.h"

/* Makes the caller T0; or, in a program that an execution has started, the thread that was made for it. */
void rf_adopt_main_thread(struct rf_thread *made);

/* For tree/. A thread is made in its parent's space, enrolled, and announced by its parent; at last it is retired. */
struct rf_thread *rf_new_thread(const struct rf_thread *parent);
void rf_enrol(struct rf_thread *thread, struct rf_thread *parent);
void rf_announce_thread(struct rf_thread *self, struct rf_thread *child);
void rf_retire(struct rf_thread *thread);

/* Has libc load what pthread_exit needs, which would otherwise happen in an execution. */
void rf_load_unwinder(void);
bool rf_has_unwinder(void);

int rf_thread_create(struct rf_thread *self, pthread_t *handle, const pthread_attr_t *attributes,
                     void *(*start)(void *), void *argument);

/* A deadline of RF_TRY does not wait. */
int rf_thread_join(struct rf_thread *self, pthread_t handle, void **result, uint64_t deadline);
int rf_thread_detach(struct rf_thread *self, pthread_t handle);
int rf_thread_cancel(struct rf_thread *self, pthread_t handle);

/* After the step of a call that signals or cancels the target. */
void rf_check_handle(struct rf_thread *self, const struct rf_thread *target);

/* Unwinds the thread's stack and ends it. */
_Noreturn void rf_thread_exit(struct rf_thread *self, void *result);
_Noreturn void rf_thread_cancelled(struct rf_thread *self);

/* Calls the program's main so that it, too, can leave by pthread_exit. */
int rf_run_main(int (*main)(int, char **, char **), int argc, char **argv, char **envp);

void rf_set_key_destructor(pthread_key_t key, void (*destructor)(void *));

/* Registering an exit handler happens before running it. */
void rf_release_to_exit(struct rf_thread *self);
void rf_acquire_at_exit(struct rf_thread *self);

/* False if processes have threads beside their first, and none of those has run instrumented code. */
bool rf_threads_are_instrumented(void);

/* A cancellation point that does not wait. */
static inline void rf_act_on_cancellation(struct rf_thread *self) {
    if (self->cancel.pending && !self->cancel.disabled) rf_thread_cancelled(self);
}

/* The same where no step has just been taken. It may be one. */
void rf_pass_cancellation_point(struct rf_thread *self);

#endif
