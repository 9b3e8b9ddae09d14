/* handlers.h: what the files of this layer offer each other. A handler serves the rows of syscalls.c that name it. */
#ifndef RF_OS_HANDLERS_H
#define RF_OS_HANDLERS_H

#include "os/os.h"
#include "sched/scheduler.h"

#include <poll.h>
#include <signal.h>

typedef long rf_handler(struct rf_system_call *call);

/* arguments.c: the first is called as each call begins, and returns 0 or -errno. */
long rf_argument_error(const struct rf_system_call *call);
bool rf_is_good_pointer(const struct rf_system_call *call, long pointer, size_t size);
bool rf_is_good_output(const struct rf_system_call *call, long pointer, size_t size);

/* descriptors.c */
rf_handler rf_sys_create, rf_sys_create_pair, rf_sys_close, rf_sys_close_range, rf_sys_dup, rf_sys_fcntl,
    rf_sys_on_file;

/* holding.c */
struct rf_kernel_wait;
uint32_t rf_hold_mark(void);
bool rf_drop_holds(struct rf_thread *self, uint32_t mark); /* those since the mark; true if the call is to be redone */
bool rf_redo_if_holding(const struct rf_kernel_wait *wait);
void rf_close_holds(void); /* of threads that are gone, or that a child does not have */

/* numbers.c: called as each call begins. */
void rf_use_numbers(const struct rf_system_call *call);

/* opening.c */
rf_handler rf_sys_open, rf_sys_chdir, rf_sys_umask;
void rf_undo_directory(void);

/* transfers.c */
rf_handler rf_sys_receive, rf_sys_send;

/* random.c */
rf_handler rf_sys_getrandom;
void rf_fill_randomly(void *buffer, size_t size);

/* batches.c */
rf_handler rf_sys_messages, rf_sys_sendfile;

/* splice.c */
rf_handler rf_sys_splice, rf_sys_vmsplice;

/* ipc.c */
rf_handler rf_sys_message_queue, rf_sys_ipc_get, rf_sys_ipc_control, rf_sys_ipc_message, rf_sys_ipc_semaphores,
    rf_sys_shmctl;

/* sockets.c */
rf_handler rf_sys_socket, rf_sys_bind, rf_sys_listen, rf_sys_connect, rf_sys_accept, rf_sys_io_step;

/* tcp.c */
rf_handler rf_sys_socket_option;
bool rf_settle_tcp(void); /* lets the kernel finish what it can without the program; false if there was nothing new */

/* polling.c */
rf_handler rf_sys_poll, rf_sys_select, rf_sys_epoll_wait, rf_sys_epoll_ctl;

/* locking.c */
rf_handler rf_sys_lock_file;
void rf_note_unlocking(void); /* something has happened that may have released a lock */
void rf_note_file_closed(struct rf_thread *self, uint64_t file);

/* mappings.c */
rf_handler rf_sys_mmap, rf_sys_munmap, rf_sys_mremap, rf_sys_change_pages, rf_sys_brk;
rf_handler rf_sys_shmat, rf_sys_shmdt;
bool rf_may_be_protected(uintptr_t address); /* by the program */
void rf_undo_mappings(void);
void rf_unmap_shared(void);
void rf_note_stranger(void); /* a program that was not built with rf runs, and may map what this one does */
void rf_keep_mappings(void); /* those made so far are not to be undone */

/* mapped_files.c. The second comes before any call, and may be a step. */
void rf_note_mapped_file(uint64_t file, uintptr_t address);
void rf_meet_mappings(const struct rf_system_call *call);

/* For a process that takes on this one's memory. The first gives the contents, and fails if the second would fall
 * short. */
bool rf_each_private_mapping(bool (*take)(uintptr_t address, size_t size));
bool rf_redo_mappings(void);

/* branching.c: before a call. If it returns true, the second follows the call. */
bool rf_reach_out(const struct rf_system_call *call, rf_handler *handler, bool only_looks);
void rf_come_back(void);
void rf_branching_begin_process(uint32_t calls_under_way);
bool rf_feigns_writing(long fd);

/* signals/calls.c */
rf_handler rf_sys_sigaction, rf_sys_sigprocmask, rf_sys_sigpending, rf_sys_sigaltstack, rf_sys_sigsuspend,
    rf_sys_sigtimedwait;

/* kill.c */
rf_handler rf_sys_kill;

/* signalfd.c */
rf_handler rf_sys_signalfd;
void rf_show_signals_of(const struct rf_thread *thread); /* before the kernel is asked what is ready for it */

/* timers.c */
rf_handler rf_sys_sleep, rf_sys_alarm, rf_sys_setitimer, rf_sys_getitimer, rf_sys_timer_create, rf_sys_timer_settime,
    rf_sys_timer_gettime, rf_sys_timer_delete, rf_sys_timerfd_create;
