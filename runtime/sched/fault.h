/* fault.h: the ways in which an execution fails, as data. diagnose/ words them.
 *
 * Invariant: a signature is made of site ids alone, so the search and a traced replay agree on it.
 */
#ifndef RF_SCHED_FAULT_H
#define RF_SCHED_FAULT_H

#include "memory/heap.h"
#include "sched/world.h"

enum rf_misuse {
    RF_MUTEX_USED_AFTER_DESTROY,
    RF_MUTEX_NOT_HELD,
    RF_MUTEX_DESTROYED_IN_USE,
    RF_RWLOCK_NOT_HELD,
    RF_RWLOCK_DESTROYED_IN_USE,
    RF_SPIN_LOCK_NOT_HELD,
    RF_CONDITION_DESTROYED_IN_USE,
    RF_SEMAPHORE_DESTROYED_IN_USE,
    RF_BARRIER_DESTROYED_IN_USE,
    RF_RWLOCK_USED_AFTER_DESTROY,
    RF_SPIN_LOCK_USED_AFTER_DESTROY,
    RF_CONDITION_USED_AFTER_DESTROY,
    RF_SEMAPHORE_USED_AFTER_DESTROY,
    RF_BARRIER_USED_AFTER_DESTROY,
    RF_INITIALIZED_IN_USE,
    RF_NOT_PROCESS_SHARED,
    RF_JOINED_NO_THREAD,
    RF_JOINED_SELF,
    RF_JOINED_DETACHED,
    RF_JOINED_TWICE,
    RF_JOINED_JOINER,
    RF_DETACHED_NO_THREAD,
    RF_DETACHED_JOINED,
    RF_SIGNALLED_GONE_THREAD,
    RF_MISUSE_COUNT
};

enum rf_hang {
    RF_ALL_BLOCKED,
    RF_LOCK_CYCLE, /* while other threads run on */
    RF_PROVED_SPINNING,
    RF_NO_PROGRESS,
    RF_OVERDUE,
    RF_ENDLESS_LOOP,
    RF_HANG_COUNT
};

/* The running thread is the one at fault, except in a hang. Each type has the member of its name. */
struct rf_fault {
    enum rf_fault_type {
        RF_FAULT_RACE,
        RF_FAULT_HEAP,
        RF_FAULT_STORAGE,
        RF_FAULT_UNSAFE_CALL,
        RF_FAULT_FREE,
        RF_FAULT_MISUSE,
        RF_FAULT_HANG,
        RF_FAULT_STALL,
        RF_FAULT_EXIT,
        RF_FAULT_ASSERTION,
        RF_FAULT_SIGNAL,
        RF_FAULT_SANITIZER,
        RF_FAULT_DEATH,
        RF_FAULT_EARLIER,
        RF_FAULT_LEAK,
        RF_FAULT_MEMORY,
        RF_FAULT_HISTORY, /* its facts are those of objects/check.h */
    } type;
    union {
        struct rf_race race;
        struct rf_heap_fault {
            uintptr_t address, first_invalid;
            size_t size;
            uint32_t site;
            bool writes, freed;
            const struct rf_block *block; /* the nearest, or null */
        } heap;
        struct rf_storage_fault {
            uintptr_t address;
            size_t size;
            uint32_t site;
            bool writes;
            const struct rf_thread *owner; /* which has ended */
        } storage;
        struct rf_unsafe_call_fault {
            int signal;
            uint32_t interrupted; /* the where of the call that the handler came inside */
        } unsafe_call;
        struct rf_free_fault {
            uintptr_t address;
            const struct rf_block *block; /* that holds the address, or null */
        } free;
        struct rf_misuse_fault {
            enum rf_misuse what;
            uintptr_t object;              /* or 0 */
            const struct rf_thread *other; /* that holds or uses it, or null */
        } misuse;
        struct rf_hang_fault {
            enum rf_hang how;
            bool (*is_at_fault)(const struct rf_thread *thread); /* if none is, all are */
        } hang;
        uintptr_t stall; /* where the thread computes without end */
        int exit;        /* the status, as wait gives it */
        const char *assertion;
        struct rf_signal_fault {
            int number;
            uintptr_t pc;      /* 0 for a signal that was sent */
            uintptr_t address; /* of a memory fault */
        } signal;
        struct rf_sanitizer_fault {
            const char *description, *file; /* the file may be null */
            unsigned line;
        } sanitizer;
        struct rf_death_fault {
            const struct rf_member *member; /* whose fault the observer has been told of */
            const struct rf_fault *sequel;  /* that would have ended the execution now, or null */
        } death;
        const struct rf_failure *earlier; /* see checks/checks.h */
        struct rf_leak_fault {
            const struct rf_block *block;
            size_t count, size; /* of all that are lost */
        } leak;
        struct rf_memory_fault {
            size_t size, limit;
            bool is_one_block;
        } memory;
    };
};

static inline uint64_t rf_signature(enum rf_finding_kind kind, uint64_t sites) { return rf_combine(kind, sites) | 1; }

/* Ends the execution. The second takes the signature from the sites that tell this fault from others of its kind. */
_Noreturn void rf_fail_as(const struct rf_fault *fault, const struct rf_verdict *verdict);
_Noreturn void rf_fail(const struct rf_fault *fault, enum rf_finding_kind kind, uint64_t sites);

/* Whether the execution is after another finding, or this one has been reported. */
bool rf_is_passed(uint64_t signature);

/* For a fault that does no harm under rf. An execution that is after another finding goes on. */
void rf_fail_unless_passed(const struct rf_fault *fault, enum rf_finding_kind kind, uint64_t sites);

/* Ends the execution unless these bytes of the heap are live. */
void rf_check_heap(uintptr_t address, size_t size, bool writes, uint32_t site);

_Noreturn void rf_report_bad_free(struct rf_thread *self, uintptr_t address, const struct rf_block *block);
_Noreturn void rf_report_misuse(struct rf_thread *self, enum rf_misuse what, uintptr_t object,
                                const struct rf_thread *other);
/* It returns in a child, whose parent may be waiting for the message and the abort. */
void rf_note_assertion(struct rf_thread *self, const char *expression);
/* The same two faults, where the program has a handler for the signal. */
void rf_note_handled_assertion(struct rf_thread *self, const char *expression);
void rf_note_handled_signal(struct rf_thread *self, int number, uintptr_t pc, uintptr_t address);
_Noreturn void rf_report_signal(struct rf_thread *self, int number, uintptr_t pc, uintptr_t address);
_Noreturn void rf_report_sanitizer(struct rf_thread *self, struct rf_sanitizer_fault report);

#endif
