/* tree.h: the program's processes, under one scheduler.
 *
 * A member is a process as the program knows it, with an id, a parent and a status. A space is a real process that runs
 * the runtime. A member has a new space after each exec, and none while it runs a program that was not built with rf.
 * The first space is the root: it is the real parent of all others, holds the search, and outlives its member.
 *
 * Invariant: one space has the turn, and only that one touches the world. What needs another space's memory,
 * descriptors or code runs there, in a visit.
 */
#ifndef RF_SCHED_TREE_TREE_H
#define RF_SCHED_TREE_TREE_H

#include "sched/world.h"

struct rf_space {
    struct rf_space *next; /* among those that live */
    uint32_t turn;         /* a futex */
    int real_pid;
    uint32_t number; /* by creation */
    uint32_t kernel_waiter_count;
    uint64_t interest;                                /* of those waiters; see os/outside.c */
    bool cannot_rewind;                               /* it has done what a snapshot does not hold */
    bool has_root_code;                               /* at the root's addresses, so it can call the chooser itself */
    uint64_t processor_time, processor_time_of_ended; /* as last read; the second is the root's */
};

enum rf_member_state { RF_MEMBER_SCHEDULED, RF_MEMBER_OUTSIDE, RF_MEMBER_ZOMBIE, RF_MEMBER_GONE };

struct rf_member {
    struct rf_member *next, *parent; /* the next younger; the parent is null if it is no member, or has ended */
    struct rf_member *lost_parent;   /* the last that has ended */
    enum rf_member_state state;
    struct rf_space *space;   /* while it is scheduled */
    struct rf_thread *leader; /* its first thread, whose id is the process's */
    uint32_t number;          /* by creation; 0 is the program itself */
    uint32_t live_count;      /* of threads */
    int pid, group, session, real_pid;
    int status;         /* as wait gives it */
    uint32_t has_ended; /* a futex, for a stand-in that a parent outside waits for */
    bool has_stand_in, adopts_orphans;
    bool is_ending;          /* it has given up what it holds, and takes no signal */
    struct rf_stamp past;    /* all that it did before its end, or before its latest exec */
    struct rf_queue waiters; /* its threads that wait for a child */
    struct rf_death {
        struct rf_verdict verdict; /* of the fault that ended it, if one did */
        bool is_seen;              /* its parent has asked how it ended */
        bool by_assert;
    } death;
    char name[32];      /* of its program, after an exec */
    struct rf_kin *kin; /* os/process/ */
};

/* The room through which the turn is passed. */
struct rf_tree {
    struct rf_space *holder;
    struct rf_turn_note {
        enum { RF_RUN, RF_GO_ON, RF_CALL, RF_RETURN } kind;
        ptrdiff_t errand; /* from rf_visit, which is as far from it in every program */
        void *data;
        struct rf_space *from;
    } note;
    /* A program that has just started knocks with its real id, and the root answers with a thread. */
    uint32_t door, knocking, admitted; /* the first is a lock */
    struct rf_thread *newcomer;
    int stand_in, root_pid;
    size_t runtime_size;
    char approximation[128];
    _Alignas(16) char world[]; /* the variables */
};

struct rf_family {
    struct rf_tree *tree; /* null until the execution has a second process */
    struct rf_space *root;
    struct rf_member *program, *youngest;
    uint32_t space_count, scheduled_count, outside_count;
    bool has_threaded_child;
    uint64_t work;           /* see rf_outcome.process_work */
    struct rf_stamp outside; /* what processes outside may have learned from members */
};
extern struct rf_family rf_family;

static inline bool rf_has_tree(void) { return RF_UNLIKELY(rf_family.tree); }
static inline bool rf_is_root(void) { return rf_here() == rf_family.root; }
static inline bool rf_is_leader(const struct rf_thread *thread) { return thread == thread->member->leader; }

/* Something has happened that may wake a process outside. */
static inline void rf_stir_outside(void) { rf_world.outside_is_stirred = rf_family.outside_count; }

static inline bool rf_outside_is_stirred(void) { return rf_world.outside_is_stirred; }
static inline void rf_calm_outside(void) { rf_world.outside_is_stirred = false; }

