/* inject.h: --faults, under which calls of the program fail as Linux could make them.
 *
 * A call that may fail is a step of its own, so that its answer has a key, and a proof a vertex, like any other.
 *
 * Invariant: without the option nothing here takes a step or asks a question. With it, at most --max-faults answers of
 * an execution are not 0.
 */
#ifndef RF_SCHED_INJECT_INJECT_H
#define RF_SCHED_INJECT_INJECT_H

#include "sched/world.h"

struct rf_injections {
    uint32_t count, suspended;
    struct rf_injection {
        enum rf_injection_kind kind;
        uint32_t thread, where;
        uint64_t steps; /* of the thread */
        size_t detail;  /* the signal, or the bytes that a short transfer may move */
    } list[RF_MOST_INJECTIONS];
};
extern struct rf_injections rf_injections;

static inline bool rf_injects(enum rf_injection_kind kind) { return RF_UNLIKELY(rf_settings()->faults >> kind & 1); }

/* Whether a fault may come now. None does before main, or while a long execution coasts. */
bool rf_may_inject(void);

/* The thread's call may fail in so many ways, each with a detail. Returns the injection, or null if it does not. */
const struct rf_injection *rf_offer_fault(struct rf_thread *self, enum rf_injection_kind kind, const size_t *details,
                                          uint32_t count);

/* For a fault that is no step. */
struct rf_injection *rf_note_injection(struct rf_thread *self, enum rf_injection_kind kind, size_t detail);

/* `caller` is the return address of malloc or its like. */
bool rf_allocation_fails(struct rf_thread *self, const void *caller);
bool rf_thread_creation_fails(struct rf_thread *self);

/* Whether a process that this signal ends has handled an injected fault: by an exception that tells of it, or by dying
 * of the signal that it was sent. The program has not if a check has failed, or a child has crashed. */
bool rf_is_answer_to_injection(const struct rf_thread *self, int signal, uintptr_t pc);

/* The mangled name of the exception that the running thread handles or dies of, or null. */
const char *rf_current_exception_name(void);

#endif
