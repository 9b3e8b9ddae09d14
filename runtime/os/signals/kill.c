/* kill.c: the calls that send a signal, and what stops a process and lets it go on.
 *
 * Invariant: a signal for a member is queued in that member's own space. One for a group reaches members alone.
 */
#include "arch/glibc.h"
#include "os/process/family.h"
#include "os/process/tasks.h"
#include "os/signals/signals.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"

#include <errno.h>
#include <sys/wait.h>

static bool is_continued(const struct rf_thread *thread) { return !thread->member->kin->stop_signal; }

void rf_stop_process(struct rf_thread *self, int signal) {
    rf_kin_of(self->member)->stop_signal = signal;
    RF_EACH_THREAD_HERE (thread) {
        thread->run.signalled |= thread != self;
        rf_recheck_thread(thread);
    }
    rf_release(&self->view, &self->member->past);
    rf_tell_parent(self->member, W_STOPCODE(signal));
}

bool rf_stay_stopped(struct rf_thread *self) {
    struct rf_kin *kin = self->member->kin;
    bool is_stopped = kin && kin->stop_signal;
    while (kin && kin->stop_signal) {
        self->run.signalled = false;
        rf_prepare(self, RF_OP_SLEEP, rf_call_site(self), 0, 0, RF_GLOBAL);
        rf_await(self, &(struct rf_wait){.queue = &kin->stopped, .is_over = is_continued, .deadline = RF_NEVER});
        rf_done(self);
    }
    return is_stopped;
}

struct delivery {
    struct rf_thread *sender, *target;
    struct rf_member *member;
    siginfo_t info;
};

static void deliver(void *data) {
    struct delivery *delivery = data;
    struct rf_kin *kin = rf_kin_of(delivery->member);
    int number = delivery->info.si_signo;
    rf_note_use(delivery->sender, rf_resource(RF_SIGNALS, 0), RF_CHANGES);
    if (kin->stop_signal && (number == SIGCONT || number == SIGKILL)) {
        kin->stop_signal = 0;
        rf_recheck(&kin->stopped);
        if (number == SIGCONT) rf_tell_parent(delivery->member, __W_CONTINUED);
    }
    rf_send_signal(delivery->sender, delivery->target, &delivery->info);
}

static void send_to(struct rf_thread *self, struct rf_member *member, struct rf_thread *target, const siginfo_t *info) {
    if (!info->si_signo || member->is_ending) return;
    if (member->state == RF_MEMBER_SCHEDULED) {
        rf_visit(member->space, deliver, &(struct delivery){self, target, member, *info}, sizeof(struct delivery));
    } else if (member->state == RF_MEMBER_OUTSIDE) {
        rf_syscall(SYS_kill, member->real_pid, info->si_signo);
        rf_note_effect(self);
        rf_stir_outside();
    }
}

/* `id` is as for kill. */
static bool is_addressed(const struct rf_member *member, const struct rf_member *own, int id) {
    return id > 0 ? member->pid == id : id == -1 ? member != own : member->group == (id ? -id : own->group);
}

static long signal_members(struct rf_thread *self, int id, struct rf_thread *target, const siginfo_t *info) {
    /* A process may die inside a critical section that has no step. */
    if (info->si_signo) rf_learn_for_later(RF_UNLOCK_POINT);
    rf_look_for_ends();
    rf_prepare(self, RF_OP_SIGNAL, rf_call_site(self), 0, 0, RF_GLOBAL);
    rf_step(self);
    /* ... or between two system calls. */
    rf_note_use(self, rf_resource(RF_KERNEL, 0), info->si_signo ? RF_CHANGES : RF_LOOKS);
    const struct rf_member *first = NULL;
    RF_EACH_MEMBER (member)
        if (!first && member->state != RF_MEMBER_GONE && is_addressed(member, self->member, id)) first = member;
    RF_EACH_MEMBER (member)
        if (!first && is_addressed(member, self->member, id)) rf_acquire(&self->view, &member->past);
    self->step.detail =
        (struct rf_detail){RF_SIGNAL_SENT_OUT, info->si_signo, first && id > 0 ? first->number : RF_NONE};
    self->step.event.flags |= RF_STEP_READS;
    self->step.event.read = first ? 0 : (uint64_t)-ESRCH;
    rf_done(self);
    RF_EACH_MEMBER (member)
        if (is_addressed(member, self->member, id)) send_to(self, member, target, info);
    if (self->run.signalled) rf_handle_signals(self);
    return first ? 0 : -ESRCH;
}

long rf_sys_kill(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    bool by_group = call->number == SYS_tgkill || call->number == SYS_rt_tgsigqueueinfo;
    bool to_thread = by_group || call->number == SYS_tkill;
    int id = (int)call->a[by_group], number = (int)call->a[1 + by_group];
    struct rf_thread *target = to_thread ? rf_thread_with_tid(self, id) : NULL;
    if (target && target->life.ended && !rf_is_leader(target)) {
        rf_signal_step(self, target, &(siginfo_t){0});
        return -ESRCH;
    }
    if (number < 0 || number >= NSIG) return -EINVAL;
    if (number == RF_CREDENTIALS_SIGNAL && call->trap) return -ESRCH; /* see credentials.c */
    if (!to_thread && id == RF_STARTER_PID) return number ? -EPERM : 0;
    const struct rf_member *member = target ? target->member : to_thread ? NULL : rf_member_with_pid(id);
    if (!member && (to_thread || (id < -1 ? -id : id) < RF_STARTER_PID) && id != 0 && id != -1 &&
        id != -self->member->group) {
        rf_involve_outside();
        return rf_pass(call);
    }
    siginfo_t info = {.si_code = to_thread ? SI_TKILL : SI_USER};
    info.si_pid = self->member->pid;
    info.si_uid = (uid_t)rf_syscall(SYS_getuid);
    if (call->number == SYS_rt_sigqueueinfo || call->number == SYS_rt_tgsigqueueinfo)
        info = *(const siginfo_t *)call->a[2 + by_group];
    info.si_signo = number;
    if (member != self->member && (id || rf_has_tree()))
        return signal_members(self, member ? member->pid : id, target, &info);
    rf_signal_step(self, target, &info);
    return 0;
}