/* Whether this process is the one that can be rewound, and has to be. */
static inline bool rf_must_undo(void) { return rf_has_started() && rf_is_root(); }

#define RF_EACH_MEMBER(member) for (struct rf_member *member = rf_family.program; member; member = member->next)

/* handoff.c */

/* Runs `errand` in a space, on a copy of the data that is then copied back; with a size of 0, the data is the world's.
 * It must not wait for a step. */
typedef void rf_errand(void *data);
void rf_visit(struct rf_space *space, rf_errand *errand, void *data, size_t size);
void rf_visit_all(rf_errand *errand, void *data, size_t size);

/* Both serve visits until a thread of this space is to run, and return that. The first lets another space's run. */
struct rf_thread *rf_pass_turn(struct rf_thread *next);
struct rf_thread *rf_await_turn(void);

/* For a space that has no threads left. The root chooses who runs next, and never comes back. */
void rf_leave_to_root(void);

/* In the root, before the second process. */
void rf_plant_tree(void);
size_t rf_runtime_size(void);

_Noreturn void rf_refuse_lost_space(int signal);

/* A module is about to be loaded, whose sites other spaces could not read. */
void rf_before_new_code(void);

/* members.c */

void rf_family_init(struct rf_thread *main, int pid);

/* The world's part of a fork, whose step is done. It returns the child's thread, which the real child then becomes. */
struct rf_thread *rf_fork_thread(struct rf_thread *self);
void rf_become_child(struct rf_thread *child);

/* Of no state, and with a null parent for a program that a process outside has started. */
struct rf_member *rf_new_member(struct rf_member *parent);

/* Gives a member that has started a program a space, and a thread that is ready to begin. */
struct rf_space *rf_new_space(int real_pid);
struct rf_thread *rf_first_thread(struct rf_member *member, struct rf_space *space, struct rf_thread *creator);

void rf_enter_space(struct rf_thread *thread); /* in the real process */

/* Ends the other threads of the caller's space, wherever they are. */
void rf_end_siblings(struct rf_thread *self);

/* Gives up all that the space holds, after which its member is outside. The second ends its last thread, and the real
 * process unless that is the root. */
void rf_end_space(struct rf_thread *self);
_Noreturn void rf_vacate(struct rf_thread *self);

/* The thread could tell a process that has closed its descriptors from one that has ended. */
void rf_look_for_ends(void);

/* Of a member that is outside. */
void rf_end_member(struct rf_member *member, int status);

/* Ends the caller's process, whose last step is done. */
_Noreturn void rf_end_process(struct rf_thread *self, int status);

/* deaths.c */

struct rf_fault;

void rf_deaths_init(void);

/* A signal is about to end a child. `sent` is what happened before that was sent. */
void rf_note_killing(const struct rf_stamp *sent);

/* A child ends by a fault of its own, which its parent may expect. */
_Noreturn void rf_die(struct rf_thread *self, const struct rf_fault *fault, struct rf_verdict verdict, int signal);

/* The execution is about to end, as a pass or by this fault. Reports a child's death instead if that is to blame. */
void rf_judge_deaths(const struct rf_fault *fault);
bool rf_has_died_unexpectedly(const struct rf_member *member);
bool rf_has_unexpected_death(void); /* by a child's own fault, which no execution that passed has had */

/* A member has ended. The execution ends too, unless the program or a process that it has left behind goes on. */
void rf_end_if_over(void);
bool rf_program_has_ended(void);
_Noreturn void rf_pass_without_orphans(void);

/* apart.c */

/* A child is about to make its first thread, or the first thing that lies in the kernel. */
void rf_offer_process(struct rf_thread *self);
static inline void rf_before_undertaking(struct rf_thread *self) {
    if (RF_UNLIKELY(rf_process.is_untried)) rf_offer_process(self);
}

/* Whether this is a branch that searches one child without its parents. */
static inline bool rf_is_apart(void) { return RF_UNLIKELY(rf_process.is_apart); }

bool rf_can_go_apart(void);
void rf_go_apart(void); /* in the branch, once the world is its own */
_Noreturn void rf_end_apart(const struct rf_member *member, int status);

/* remote.c: the chooser of a space that lacks the root's code. */
extern const struct rf_chooser rf_remote_chooser;

#endif
