/* joining.c: see joining.h. */
#include "worker/joining.h"

#include "hooks/interpose.h"
#include "os/os.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"
#include "worker/link.h"
#include "worker/loop.h"
#include "worker/worker.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static RF_WORKER bool has_fibers;

struct adoption {
    struct rf_thread *thread;

    uint64_t code;
    bool fibers;
};

/* The same in two processes that run one file at one address. */
static uint64_t code_identity(void) {
    struct stat status = {0};
    rf_syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/exe", &status, 0);
    return rf_combine(rf_combine(status.st_dev, status.st_ino), (uintptr_t)code_identity);
}

static void be_adopted(void *data) {
    const struct adoption *adoption = data;
    struct rf_host host = rf_make_host(adoption->fibers && has_fibers);
    rf_here()->has_root_code = adoption->code == code_identity();
    rf_loop_join(host.fibers);
    rf_sched_join(&host, adoption->thread);
    rf_refuse_other_sanitizers();
    rf_start_os(-1);
    rf_finish_exec(adoption->thread);
    rf_bind_libraries();
}

void rf_adopt_newcomer(struct rf_thread *thread) {
    struct adoption adoption = {thread, code_identity(), rf_loop_uses_fibers()};
    rf_visit(thread->space, be_adopted, &adoption, sizeof adoption);
}

static void await_change(uint32_t *word, uint32_t value) {
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) == value) rf_syscall(SYS_futex, word, FUTEX_WAIT, value, 0);
}

/* Ends as the member does, for a parent that is outside. */
static _Noreturn void stand_in(int news) {
    struct rf_member *member = NULL;
    rf_syscall(SYS_read, news, &member, sizeof(void *));
    rf_syscall(SYS_close_range, 0, UINT32_MAX, 0);
    if (member) await_change(&member->has_ended, 0);
    int status = member ? member->status : SIGKILL;
    if (WIFSIGNALED(status)) {
        rf_set_signal_action(WTERMSIG(status), (struct rf_signal_action){0});
        rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, 0, sizeof(uint64_t));
        rf_syscall(SYS_kill, rf_syscall(SYS_getpid), WTERMSIG(status));
    }
    for (;;) rf_syscall(SYS_exit_group, WEXITSTATUS(status));
}

/* Goes on in an orphan, which the root adopts. Returns the pipe on which the stand-in is to be told the member. */
static int leave_stand_in(const struct rf_tree *tree) {
    int news[2] = {-1, -1};
    rf_syscall(SYS_pipe2, news, O_CLOEXEC);
    pid_t middle = _Fork();
    if (middle) {
        rf_syscall(SYS_close, news[1]);
        rf_syscall(SYS_wait4, middle, 0, 0, 0);
        stand_in(news[0]);
    }
    if (_Fork()) rf_syscall(SYS_exit_group, 0);
    while (rf_syscall(SYS_getppid) != tree->root_pid) rf_syscall(SYS_sched_yield);
    rf_syscall(SYS_close, news[0]);
    return news[1];
}

static struct rf_thread *knock(struct rf_tree *tree) {
    int pid = (int)rf_syscall(SYS_getpid), news = rf_syscall(SYS_getppid) == tree->root_pid ? -1 : leave_stand_in(tree);
    for (uint32_t other;
         !__atomic_compare_exchange_n(&tree->door, (other = 0, &other), 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);)
        rf_syscall(SYS_sched_yield);
    tree->stand_in = news < 0 ? 0 : pid;
    __atomic_store_n(&tree->knocking, (uint32_t)rf_syscall(SYS_getpid), __ATOMIC_RELEASE);
    rf_syscall(SYS_futex, &tree->knocking, FUTEX_WAKE, 1);
    await_change(&tree->admitted, 0);
    if (news >= 0) {
        rf_syscall(SYS_write, news, &tree->newcomer->member, sizeof(void *));
        rf_syscall(SYS_close, news);
    }
    return tree->newcomer;
}

void rf_join_execution(bool may_search) {
    if (!rf_attach_as_descendant(may_search)) return;
    struct rf_tree *tree = rf_channel->tree;
    if (!tree || !rf_map_world(RF_CHANNEL_FD, rf_world_offset()) || tree->runtime_size != rf_runtime_size()) {
        rf_watch_threads_after_exec(rf_note_thread_in_child);
        return;
    }
    has_fibers = rf_prepare_process() && !rf_under_sanitizer();
    rf_load_unwinder();
    struct rf_thread *self = knock(tree);
    rf_sched_attach(tree, self->space);
    rf_resume(self, rf_await_turn());
    rf_stay_on_this_processor();
    self->step.event.is_step = true;
    rf_done(self);
}
