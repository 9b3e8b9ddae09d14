/* tracer.c: the overlay for processes that lack the runtime, or that rf does not schedule.
 *
 * A seccomp filter stops them at the calls that name files, and a *tracer* takes those through the overlay. That needs
 * no privilege and no dynamic loader. A worker has one tracer, from its first child on; it is no child of the
 * program's, and ends with the worker's process group.
 *
 * Invariant: while a call that cannot block is in the kernel, the tracer holds the overlay's lock and serves no other.
 */
#include "arch/tracing.h"
#include "os/files/calls.h"

#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum { MOST_TRACEES = 4096, CALL_NUMBERS = 512, STOP_ALL = -1, CALL_STOP = SIGTRAP | 0x80 };
enum { PROBE = 1000 }; /* no system call; it succeeds under the filter */
enum { OF_THIS_PROCESSOR, OF_ANOTHER };

struct tracees {
    struct tracee {
        pid_t tid; /* 0 for a free entry */
        enum { RUNNING, AT_CALL, IN_CALL } state;
        struct rf_stopped_call stopped;
        struct rf_request request;
    } *exclusive, all[MOST_TRACEES];
    size_t count;
};

static struct tracee *find(struct tracees *tracees, pid_t tid) {
    struct tracee *vacant = tracees->all + tracees->count;
    for (struct tracee *tracee = tracees->all; tracee < tracees->all + tracees->count; tracee++) {
        if (tracee->tid == tid) return tracee;
        if (!tracee->tid) vacant = tracee;
    }
    if (vacant == tracees->all + MOST_TRACEES) {
        rf_overlay_fail("trace more threads in", "child processes", -EAGAIN);
        rf_syscall(SYS_kill, tid, SIGKILL);
        return NULL;
    }
    tracees->count += vacant == tracees->all + tracees->count;
    *vacant = (struct tracee){.tid = tid};
    return vacant;
}

static void resume(const struct tracee *tracee, int signal) {
    rf_syscall(SYS_ptrace, tracee->state == IN_CALL ? PTRACE_SYSCALL : PTRACE_CONT, tracee->tid, 0, signal);
}

static void release(struct tracees *tracees, struct tracee *tracee) {
    tracee->state = RUNNING;
    if (tracees->exclusive != tracee) return;
    tracees->exclusive = NULL;
    rf_overlay_unlock();
}

static void begin_call(struct tracees *tracees, struct tracee *tracee) {
    struct rf_request *request = &tracee->request;
    *request = (struct rf_request){.pid = tracee->tid};
    tracee->state = RUNNING;
    if (!rf_read_stopped_call(tracee->tid, &tracee->stopped, &request->number, request->a, &request->stack)) return;
    rf_modernize_call(&request->number, request->a);
    const struct rf_request asked = *request;
    rf_overlay_lock();
    long result = rf_overlay_concerns(request->number) ? rf_prepare_request(request) : RF_ASK_KERNEL;
    if (*rf_overlay->trouble) result = -EIO;
    if (result != RF_ASK_KERNEL) {
        rf_skip_stopped_call(tracee->tid, &tracee->stopped, result);
    } else if (request->finish || memcmp(request->a, asked.a, sizeof asked.a) != 0) {
        rf_replace_stopped_call(tracee->tid, &tracee->stopped, request->number, request->a);
        tracee->state = IN_CALL;
        if (!request->may_block) tracees->exclusive = tracee;
    }
    if (!tracees->exclusive) rf_overlay_unlock();
    resume(tracee, 0);
}

static void end_call(struct tracees *tracees, struct tracee *tracee) {
    struct rf_request *request = &tracee->request;
    long result = rf_stopped_result(tracee->tid);
    if (!tracees->exclusive) {
        rf_overlay_lock();
        tracees->exclusive = tracee;
    }
    if (request->finish) result = request->finish(request, result);
    if (result == RF_ASK_AGAIN)
        rf_repeat_stopped_call(tracee->tid, &tracee->stopped);
    else
        rf_return_from_stopped_call(tracee->tid, &tracee->stopped, result);
    release(tracees, tracee);
}

static unsigned long event_message(pid_t tid) {
    unsigned long message = 0;
    rf_syscall(SYS_ptrace, PTRACE_GETEVENTMSG, tid, 0, &message);
    return message;
}

