/* waiting.c: how a parent learns that a child has ended, stopped or gone on.
 *
 * Invariant: all that a child did happens before the wait that reaps it, or that finds it gone.
 */
#include "os/process/family.h"
#include "os/signals/signals.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>

static siginfo_t describe(const struct rf_member *member, int status) {
    siginfo_t info = {.si_signo = SIGCHLD};
    info.si_pid = member->pid;
    info.si_uid = (uid_t)rf_syscall(SYS_getuid);
    info.si_code = WIFEXITED(status)     ? CLD_EXITED
                   : WIFSIGNALED(status) ? CLD_KILLED
                   : WIFSTOPPED(status)  ? CLD_STOPPED
                                         : CLD_CONTINUED;
    info.si_status = WIFSIGNALED(status) ? WTERMSIG(status) : WIFCONTINUED(status) ? SIGCONT : WEXITSTATUS(status);
    return info;
}

struct news {
    struct rf_member *child;
    int status;
};

static void hear(void *data) {
    const struct news *news = data;
    struct rf_member *child = news->child;
    siginfo_t info = describe(child, news->status);
    bool has_ended = child->state == RF_MEMBER_ZOMBIE;
    struct rf_signal_action action = rf_action_for(SIGCHLD);
    rf_note_use(rf_running(), rf_resource(RF_SIGNALS, 0), RF_LOOKS); /* also if no signal is sent */
    if (has_ended) info.si_signo = child->kin->exit_signal;
    if (has_ended && (action.handler == SIG_IGN || action.flags & SA_NOCLDWAIT)) child->state = RF_MEMBER_GONE;
    if (info.si_signo == SIGCHLD && action.handler == SIG_IGN) info.si_signo = 0;
    if (info.si_signo && (has_ended || !(action.flags & SA_NOCLDSTOP))) rf_send_signal_after(&child->past, &info);
    rf_recheck(&child->parent->waiters);
}

void rf_tell_parent(struct rf_member *member, int status) {
    rf_kin_of(member)->news = member->state == RF_MEMBER_SCHEDULED ? status : 0;
    if (member->parent && member->parent->space)
        rf_visit(member->parent->space, hear, &(struct news){member, status}, sizeof(struct news));
}

static void hear_of_parent(void *data) {
    const struct rf_member *orphan = data;
    siginfo_t info = {.si_signo = orphan->kin->orphan_signal, .si_code = SI_USER};
    info.si_pid = orphan->lost_parent->pid;
    rf_send_signal_after(&orphan->lost_parent->past, &info);
}

void rf_member_ended(struct rf_member *member) {
    RF_EACH_MEMBER (orphan) {
        if (orphan->lost_parent != member) continue;
        int signal = rf_kin_of(orphan)->orphan_signal;
        if (orphan->state == RF_MEMBER_ZOMBIE) rf_tell_parent(orphan, orphan->status);
        if (orphan->state == RF_MEMBER_SCHEDULED && signal) rf_visit(orphan->space, hear_of_parent, orphan, 0);
        if (orphan->state == RF_MEMBER_OUTSIDE && signal) {
            rf_syscall(SYS_kill, orphan->real_pid, signal);
            rf_stir_outside();
        }
    }
    rf_tell_parent(member, member->status);
}

struct selection {
    const struct rf_member *parent;
    idtype_t type;
    int id, options;
};

static bool is_selected(const struct selection *selection, const struct rf_member *child) {
    if (child->parent != selection->parent) return false;
    return selection->type == P_ALL || selection->id == (selection->type == P_PID ? child->pid : child->group);
}

static bool has_news(const struct selection *selection, struct rf_member *child) {
    if (child->state == RF_MEMBER_ZOMBIE) return selection->options & WEXITED;
    int news = rf_kin_of(child)->news;
    return news && selection->options & (WIFSTOPPED(news) ? WSTOPPED : WCONTINUED);
}

/* As in Linux, the eldest that has news. Sets `*any` if there is one to wait for. */
static struct rf_member *find(const struct selection *selection, bool *any) {
    *any = false;
    RF_EACH_MEMBER (child) {
        if (child->state == RF_MEMBER_GONE || !is_selected(selection, child)) continue;
        if (has_news(selection, child)) return child;
        *any |= child->state != RF_MEMBER_ZOMBIE;
    }
    return NULL;
}

static bool is_answered(const struct rf_thread *waiter) {
    bool any;
    return find(waiter->run.wait->subject, &any) || !any;
}

