/* chooser.h: how the scheduler asks for choices.
 *
 * Invariant: a chooser chooses, and the scheduler alone decides what is legal. Every choice of an execution goes
 * through pick_thread or answer, so the same picks give the same execution.
 *
 * A chooser runs inside the program, on its threads' stacks: it calls neither malloc nor stdio, keeps its frames
 * small, and has no writable global. Its state comes from rf_keep before the first execution (see base/arena.h).
 *
 * What is a step: an atomic operation, a lock, wait, notification, join, sleep, yield or I/O call, a call into a
 * library that was not instrumented, the process's exit, and a plain access, free or call at a scheduling point.
 * Creating a thread is none: the child runs up to its first step at once. Nor is ending one, nor a fence, nor unlocking
 * until some try-lock could tell. Those still reach `observe`, with `is_step` false.
 */
#ifndef RF_SCHED_CHOOSER_H
#define RF_SCHED_CHOOSER_H

#include "program/sites.h"
#include "protocol/schedule.h"

/* An operation that a thread is about to do. The three hashes are the same in every process. */
struct rf_op {
    uint8_t kind;       /* enum rf_op_kind */
    uint8_t order;      /* enum rf_order, for atomics and fences */
    bool reads, writes; /* synchronization calls do both; a compare-and-swap may write */
    bool global;        /* may depend on any other step: exit, I/O, signals, library calls, sleeps, timed waits */
    uint32_t site;      /* for program/sites.h; 0 when the code was not instrumented */
    uintptr_t address;  /* the world's (memory/sharing.h); 0 if there is no object */
    size_t size;
    uint64_t place;             /* the site in its calling context */
    uint64_t object;            /* the global, or the allocation site and offset */
    uint64_t event;             /* the abstract event: kind, place and object; never 0 */
    const uint64_t *last_write; /* the event that last wrote the object, 0 for none yet; never null */
};

static inline bool rf_ops_conflict(const struct rf_op *a, const struct rf_op *b) {
    return (a->writes || b->writes) && a->address < b->address + b->size && b->address < a->address + a->size;
}

/* What an object's state keeps waiting: a lock or a semaphore's wait, and a read lock. */
enum rf_bar { RF_BARS_ONE = 1, RF_BARS_SHARED = 2, RF_BARS_ALL = RF_BARS_ONE | RF_BARS_SHARED };

/* What an execution graph needs of an operation. Under RF_EXACT_POINT it is set before the operation's first question.
 * A store is named by its operation's number, or 0 for the initial value, and a value by a hash if it is long. */
struct rf_facts {
    uint32_t object;    /* see rf_next_object_number; 0 if there is none. It is set while the operation waits */
    uint32_t operation; /* its own number, once it is done */
    uint8_t bars;       /* enum rf_bar, as it found a synchronization object that it changed */
    uint8_t barred_by;  /* those that make it wait, or fail if it only tries */
    bool only_looked;   /* at such an object, though it had the right to change it */

    /* Of an atomic operation: */
    bool is_atomic, reads_newest, is_weak;
    bool is_irregular;            /* something other than atomic operations of its size has changed the object */
    uint8_t order, failure_order; /* that the model uses */
    uint32_t floor, source;       /* the oldest store that it may read or follow, and the one that it did */
    uint64_t initial, expected, written;
};

/* A lock that a thread holds. */
struct rf_held {
    uintptr_t address;
    uint64_t object, place; /* as in the rf_op that took it */
};

/* A thread, as a chooser sees it. It stays at one address until the execution ends. */
struct rf_actor {
    struct rf_op op;      /* its next step */
    uint64_t scratch[3];  /* the chooser's own; 0 in a new thread */
    uint32_t id;          /* by creation; main is 0 */
    uint32_t steps;       /* taken so far in this window */
    uint32_t spins;       /* how often it has just seen again what it saw before */
    uint32_t accesses;    /* plain ones, between its last operation and `op` */
    uint8_t exit_status;  /* at RF_OP_EXIT */
    bool has_written;     /* to memory that others can see */
    bool by_timer;        /* it is blocked: picking it moves the clock to its deadline */
    uint64_t name;        /* see rf_child_name */
    uint64_t context;     /* the calling context of the function that it is in */
    uint64_t last_read;   /* the value that its latest reading step saw */
    uint64_t ready_since; /* the step in which it last became ready */
    /* Under RF_EXACT_POINT: unless 0, its last so many steps were a turn of a loop that changed nothing. */
    uint32_t idle_steps;
    uint32_t twin; /* unless 0, the thread before it, with which it could change places */
    struct rf_facts facts;
    struct rf_held *held;
    uint32_t held_count;
};

/* Adds the thread's present step to a schedule's digest. */
static inline uint64_t rf_digest_step(uint64_t digest, const struct rf_actor *actor) {
    return rf_combine(digest, actor->name + rf_site(actor->op.site)->id);
}