static void on_stop(struct tracees *tracees, struct tracee *tracee, int signal, int event) {
    if (event == PTRACE_EVENT_SECCOMP && event_message(tracee->tid) == OF_THIS_PROCESSOR) {
        tracee->state = AT_CALL;
        return;
    }
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) { /* by job control */
        rf_syscall(SYS_ptrace, PTRACE_LISTEN, tracee->tid);
        return;
    }
    if (event == PTRACE_EVENT_SECCOMP) rf_cannot_undo("what a 32-bit child process does to files", "");
    if (event == PTRACE_EVENT_EXEC) { /* a thread that calls exec takes its process's id */
        struct tracee *former = find(tracees, (pid_t)event_message(tracee->tid));
        if (former && former != tracee) former->tid = 0;
        release(tracees, tracee);
    }
    if (signal == CALL_STOP && tracee->state == IN_CALL) end_call(tracees, tracee);
    resume(tracee, event || signal == CALL_STOP ? 0 : signal);
}

/* False if nothing has happened. */
static bool attend(struct tracees *tracees) {
    int status = 0;
    long tid = rf_syscall(SYS_wait4, -1, &status, __WALL | WNOHANG, 0);
    struct tracee *tracee = tid > 0 ? find(tracees, (pid_t)tid) : NULL;
    if (tracee && WIFSTOPPED(status)) {
        on_stop(tracees, tracee, WSTOPSIG(status), status >> 16);
    } else if (tracee) {
        release(tracees, tracee);
        tracee->tid = 0;
    }
    for (size_t i = 0; i < tracees->count && !tracees->exclusive; i++)
        if (tracees->all[i].tid && tracees->all[i].state == AT_CALL) begin_call(tracees, &tracees->all[i]);
    return tid > 0;
}

static long stop_all(struct tracees *tracees) {
    for (size_t i = 0; i < tracees->count; i++)
        if (tracees->all[i].tid) rf_syscall(SYS_kill, tracees->all[i].tid, SIGKILL);
    int status = 0;
    for (long tid; (tid = rf_syscall(SYS_wait4, -1, &status, __WALL, 0)) != -ECHILD;)
        if (tid > 0 && WIFSTOPPED(status)) rf_syscall(SYS_kill, tid, SIGKILL);
    if (tracees->exclusive) release(tracees, tracees->exclusive);
    tracees->count = 0;
    return 0;
}

static long seize(struct tracees *tracees, pid_t pid) {
    long error = rf_syscall(SYS_ptrace, PTRACE_SEIZE, pid, 0,
                            PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
    if (!error) find(tracees, pid);
    return error;
}

/* The tracer may have joined the worker's group just after that was killed. */
static void end_with_worker(long worker) {
    struct pollfd ended = {(int)worker, POLLIN, 0};
    if (rf_syscall(SYS_kill, rf_overlay->tracer.worker, 0) == -ESRCH ||
        rf_syscall(SYS_ppoll, &ended, 1, &(struct timespec){0}) > 0)
        rf_syscall(SYS_exit_group, 0);
}

static _Noreturn void trace(void) {
    struct rf_tracer *tracer = &rf_overlay->tracer;
    const uint64_t awaited = 1ULL << (SIGCHLD - 1) | 1ULL << (SIGUSR1 - 1);
    rf_set_signal_action(SIGCHLD, (struct rf_signal_action){.handler = SIG_DFL});
    if (rf_syscall(SYS_close_range, 0, ~0U, 0))
        for (int fd = 0; fd < 1024; fd++) rf_syscall(SYS_close, fd);
    rf_syscall(SYS_chdir, "/");
    rf_syscall(SYS_prctl, PR_SET_NAME, "rf-files");
    struct tracees *tracees = rf_worker_alloc(sizeof *tracees);
    long worker = rf_syscall(SYS_pidfd_open, tracer->worker, 0);
    const struct timespec patience = {.tv_nsec = 200000000};
    for (;;) {
        pid_t asker = tracer->asker;
        if (asker) {
            tracer->answer = asker == STOP_ALL ? stop_all(tracees) : seize(tracees, asker);
            tracer->asker = 0;
            rf_syscall(SYS_futex, &tracer->asker, FUTEX_WAKE, INT_MAX);
        }
        if (!attend(tracees) && rf_syscall(SYS_rt_sigtimedwait, &awaited, 0, &patience, sizeof awaited) == -EAGAIN)
            end_with_worker(worker);
    }
}

/* Through a process that ends at once, and that tells nobody. */
static void start_tracer(void) {
    long middle = rf_syscall(SYS_clone, 0);
    if (middle > 0) rf_syscall(SYS_wait4, middle, 0, __WALL, 0);
    if (middle) return;
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){~(1ULL << (SIGSEGV - 1))}, 0, sizeof(uint64_t));
    long pid = rf_syscall(SYS_setpgid, 0, rf_overlay->tracer.group) ? -1 : rf_syscall(SYS_clone, SIGCHLD);
    if (!pid) trace();
    if (pid > 0) rf_overlay->tracer.pid = (pid_t)pid;
    rf_syscall(SYS_exit_group, 0);
}

