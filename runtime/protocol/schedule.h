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
    X(RF_ASK_REUSE, "heap-reuse")       /* 1: from now on, freed blocks come back at once; 2: only to their thread */  \
    X(RF_ASK_PHASE, "clock-phase")      /* 1, 2: the clocks stand just before a new second */                          \
    X(RF_ASK_TIMER, "timer")            /* 1: the thread is held until the next timer expires */                       \
    X(RF_ASK_FAULT, "fault")            /* from 1: how this call fails */                                              \
    X(RF_ASK_SIGNAL, "outside-signal")  /* from 1: which signal comes before the next step */                          \
    X(RF_ASK_SCENARIO, "scenario")      /* the next call to an object, or 0 for no more; see scenario.h */             \
    X(RF_ASK_ALONE, "alone")            /* 1: every other thread stops while this call runs */

enum rf_question_kind { RF_QUESTION_KINDS(RF_ENUMERATOR) RF_QUESTION_KIND_COUNT };

/* A thread takes `steps` steps in a row. */
struct rf_turn {
    uint32_t thread, steps;
};

/* An answer other than 0, given when the thread had taken `step` steps, the current one included. */
struct rf_answer {
    uint32_t thread, step, kind, value;
};

/* Steps of a long execution that no chooser picks; see sched/long/coast.h. Around the stretches lie its windows, in
 * each of which a thread's steps are counted from 0. */
struct rf_stretch {
    uint64_t after; /* the steps of the window before it */
    uint64_t steps, seed;
    uint64_t place;                                 /* where it ended, if that was new */
    uint32_t hurry;                                 /* unless 0, the clock may run fast; the higher, the later */
    uint32_t turn_count, answer_count, point_count; /* of the schedule before it */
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
    uint64_t *points;          /* ids of the sites that were scheduling points from the start of a window */
    struct rf_stretch *stretches;
    uint32_t thread_count, turn_count, answer_count, point_count, stretch_count;
    bool hurried;     /* the clock ran faster than --max-delay allows */
    bool delayed;     /* time passed over a thread that could run; no file stores this */
    bool needs_delay; /* and its finding does not show without that */
    uint64_t program; /* identifies the instrumented code */
    uint64_t digest;  /* of every step's thread and site: a replay that diverges has another */
    struct rf_verdict verdict;
    struct rf_abstract_schedule abstract; /* reads-from pairs of this execution, to search again from */
};

/* By which a finding counts as known. A check that has failed only with a delay is news if it fails without one. */
static inline uint64_t rf_finding_key(const struct rf_verdict *verdict, bool delayed) {
    return delayed && rf_is_failed_check(verdict->kind) ? rf_mix(verdict->signature) | 1 : verdict->signature;
}

/* By which a fault counts as known only where the same calls have led to it. */
static inline uint64_t rf_context_key(const struct rf_verdict *verdict) {
    return rf_combine(verdict->signature, verdict->context) | 1;
}

/* By which every race of one site counts as known. */
static inline uint64_t rf_racing_site_key(uint64_t site_id) { return rf_combine(RF_DATA_RACE, site_id) | 1; }

static inline uint64_t rf_steps_in_turns(const struct rf_schedule *schedule) {
    uint64_t steps = 0;
    for (uint32_t i = 0; i < schedule->turn_count; i++) steps += schedule->turns[i].steps;
    return steps;
}

static inline uint64_t rf_steps_of_schedule(const struct rf_schedule *schedule) {
    uint64_t steps = rf_steps_in_turns(schedule);
    for (uint32_t i = 0; i < schedule->stretch_count; i++) steps += schedule->stretches[i].steps;
    return steps;
}

/* One window, the first being 0, as a schedule with no stretch. */
static inline struct rf_schedule rf_window_of(const struct rf_schedule *schedule, uint32_t index) {
    struct rf_schedule window = *schedule;
    window.stretch_count = 0;
    if (index < schedule->stretch_count) {
        window.turn_count = schedule->stretches[index].turn_count;
        window.answer_count = schedule->stretches[index].answer_count;
        window.point_count = schedule->stretches[index].point_count;
    }
    if (!index) return window;
    const struct rf_stretch *before = &schedule->stretches[index - 1];
    if (before->turn_count) window.turns += before->turn_count;
    if (before->answer_count) window.answers += before->answer_count;
    window.turn_count -= before->turn_count;
    window.answer_count -= before->answer_count;
    return window;
}

/* A scheduling point under which child processes run unscheduled, as they did when format 1 was written. */
enum { RF_UNSCHEDULED_CHILDREN_POINT = 49 };

/* Every schedule of that format has it, and no other. Assembly and annotations then mean what they meant there. */
enum { RF_FORMAT_1_POINT = RF_UNSCHEDULED_CHILDREN_POINT };

/* One under which the memory model has no bounds, and each step acts on one object; see sched/exact/exact.h. */
enum { RF_EXACT_POINT = 80 };

/* One under which a call is a step if its site, its function's, or the calling context that it makes is a point too. */
enum { RF_CALL_POINT = 96 };

/* Whether another search may start from it. */
static inline bool rf_is_shared_point(uint64_t point) {
    return point != RF_UNSCHEDULED_CHILDREN_POINT && point != RF_EXACT_POINT && point != RF_CALL_POINT;
}

/* The signature of a timeout in a loop that does change memory. A replay looks for one only if its schedule has it. */
#define RF_ENDLESS_SIGNATURE 0x656e646c65737331ULL

/* A thread's name is its spawn path, which other schedules share even if they number threads differently. */
enum { RF_MAIN_NAME = 1 };
static inline uint64_t rf_child_name(uint64_t parent_name, uint32_t elder_siblings) {
    return rf_combine(parent_name, elder_siblings);
}

#endif