/* A store that RF_ASK_READ or RF_ASK_PLACE offers. */
struct rf_offer {
    uint64_t event; /* 0 for the initial value */
    uint64_t value;
    bool seq_cst;
    uint32_t operation; /* see rf_facts */
};

struct rf_question {
    enum rf_question_kind kind;
    uint32_t count; /* above 1 */
    const struct rf_actor *actor;
    const struct rf_offer *offers; /* or null */
    /* Null if every answer is legal. It can be slow, so try the wanted answer first. */
    bool (*legal)(const struct rf_question *question, uint32_t answer);
    const struct rf_alphabet *alphabet; /* of RF_ASK_SCENARIO */
};

static inline bool rf_is_legal(const struct rf_question *question, uint32_t answer) {
    return answer < question->count && (!answer || !question->legal || question->legal(question, answer));
}

/* An operation that was just done. */
struct rf_event {
    const struct rf_actor *actor;
    const struct rf_op *op;
    bool is_step;
    uint16_t flags;         /* enum rf_step_flag */
    uint64_t source;        /* if op->reads: the event that it read from, 0 for the initial value */
    uint64_t read, written; /* the first 8 bytes, where the flags say so; for RF_OP_CREATE, `written` is the id */
    uint64_t overwritten;   /* with RF_STEP_WRITES: what memory held */
};

enum { RF_OVERDUE_MINUTES = 10, RF_LAST_LOOP_LIMIT = 1 << 25 /* for an execution that no other replaces */ };
#define RF_OVERDUE_SIGNATURE 0x6f76657264756531ULL

/* How to run one execution. The scheduler reads the first three at every step, so they may change on the way. */
struct rf_plan {
    /* A thread whose `spins` reach this is not offered until another writes, or all spin. 0 offers it always. */
    uint32_t patience;
    /* With more threads ready than this, only so many are offered, the running one among them. 0 offers all. */
    uint32_t window;
    /* After so many steps the scheduler picks by itself, fairly, so that no spin loop starves a thread. 0: never. */
    uint64_t fair_after;
    uint64_t seed;      /* for those two */
    uint64_t max_steps; /* gives the execution up earlier than the settings would, unless 0 */
    /* Unless 0, the chooser gets a pause before the step of this number, or soon after so much work. Like fair_after
     * and max_steps, they count from the start of the window. */
    uint64_t horizon, horizon_work;
    uint64_t traced_from; /* earlier steps of a stretch are not shown to the observer */
    /* Unless 0, an execution is overdue once it has mostly slept through so many steps and RF_OVERDUE_MINUTES. It is
     * then a finding, or else given up. */
    uint64_t overdue_after;
    bool overdue_is_hang;
    /* Unless 0, an execution is given up once it has gone round a waiting loop for so many steps; see loops.h. */
    uint64_t loop_limit;
    bool loop_is_hang; /* instead, it is a finding once that has taken --timeout */
    bool following;    /* a saved schedule has steps left, so processor time must not end the execution yet */
    bool sequential;   /* as under --model=sc; a schedule made so replays under either model */
    /* Runs lockset analysis in place of race detection, and calls `suspect`. Implies `sequential`; reports nothing. */
    bool lockset;
    const uint64_t *points; /* ids of sites that are scheduling points from the start */
    uint32_t point_count;
    /* If not 0, races with another signature are passed over. */
    uint64_t only_race;
    bool only_witnessed; /* as under --races=witnessed */
    bool expires_guards; /* see rf_timer.is_guard */
    bool shows_calls;    /* `enter` is called */
    bool is_exhaustive;  /* it is part of a search that may end as complete */
    bool picks_always;   /* pick_thread is asked even if one thread is ready */
};

enum rf_ending { RF_ENDED_NORMALLY, RF_ENDED_IN_FINDING, RF_ENDED_ABANDONED };

struct rf_outcome {
    enum rf_ending ending;
    uint64_t steps, work;
    uint64_t counted_steps;    /* towards --max-steps */
    bool cut;                  /* see rf_cut */
    bool is_first_cut;         /* ... before the program was known to be long, so it may have run away */
    bool dropped;              /* the chooser gave it up */
    bool looped;               /* it was given up at the plan's loop_limit */
    const char *approximation; /* see base/approximation.h */
    uint64_t place;            /* if it was given up; see rf_place_of_threads */
    uint64_t process_work;     /* for forks and execs, beside `work` */
    bool has_threaded_child;
    bool is_apart;                   /* see tree/apart.c */
    bool complained, has_bad_status; /* see long/complaints.h */
    uint64_t reply;
    const char *obstacle; /* see rf_obstacle_to_graphs */
    uint64_t inputs;      /* see rf_note_input */
    /* With its verdict. It is gone after `end`, which may fill in `abstract` for a finding. */
    struct rf_schedule *schedule;
};