static long ask_tracer(pid_t question) {
    struct rf_tracer *tracer = &rf_overlay->tracer;
    for (pid_t other = 0; !atomic_compare_exchange_strong(&tracer->asker, &other, question); other = 0) {
        if (rf_has_died(tracer->pid)) return -ESRCH;
        rf_syscall(SYS_sched_yield);
    }
    rf_syscall(SYS_kill, tracer->pid, SIGUSR1);
    while (tracer->asker == question) {
        long woken =
            rf_syscall(SYS_futex, &tracer->asker, FUTEX_WAIT, question, &(struct timespec){.tv_nsec = 50000000});
        if (woken != -ETIMEDOUT) continue;
        long error = rf_has_died(tracer->pid) ? -ESRCH : rf_syscall(SYS_kill, tracer->pid, 0);
        if (error && atomic_compare_exchange_strong(&tracer->asker, &(pid_t){question}, 0)) return error;
    }
    return tracer->answer;
}

static long install_filter(void) {
    enum { MOST_CALLS = 112 };
    struct sock_filter program[2 * MOST_CALLS + 8] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RF_AUDIT_ARCH, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | OF_ANOTHER),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROBE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO)};
    struct sock_filter *next = program + 6;
    for (unsigned number = 0; number < CALL_NUMBERS; number++) {
        long modern = number, arguments[6] = {0};
        rf_modernize_call(&modern, arguments);
        if (!rf_overlay_concerns(modern)) continue;
        if (next + 3 > program + RF_COUNT(program)) return -E2BIG;
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1);
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | OF_THIS_PROCESSOR);
    }
    *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {(unsigned short)(next - program), program};
    long error = rf_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
    if (error != -EACCES || rf_syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1)) return error;
    return rf_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

bool rf_is_traced(void) { return rf_overlay->tracer.pid && !rf_syscall(PROBE); }

void rf_overlay_start_tracer(void) {
    if (!rf_overlay || (rf_overlay->tracer.pid && !rf_has_died(rf_overlay->tracer.pid))) return;
    struct rf_privilege privilege = rf_take_privilege();
    start_tracer();
    rf_drop_privilege(privilege);
}

void rf_overlay_follow(void) {
    if (!rf_overlay || rf_is_traced()) return;
    struct rf_tracer *tracer = &rf_overlay->tracer;
    struct rf_privilege privilege = rf_take_privilege();
    rf_overlay_start_tracer();
    rf_syscall(SYS_prctl, PR_SET_PTRACER, tracer->pid);
    long error = tracer->pid ? ask_tracer((pid_t)rf_syscall(SYS_getpid)) : -EAGAIN;
    tracer->is_busy |= !error;
    if (!error) error = install_filter();
    rf_drop_privilege(privilege);
    if (error && rf_overlay->is_touched)
        rf_overlay_fail("show a child process the execution's files by", "ptrace", error);
    else if (error)
        rf_cannot_undo("what child processes do to files on a host that forbids ptrace or seccomp", "");
    if (*rf_overlay->trouble) rf_syscall(SYS_exit_group, 2);
}

void rf_stop_tracees(void) {
    struct rf_tracer *tracer = &rf_overlay->tracer;
    if (!tracer->is_busy) return;
    if (rf_overlay->holder != tracer->pid) rf_overlay_unlock(); /* the execution may have ended inside a call */
    long error = ask_tracer(STOP_ALL);
    if (error && error != -ESRCH) /* its tracees die with it */
        rf_overlay_fail("stop the child processes that are traced by", "rf-files", error);
    tracer->is_busy = false;
}
