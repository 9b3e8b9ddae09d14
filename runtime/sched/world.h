/* world.h: the running execution, the process that it is in, and what the layers above provide.
 *
 * Invariant: only sched/ touches rf_world, rf_process and rf_host. Other layers ask through the functions here.
 */
#ifndef RF_SCHED_WORLD_H
#define RF_SCHED_WORLD_H

#include "base/approximation.h"
#include "base/table.h"
#include "protocol/settings.h"
#include "sched/observer.h"

struct rf_host {
    const struct rf_settings *settings;
    bool fibers;
    bool trusts_start; /* a replay must get to its threads, though its rf may have checked less before them */
    int pid;           /* that the program is told, or 0 for one of rf's own */
    const struct rf_observer *observer; /* or null; none of the rest is */

    /* Takes the snapshot or forks, and returns once for each execution, having called rf_begin. */
    void (*start)(void);
    void (*end)(const struct rf_outcome *outcome) __attribute__((noreturn));
    void (*refuse)(const char *message) __attribute__((noreturn));
    void (*cannot_rewind)(const char *cause);
    enum rf_branching (*branch)(struct rf_chooser (*create)(void *argument), void *argument); /* see rf_branch */
    bool (*is_ignored)(uint64_t signature);

    /* Runs the thread's signal handlers; true if a call that they interrupted is to be restarted. */
    bool (*handle_signals)(struct rf_thread *self);
    struct rf_detail (*next_signal)(const struct rf_thread *self);
    /* If another process could wake some thread, waits a little for that, at most until `deadline`, and says so. */
    bool (*await_outside)(uint64_t deadline);
    void (*adopt_kernel_thread)(struct rf_thread *self);
    void (*thread_created)(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes);
    void (*thread_ending)(struct rf_thread *self, struct rf_thread *ending);
    /* The thread is the last of its space, which ends or starts another program. */
    void (*space_ending)(struct rf_thread *self);
    void (*member_ended)(struct rf_member *member);
    /* Waits for the processes outside to come to rest. */
    void (*settle_outside)(void);
    /* Under --faults, before each step: a signal may come from outside. */
    void (*offer_signal)(struct rf_thread *self);
    /* Gives `take` all memory that may hold the program's pointers, but for its heap and its threads' frames. */
    void (*each_root)(void (*take)(uintptr_t address, size_t size));
    /* ... and every page that may differ from what it was when executions began; false if that is not known. */
    bool (*each_written_page)(void (*take)(uintptr_t page));
    /* In a new space; and in one that has found a fault, which ends either the execution or a child. */
    void (*space_began)(void);
    void (*at_fault)(bool is_final);
};

struct rf_thread_list {
    struct rf_thread **threads;
    uint32_t count, capacity;
};

enum rf_point_state { RF_POINT_NOW = 1, RF_POINT_LATER };

struct rf_world {
    struct rf_thread *running;
    bool started;   /* the checkpoint lies behind, and there is a plan */
    bool recording; /* ... and steps counted; see rf_checkpoint_early */
    bool threaded;  /* a second thread has existed, so memory is being checked */

    bool dropped;           /* see rf_abandon */
    bool cut, is_first_cut; /* see rf_cut */
    bool sequential;
    bool exact;                /* see exact/exact.h */
    bool is_as_format_1;       /* see RF_FORMAT_1_POINT */
    bool watches_pages;        /* the plan has RF_PROTECTION_POINT */
    bool watches_unsafe_calls; /* ... or RF_UNSAFE_CALL_POINT */
    bool watches_calls;        /* ... or RF_CALL_POINT, or it shows calls */
    bool invites_signals;      /* see rf_host.offer_signal */
    bool may_stop_others;      /* see rf_offer_to_stop_others */
    bool store_pending;        /* see rf_settle */
    bool atomic_pending;       /* ... which is of an atomic operation that has no hook after it */
    bool outside_is_stirred;   /* see rf_stir_outside */
    uint32_t operations;       /* done so far */
    uint64_t steps, max_steps;
    uint64_t inputs;                        /* see rf_note_input */
    uint64_t accesses, toil;                /* plain ones, and the work of allocating, and of checking new accesses */
    struct rf_thread_list all, live, ready; /* the first by id, the others in no order */
    struct rf_crowd *ready_crowds;          /* see crowd.h */
    uint32_t ready_in_crowds;
    uint32_t plain_waiting; /* see rf_step_among_rivals */
    const struct rf_plan *plan;
    struct rf_chooser chooser;

    struct rf_table points; /* enum rf_point_state */
};

