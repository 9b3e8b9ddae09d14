/* schedule.h: the choices of one execution, and the abstract schedules that the search keeps.
 *
 * Invariant: nothing here depends on an address, so a schedule replays wherever the same source was built.
 */
#ifndef RF_PROTOCOL_SCHEDULE_H
#define RF_PROTOCOL_SCHEDULE_H

#include "base/hash.h"
#include "protocol/finding.h"

/* The choices other than the next thread. Answer 0 is always legal, and is the least surprising one. */
#define RF_QUESTION_KINDS(X)                                                                                           \
    X(RF_ASK_READ, "stale-read")        /* which store to read, newest first */                                        \
    X(RF_ASK_PLACE, "early-store")      /* which store to follow in modification order, newest first */                \
    X(RF_ASK_WAITER, "waiter")          /* which waiter to wake, longest waiting first */                              \
    X(RF_ASK_WAKE_UP, "spurious-wake")  /* 1: this wait ends without a signal */                                       \
    X(RF_ASK_WEAK_CAS, "spurious-fail") /* 1: this weak compare-and-swap fails */                                      \
    X(RF_ASK_DATA, "choose")            /* rf_choose */                                                                \
    X(RF_ASK_REUSE, "heap-reuse")       /* 1: from now on, a freed block is the next of its size to be given out */    \
    X(RF_ASK_PHASE, "clock-phase")      /* 1, 2: the clocks stand just before a new second */                          \
    X(RF_ASK_TIMER, "timer")            /* 1: the thread is held until the next timer expires */

enum rf_question_kind { RF_QUESTION_KINDS(RF_ENUMERATOR) RF_QUESTION_KIND_COUNT };

/* A thread takes `steps` steps in a row. */
struct rf_turn {
    uint32_t thread, steps;
};

/* An answer other than 0, given when the thread had taken `step` steps, the current one included. */
struct rf_answer {
    uint32_t thread, step, kind, value;
};

/* A reads-from constraint between two abstract events (rf_op.event) on one object (rf_op.object). */
struct rf_constraint {
    uint64_t write; /* 0 for the initial value */
    uint64_t read, object;
    bool negative;
};

enum { RF_MAX_CONSTRAINTS = 16 };

struct rf_abstract_schedule {
    uint32_t count;
    struct rf_constraint constraints[RF_MAX_CONSTRAINTS];
};

/* What one search learned that another can use, now or in a later campaign. */
struct rf_corpus_entry {
    uint64_t point; /* the id of a site that is a scheduling point; if 0, the entry is the abstract schedule */
    struct rf_abstract_schedule abstract;
};

struct rf_schedule {
    uint32_t *parents; /* of each thread, numbered by creation; RF_NONE for main */
    struct rf_turn *turns;
    struct rf_answer *answers; /* in execution order */
    uint64_t *points;          /* ids of the sites that were scheduling points from the start */
    uint32_t thread_count, turn_count, answer_count, point_count;
    uint64_t program; /* identifies the instrumented code */
    uint64_t digest;  /* of every step's thread and site: a replay that diverges has another */
    struct rf_verdict verdict;
    struct rf_abstract_schedule abstract; /* reads-from pairs of this execution, to search again from */
};

/* The signature of a timeout in a loop that does change memory. A replay looks for one only if its schedule has it. */
#define RF_ENDLESS_SIGNATURE 0x656e646c65737331ULL

/* A thread's name is its spawn path, which other schedules share even if they number threads differently. */
enum { RF_MAIN_NAME = 1 };
static inline uint64_t rf_child_name(uint64_t parent_name, uint32_t elder_siblings) {
    return rf_combine(parent_name, elder_siblings);
}

#endif
