/* observer.h: watching an execution without choosing in it, as the trace of a replay and lockset analysis do.
 *
 * Invariant: an execution has at most one observer, and most have none. The scheduler hands it facts, and words
 * nothing.
 */
#ifndef RF_SCHED_OBSERVER_H
#define RF_SCHED_OBSERVER_H

#include "memory/race.h"
#include "sched/thread.h"

struct rf_fault;
struct rf_failure;

/* Any hook may be null. */
struct rf_observer {
    /* Each operation as it is done, step or not. */
    void (*operation)(struct rf_thread *self);
    /* A plain access, or a free, that is no operation. */
    void (*access)(const struct rf_thread *self, uint32_t site, uintptr_t address, size_t size);
    void (*free)(const struct rf_thread *self, uint32_t where, uintptr_t address);
    /* Under --leaks. */
    void (*allocation)(uintptr_t address);

    /* A condition wait that a notification ended in this operation returns after its deadline. */
    void (*late_return)(uint32_t operation);
    /* A variable that has no fixed address begins its life. */
    void (*local)(const struct rf_thread *self, uintptr_t address, size_t size, uint32_t site);
    void (*thread_variable)(const struct rf_thread *self, uintptr_t address, size_t size, const char *name,
                            struct rf_layout layout);
    /* Takes each race, which is then no finding. */
    void (*race)(struct rf_thread *self, const struct rf_race *race);
    /* The execution is about to end in a fault, whose last step is still open. */
    void (*fault)(const struct rf_fault *fault);
    /* A child is about to die of a fault, which may become the finding later. */
    void (*death)(const struct rf_fault *fault);
    /* A call that may leave instrumented code. */
    void (*call)(const struct rf_thread *self, uint32_t site);
    /* Something that may become the finding later: a failed check, or else the fault that has been `caught`. */
    void (*failure)(struct rf_failure *failure, const struct rf_fault *caught, bool is_sought);
    void (*end)(const struct rf_verdict *verdict);
};

#endif