struct rf_process {
    struct rf_space *space;
    struct rf_tree *tree; /* as in the world, for use without the turn */
    const struct rf_observer *observer;
    const struct rf_chooser *chooser; /* the world's, unless this process lacks its code */
    const char *failed_assertion;
    uintptr_t main_stack_low;
    bool has_begun_main;
    bool bypassed;             /* interposers step aside: inside libatomic, or once the execution is over */
    bool is_untried, is_apart; /* see tree/apart.c */
    struct rf_stamp exit_handlers;
    void (**key_destructors)(void *);
    uint32_t key_count, key_capacity;
};

/* What the access hooks read, kept together. */
struct rf_fast_path {
    uint32_t epoch; /* the running thread's; 0 while memory is not checked */
    int32_t budget; /* plain accesses left before the thread must yield */
    struct rf_calls *calls;
};
enum { RF_ACCESS_BUDGET = 1 << 16 };

extern struct rf_host rf_host;
extern struct rf_world rf_world;
extern struct rf_process rf_process;
extern struct rf_fast_path rf_fast;

#define RF_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
extern RF_THREAD_LOCAL struct rf_thread *rf_me;
extern RF_THREAD_LOCAL uint32_t rf_unkept_site; /* where code stores its call sites when nobody keeps a stack for it */
extern RF_THREAD_LOCAL uint32_t rf_tick_skew;   /* 1 + how far the thread's time-stamp counter is ahead, once chosen */

/* The calling thread, or null if its calls are not being scheduled. */
static inline struct rf_thread *rf_self(void) {
    struct rf_thread *self = rf_me;
    return self && !rf_process.bypassed ? self : NULL;
}

/* Has the interposers step aside, or not. Returns what they did before. */
static inline bool rf_bypass(bool bypassed) {
    bool before = rf_process.bypassed;
    rf_process.bypassed = bypassed;
    return before;
}

static inline const struct rf_settings *rf_settings(void) { return rf_host.settings; }
static inline struct rf_thread *rf_running(void) { return rf_world.running; }
static inline bool rf_has_started(void) { return rf_world.started; }
static inline bool rf_is_exact(void) { return RF_UNLIKELY(rf_world.exact); }
static inline bool rf_is_as_format_1(void) { return RF_UNLIKELY(rf_world.is_as_format_1); }
static inline bool rf_is_threaded(void) { return rf_world.threaded; }
static inline bool rf_checks_faults(void) { return rf_world.threaded || !rf_host.trusts_start; }
static inline uint64_t rf_steps_taken(void) { return rf_world.steps; }
static inline uint32_t rf_operations_done(void) { return rf_world.operations; }

static inline struct rf_thread *rf_thread_at(uint32_t id) { return rf_world.all.threads[id]; }
static inline uint32_t rf_thread_count(void) { return rf_world.all.count; }
static inline uint32_t rf_live_count(void) { return rf_world.live.count; }
static inline uint32_t rf_ready_count(void) { return rf_world.ready.count + rf_world.ready_in_crowds; }

#define RF_EACH_LIVE_THREAD(thread)                                                                                    \
    for (struct rf_thread **at = rf_world.live.threads, *thread;                                                       \
         at < rf_world.live.threads + rf_world.live.count && (thread = *at, true); at++)

/* The space that the caller is in, and whether a thread is in it; see tree/tree.h. */
static inline struct rf_space *rf_here(void) { return rf_process.space; }
static inline bool rf_is_here(const struct rf_thread *thread) { return RF_LIKELY(thread->space == rf_process.space); }

#define RF_EACH_THREAD_HERE(thread)                                                                                    \
    RF_EACH_LIVE_THREAD (thread)                                                                                       \
        if (rf_is_here(thread))

/* Returns only if executions are already isolated by more than rewinding, or in a child, which is never rewound. */
void rf_cannot_rewind(const char *cause);

static inline bool rf_is_observed(void) { return RF_UNLIKELY(rf_process.observer); }
void rf_after_observing(void); /* heap/leaks.c */
#define RF_OBSERVE(hook, ...)                                                                                          \
    (rf_is_observed() && rf_process.observer->hook ? (rf_process.observer->hook(__VA_ARGS__), rf_after_observing())    \
                                                   : (void)0)

static inline void rf_renew_budget(void) {
    rf_world.accesses += (uint64_t)(RF_ACCESS_BUDGET - (int64_t)rf_fast.budget);
    rf_fast.budget = RF_ACCESS_BUDGET;
}

/* After anything that may have begun a new epoch. */
static inline void rf_refresh(const struct rf_thread *self) {
    if (rf_world.threaded) rf_fast.epoch = self->view.now.epoch;
}

#endif