static long select_children(const struct rf_system_call *call, struct selection *selection) {
    enum { ANY_KIND = __WALL | __WCLONE | __WNOTHREAD, COMMON = ANY_KIND | WNOHANG | WSTOPPED | WCONTINUED };
    const struct rf_member *own = call->self->member;
    int id = (int)call->a[0];
    if (call->number == SYS_wait4) {
        *selection = (struct selection){own,
                                        id == -1 ? P_ALL
                                        : id > 0 ? P_PID
                                                 : P_PGID,
                                        id < 0 ? -id : id, (int)call->a[2] | WEXITED};
        if ((int)call->a[2] & ~COMMON) return -EINVAL;
    } else {
        *selection = (struct selection){own, (idtype_t)id, (int)call->a[1], (int)call->a[3]};
        if (selection->options & ~(COMMON | WEXITED | WNOWAIT) ||
            !(selection->options & (WEXITED | WSTOPPED | WCONTINUED)) || (unsigned)id > P_PGID ||
            (id != P_ALL && selection->id < (id == P_PID)))
            return -EINVAL;
    }
    if (selection->type == P_PGID && !selection->id) selection->id = own->group;
    return 0;
}

static long take_news(const struct rf_system_call *call, const struct selection *selection, struct rf_member *child) {
    bool by_id = call->number == SYS_waitid, has_ended = child->state == RF_MEMBER_ZOMBIE;
    int status = has_ended ? child->status : child->kin->news;
    void *answer = (void *)call->a[by_id ? 2 : 1], *usage = (void *)call->a[by_id ? 4 : 3];
    bool can_answer =
        (!answer || rf_is_good_output(call, (long)answer, 1)) && (!usage || rf_is_good_output(call, (long)usage, 1));
    if (!can_answer) answer = usage = NULL; /* the child is reaped all the same */
    if (answer && by_id) *(siginfo_t *)answer = describe(child, status);
    if (answer && !by_id) *(int *)answer = status;
    if (usage) memset(usage, 0, sizeof(struct rusage));
    child->death.is_seen |= has_ended && answer;
    rf_acquire(&call->self->view, &child->past);
    if (!(selection->options & WNOWAIT)) {
        if (has_ended) child->state = RF_MEMBER_GONE;
        child->kin->news = 0;
        rf_note_effect(call->self);
        rf_recheck(&call->self->member->waiters);
    }
    return !can_answer ? -EFAULT : by_id ? 0 : child->pid;
}

long rf_sys_wait(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    struct selection selection;
    if (!rf_schedules_children()) return rf_wait_unscheduled(call);
    long result = select_children(call, &selection);
    if (result) return result;
    bool blocks = !(selection.options & WNOHANG), any;
    if (!blocks) rf_look_for_ends();
    if (!blocks && rf_family.outside_count) rf_glance_outside();
    const struct rf_member *named = selection.type == P_PID ? rf_member_with_pid(selection.id) : NULL;
    rf_prepare(self, RF_OP_IO, rf_call_site(self), 0, 0, RF_UPDATES | RF_GLOBAL);
    self->step.detail = (struct rf_detail){RF_ON_PROCESS, .target = named ? named->number : RF_NONE};
    enum rf_wake wake = rf_await(self, &(struct rf_wait){.queue = &self->member->waiters,
                                                         .is_over = is_answered,
                                                         .subject = &selection,
                                                         .deadline = blocks ? RF_NEVER : RF_TRY,
                                                         .interruption = blocks ? RF_RESTARTABLE : RF_UNINTERRUPTIBLE,
                                                         .cancellable = true});
    struct rf_member *child = wake == RF_WAIT_OVER ? find(&selection, &any) : NULL;
    result = child ? take_news(call, &selection, child) : wake == RF_WAIT_OVER ? -ECHILD : blocks ? -EINTR : 0;
    RF_EACH_MEMBER (gone)
        if (result == -ECHILD && is_selected(&selection, gone)) rf_acquire(&self->view, &gone->past);
    if (!child && !result && call->number == SYS_waitid && call->a[2]) {
        result = rf_is_good_output(call, call->a[2], 1) ? 0 : -EFAULT;
        if (!result) *(siginfo_t *)call->a[2] = (siginfo_t){0};
    }
    if (child) self->step.detail = (struct rf_detail){RF_ON_PROCESS, .target = child->number};
    if (rf_family.outside_count) rf_hidden_state_used(self);
    self->step.event.flags =
        (self->step.event.flags & ~RF_STEP_TIMED_OUT) | RF_STEP_READS | (child ? 0 : RF_STEP_FAILED);
    self->step.event.read = (uint64_t)result;
    rf_done(self);
    if (wake == RF_CANCELLED) rf_thread_cancelled(self);
    return result;
}