/* If the campaign goes on, later executions run past this race or leak, so the same choices then lead further. */
static inline bool rf_may_lead_further(const struct rf_outcome *outcome) {
    if (outcome->ending != RF_ENDED_IN_FINDING) return false;
    return outcome->schedule->verdict.kind == RF_DATA_RACE || outcome->schedule->verdict.kind == RF_LEAK;
}

/* Work is a measure of cost that repeats with the seed. Its unit is about a nanosecond. */
enum {
    RF_CHOSEN_STEP_WORK = 128,
    RF_COASTED_STEP_WORK = 32,
    RF_ACCESS_WORK = 3,
    RF_CHECK_WORK = 32,
    RF_ALLOCATION_WORK = 100,
    RF_CLOCK_WORK = 32,
    RF_THREAD_WORK = 2000,
    RF_FORK_WORK = 250000,
    RF_EXEC_WORK = 3000000
};

/* A moment between two steps. All reasons but the first come in a stretch. */
struct rf_pause {
    enum rf_pause_reason {
        RF_AT_HORIZON,
        RF_AT_END_OF_STRETCH,
        RF_AT_MILESTONE,   /* every few milliseconds */
        RF_AT_RARE_PLACE,  /* a thread is where it has not been lately */
        RF_AT_NEW_PLACE,   /* ... or where none has been */
        RF_AT_GATHERING,   /* threads that were held at new places are let go */
        RF_AT_NEW_PROCESS, /* a child begins its work */
    } reason;
    bool has_choice, has_sleeper, hurried;
    bool complained;  /* see long/complaints.h */
    uint32_t process; /* the number of the running thread's space */
    uint32_t stretch_count;
    uint64_t place, steps, work;
};

/* Two accesses, each by the id of its site and its calling context, which is 0 if it is not known. */
struct rf_access_pair {
    uint64_t site_ids[2], contexts[2];
};

struct rf_chooser {
    void *state;
    /* Null when there is nothing left to try. The plan lies in the chooser's state. */
    const struct rf_plan *(*begin)(void *state);
    /* Returns an index into `ready`, which is in no fixed order. Asked only when n > 1. `running` took the last
     * step, and may be blocked or gone. */
    size_t (*pick_thread)(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running);
    /* Returns an answer for which rf_is_legal holds. */
    uint32_t (*answer)(void *state, const struct rf_question *question);
    /* The rest may be null. Each step is observed once, after its questions and before the next pick. */
    void (*observe)(void *state, const struct rf_event *event);
    /* If the plan asks for it: a thread has entered a function. Both are calling contexts. */
    void (*enter)(void *state, const struct rf_actor *actor, uint64_t caller, uint64_t context);
    /* There is a new scheduling point (sched/execution.h); later plans should list it. */
    void (*learn)(void *state, uint64_t site_id);
    /* Two sites raced without being witnessed, or, under `lockset`, share no lock. Once a pair and execution. */
    void (*suspect)(void *state, const struct rf_access_pair *pair);
    void (*end)(void *state, const struct rf_outcome *outcome);
    /* Needed by a plan that has a horizon. At one, or at the end of a stretch, it must move the horizon, or call one of
     * the functions below. */
    void (*pause)(void *state, const struct rf_pause *pause);
    /* In place of `begin`, when the campaign allows no more executions. */
    void (*finish)(void *state);
};

static inline struct rf_chooser rf_chooser_with(struct rf_chooser hooks, void *state) {
    hooks.state = state;
    return hooks;
}

/* Ends the running execution as RF_ENDED_ABANDONED. A chooser may call it from pick_thread or answer. */
_Noreturn void rf_abandon(void);

/* For a pause. These two end the execution as RF_ENDED_ABANDONED: as one that may never end, and as one of which only a
 * part was wanted. */
_Noreturn void rf_give_up(void);
_Noreturn void rf_cut(bool is_first);

/* At a horizon: begins a stretch with these steps, seed, hurry and place. */
void rf_coast(const struct rf_stretch *stretch);

/* Ends the stretch, and begins a window. The plan's points are added to those that there are. */
void rf_take_over(struct rf_chooser chooser, const struct rf_plan *plan);

/* Runs executions that go on from here, in a copy of the process, for the chooser that `create` makes there, until it
 * has no more. In each the call returns RF_IN_BRANCH, with that chooser having taken over. */
enum rf_branching { RF_CANNOT_BRANCH, RF_IN_BRANCH, RF_BRANCHED };
enum rf_branching rf_branch(struct rf_chooser (*create)(void *argument), void *argument);

/* Every thread of the running execution by id, blocked and ended ones too. */
uint32_t rf_actor_count(void);
const struct rf_actor *rf_actor_at(uint32_t id);
bool rf_actor_has_ended(const struct rf_actor *actor);

#endif
