/* os.h: the kernel, as the program sees it.
 *
 * Invariant: every system call of a scheduled thread comes through rf_system_call, from an interposer or by a trap.
 * There it is passed on, modelled, logged so that it can be undone, or it moves the campaign to safer isolation.
 */
#ifndef RF_OS_OS_H
#define RF_OS_OS_H

#include "arch/machine.h"
#include "sched/world.h"

/* The part of rf_keep's memory that this layer may need. */
#define RF_SPARES_MEMORY ((size_t)2 << 20)

struct rf_os_settings {
    bool keep_output;
    int own_descriptors[2]; /* or -1; the program can neither close nor replace them, and the first outlasts an exec */
    void (*before_input)(void); /* the program is about to read its standard input */
    void (*before_first_child)(void);
    void (*share_tree)(struct rf_tree *tree); /* makes the world one that other processes can map */
    void (*adopt)(struct rf_thread *thread);  /* in the root: has a program that has just knocked become this thread */
    void (*on_thread_in_child)(void);         /* called there */
    void (*tick)(bool stalled);               /* now and then during an execution, maybe from a signal handler */
    void (*internal_fault)(int number) __attribute__((noreturn));
};
extern struct rf_os_settings rf_os;

/* Fills in this layer's part of the host. */
void rf_os_provide(struct rf_host *host);

/* After rf_sched_init. False if system calls cannot be trapped, so that those made inside libc go unseen. */
bool rf_os_init(const struct rf_os_settings *settings);

/* After that, in a program that an execution has started. */
void rf_finish_exec(struct rf_thread *self);

/* A thread that rf does not schedule is being created. */
void rf_note_unscheduled_thread(void);

/* In place of both, if such a program cannot be scheduled. */
void rf_watch_threads_after_exec(void (*on_thread)(void));

/* In a forked child, be it an execution or the program's. */
void rf_os_after_fork(void);

void rf_stay_on_this_processor(void);
void rf_bring_to_this_processor(int real_pid);

/* Takes back what the execution did to descriptors and mappings. Called before memory is restored. */
void rf_os_undo(void);

/* Whether a forked copy could go on from here and leave this execution unharmed. The others are for that copy: at its
 * start, and in place of rf_os_undo. */
bool rf_os_can_branch(void);
void rf_os_enter_branch(void);
void rf_os_undo_branch(void);

/* The part of that which the end of the process would not do. */
void rf_undo_ipc(void);

struct rf_system_call {
    struct rf_thread *self;
    long number, a[6];
    void *trap; /* the signal context of a call that was trapped, most likely inside libc; else null */
};

/* Returns as the kernel does, with -errno. */
long rf_system_call(struct rf_system_call *call);

/* A result that leaves a trapped call to run in the program's own context. */
#define RF_RUN_NATIVELY (-4095L)

/* Whether these bytes are mapped and readable. It takes a system call for each page. */
bool rf_can_read(uintptr_t address, size_t size);

/* Does the call for real. */
long rf_pass(const struct rf_system_call *call);

#endif
