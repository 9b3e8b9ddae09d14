/* family.h: the kernel's part of the program's processes (sched/tree/tree.h), and what this folder's files share of it.
 *
 * Invariant: ids, parents, groups and statuses are the world's data, so they are the same in every execution. To the
 * kernel, every process that rf starts is a child of the root.
 */
#ifndef RF_OS_PROCESS_FAMILY_H
#define RF_OS_PROCESS_FAMILY_H

#include "os/handlers.h"
#include "sched/tree/tree.h"

/* A member gets one when it first needs it. */
struct rf_kin {
    int exit_signal, foster_pid; /* the second is its parent's id, if that is no member */
    int stand_in;                /* the real process that a parent outside takes for it, or 0 */
    int stop_signal;             /* while it is stopped */
    int news;                    /* the status of a stop or a continuation that no wait has taken, or 0 */
    int orphan_signal;           /* that it wants when its parent ends */
    struct rf_queue stopped;
    struct rf_vfork *vfork; /* while its parent waits for it to exec */
    struct rf_lock_wait {
        struct rf_member *holder; /* of the record lock that it waits for, */
        uint32_t releases;        /* when so many had been released */
    } locking;
    /* What it takes across an exec. */
    uint64_t path_hash, alarm;
    bool is_unseen; /* code that was not built with rf has run in it */
};
struct rf_kin *rf_kin_of(struct rf_member *member);

/* forking.c */
void rf_open_tree(void); /* before a fork or an exec */

/* spares.c. The fork is of the calling thread, and returns in the child too. */
enum rf_spare_fork { RF_NO_SPARE, RF_SPARE_ORDERED, RF_IN_SPARE } rf_fork_by_spare(struct rf_space *child);
void rf_spares_init(void);
bool rf_has_spares(void); /* this process may fork so */
bool rf_is_spare(int real_pid);
void rf_review_spares(void); /* at the end of an execution */

/* ids.c. The first knows real ids too, and no member that is gone. Other ids pass through the second. */
struct rf_member *rf_member_with_pid(int pid);
int rf_visible_pid(int real_pid);

/* A copy with real ids where a whole word of the text names a member, or null if none does. */
char *rf_with_real_ids(const char *text);

/* The options of prctl that concern a process's parent and orphans. */
long rf_set_kinship(struct rf_system_call *call);

/* waiting.c */
void rf_tell_parent(struct rf_member *member, int status);

/* outsiders.c: the root's real children. */
void rf_add_real_child(int real_pid);
void rf_settle_outside(void);
void rf_glance_outside(void);      /* the same, without waiting */
bool rf_outsiders_are_stuck(void); /* all wait for each other, or for a pipe */
void rf_end_real_children(void);
void rf_reap(int real_pid);

/* unscheduled.c */
bool rf_schedules_children(void);
long rf_clone_unscheduled(struct rf_system_call *call, bool shares_memory);
long rf_wait_unscheduled(struct rf_system_call *call);
bool rf_has_unscheduled_children(void);

#endif