void rf_note_timer_signal(const siginfo_t *info); /* a thread has taken it */
void rf_timers_after_fork(void);
uint64_t rf_time_to_alarm(void); /* or 0 */
void rf_set_alarm(struct rf_thread *self, uint64_t span);

/* clocks.c */
rf_handler rf_sys_clock_gettime, rf_sys_time_of_day, rf_sys_clock_getres, rf_sys_getrusage, rf_sys_times;

/* credentials.c */
rf_handler rf_sys_credentials;
void rf_update_credentials(struct rf_thread *self);

/* limits.c */
rf_handler rf_sys_limits;
bool rf_has_raised_limits(void);
void rf_undo_limits(void);

/* futexes.c */
rf_handler rf_sys_futex, rf_sys_membarrier;

/* tasks.c */
rf_handler rf_sys_yield, rf_sys_gettid, rf_sys_getcpu, rf_sys_affinity, rf_sys_scheduling, rf_sys_io_priority,
    rf_sys_prctl, rf_sys_exit;
void rf_tasks_init(void);
void rf_use_all_processors(void);

/* forking.c, exec.c, waiting.c */
rf_handler rf_sys_clone, rf_sys_exec, rf_sys_wait;
void rf_space_ending(struct rf_thread *self);
void rf_member_ended(struct rf_member *member);

/* ids.c */
rf_handler rf_sys_getpid, rf_sys_get_relative, rf_sys_set_group, rf_sys_pidfd_open;
void rf_give_real_ids(struct rf_system_call *call); /* before every call, and the next after it */
long rf_show_own_ids(const struct rf_system_call *call, long result);
bool rf_give_real_path(struct rf_system_call *call); /* that has found nothing; false if its path names no member */

/* unscheduled.c */
void rf_watch_untrapped_forks(void);

/* traps.c */
bool rf_traps_init(void);
void rf_adopt_kernel_thread(struct rf_thread *self);
void rf_start_ticking(void);

/* kernel_waits.c: waits whose condition is the kernel's to say. */

/* Every thread of this process that is in such a wait. Whoever changes what the kernel would say calls
 * rf_kernel_changed. */
extern struct rf_queue rf_kernel_waiters;
void rf_kernel_changed(void);

static inline long rf_poll_now(const void *entries, long count) {
    return rf_syscall(SYS_ppoll, entries, count, &(struct timespec){0});
}

struct rf_kernel_wait {
    bool (*is_over)(const struct rf_kernel_wait *wait);
    bool (*is_outside)(const struct rf_kernel_wait *wait); /* could a process other than a child end it? */
    struct rf_system_call *call;
    int descriptor; /* or -1; the call's first argument, if that is one */
    short events;
    struct pollfd *polled; /* further descriptors */
    size_t polled_count;
    bool is_asleep; /* it has been found not to be over, in this wait */
    bool has_begun; /* the call has slept or done part of its work, so it holds its files; see holding.c */
};

/* A whole step but for rf_done. Returns 0, -ETIMEDOUT or -EINTR; a cancelled thread ends here. A call that does not
 * wait is never restartable, and so never interrupted, unless it says that it is RF_INTERRUPTIBLE. */
long rf_await_kernel(struct rf_kernel_wait *wait, const void *object, uint64_t deadline,
                     enum rf_interruption interruption);

/* Of a call on a socket, which is not restarted if it has a timeout. */
static inline enum rf_interruption rf_interruption_by(uint64_t deadline) {
    return deadline == RF_NEVER || deadline == RF_TRY ? RF_RESTARTABLE : RF_INTERRUPTIBLE;
}

static inline struct rf_kernel_wait *rf_kernel_wait_of(const struct rf_thread *waiter) {
    return (struct rf_kernel_wait *)waiter->run.wait->subject;
}

/* A step that cannot block: its start, and the whole of one. */
void rf_begin_descriptor_step(struct rf_thread *self, long fd);
void rf_descriptor_step(struct rf_thread *self, long fd);

/* Closes an I/O step with the call's result, which it returns. The second is for one that changes no more than what
 * its descriptor has to give or can take. */
long rf_close_io(struct rf_thread *self, long result, bool changed);
long rf_close_transfer(const struct rf_kernel_wait *wait, long result, bool changed);

#define RF_ANY_TOPIC UINT64_MAX
void rf_note_descriptors_sent(void);

/* outside.c */
bool rf_has_children_outside(void);
bool rf_outside_could_act(uint64_t deadline);
bool rf_await_outside(uint64_t deadline);
void rf_look_again_here(void *unused); /* at all that a process outside may have changed */

/* roots.c, for the leak check. The call has succeeded. */
void rf_each_root(void (*take)(uintptr_t address, size_t size));
void rf_note_held_pointer(const struct rf_system_call *call);

#endif
