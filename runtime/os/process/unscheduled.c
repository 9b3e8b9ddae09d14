/* unscheduled.c: children that run for real, with their real ids, and count as the outside world. That is how they run
 * on a kernel that cannot trap system calls, and in a schedule of format 1. */
#include "os/files/overlay.h"
#include "os/process/family.h"
#include "os/signals/signals.h"
#include "sched/execution.h"

#include <errno.h>
#include <linux/sched.h>
#include <sys/wait.h>

static RF_PROCESS bool ever_forked, is_child, is_untrapped;

bool rf_schedules_children(void) { return !is_untrapped && !rf_is_point(RF_UNSCHEDULED_CHILDREN_POINT); }

static long find_child(idtype_t type, long id, long options, siginfo_t *info) {
    info->si_pid = 0;
    return rf_syscall(SYS_waitid, type, id, info, options | WNOHANG | WNOWAIT, 0);
}

bool rf_has_unscheduled_children(void) {
    siginfo_t info;
    return ever_forked && !find_child(P_ALL, 0, WEXITED, &info);
}

static void become_unscheduled(struct rf_thread *self) {
    rf_bypass(true);
    rf_me = NULL;
    is_child = true;
    rf_fast = (struct rf_fast_path){0};
    rf_capturing = false;
    rf_make_signals_real(self);
    for (size_t i = 0; i < RF_COUNT(rf_os.own_descriptors); i++) rf_syscall(SYS_close, rf_os.own_descriptors[i]);
    rf_overlay_follow();
}

void rf_note_unscheduled_thread(void) {
    if (is_child) rf_os.on_thread_in_child();
}

void rf_watch_threads_after_exec(void (*on_thread)(void)) {
    rf_os.on_thread_in_child = on_thread;
    is_child = true;
}

/* A child copies all that other threads are in the middle of, the locks that they hold included. */
static void before_child(const char *cause) {
    struct rf_thread *self = rf_running();
    uint32_t site = rf_call_site(self);
    if (rf_live_count() > 1 && rf_want_point(rf_combine(rf_site(site)->id, SYS_clone) | 1))
        rf_simple_step(self, RF_OP_CALL, site);
    if (rf_live_count() > 1) rf_learn_for_later(RF_UNLOCK_POINT);
    rf_involve_outside();
    rf_cannot_rewind(cause);
    if (!ever_forked) {
        rf_os.before_first_child();
        rf_use_all_processors();
    }
    ever_forked = true;
}

static void before_untrapped_fork(void) {
    if (rf_self()) before_child("the program calls fork");
}

static void after_untrapped_fork(void) {
    if (rf_self()) become_unscheduled(rf_me);
}

void rf_watch_untrapped_forks(void) {
    is_untrapped = true;
    pthread_atfork(before_untrapped_fork, NULL, after_untrapped_fork);
}

long rf_clone_unscheduled(struct rf_system_call *call, bool shares_memory) {
    struct rf_thread *self = call->self;
    before_child(shares_memory ? "the program calls posix_spawn" : "the program calls fork");
    if (shares_memory) return RF_RUN_NATIVELY;
    call->a[0] &= ~(long)(CLONE_VM | CLONE_VFORK);
    long child = rf_pass(call);
    if (!child) become_unscheduled(self);
    return child;
}

static bool child_has_news(const struct rf_kernel_wait *wait) {
    const long *a = wait->call->a;
    siginfo_t info;
    int pid = (int)a[0];
    long error = wait->call->number == SYS_waitid ? find_child((idtype_t)a[0], a[1], a[3], &info)
                 : pid == -1                      ? find_child(P_ALL, 0, a[2] | WEXITED, &info)
                 : pid > 0                        ? find_child(P_PID, pid, a[2] | WEXITED, &info)
                                                  : find_child(P_PGID, -pid, a[2] | WEXITED, &info);
    return error || info.si_pid;
}

static bool is_outside(const struct rf_kernel_wait *wait) {
    (void)wait;
    return rf_has_unscheduled_children();
}

long rf_wait_unscheduled(struct rf_system_call *call) {
    bool blocks = !(call->a[call->number == SYS_waitid ? 3 : 2] & WNOHANG);
    long result = rf_await_kernel(&(struct rf_kernel_wait){child_has_news, is_outside, call, .descriptor = -1}, NULL,
                                  blocks ? RF_NEVER : RF_TRY, RF_RESTARTABLE);
    if (result != -EINTR) result = rf_pass(call);
    rf_close_io(call->self, result, result > 0);
    rf_collect_signals(call->self);
    return result;
}
