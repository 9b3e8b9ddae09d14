/* threads.c: the pthread functions that take or make a thread. */
#include "hooks/guesses.h"
#include "hooks/interpose.h"
#include "os/os.h"
#include "os/process/tasks.h"
#include "os/signals/signals.h"
#include "sched/carrier.h"
#include "sched/inject/inject.h"
#include "sched/lifecycle.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <string.h>

static RF_PROCESS bool has_own_defaults;

RF_EXPORT int pthread_setattr_default_np(const pthread_attr_t *attributes) {
    has_own_defaults = true;
    return RF_REAL(pthread_setattr_default_np)(attributes);
}

RF_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                             void *argument) {
    rf_note_unscheduled_thread();
    RF_SCHEDULED(pthread_create, thread, attributes, start, argument);
    if (rf_injects(RF_INJECT_THREAD) && rf_thread_creation_fails(self)) return EAGAIN;
    rf_guess_at_new_thread();
    pthread_attr_t defaults;
    bool by_default = !attributes && has_own_defaults && !pthread_getattr_default_np(&defaults);
    int error = rf_thread_create(self, thread, by_default ? &defaults : attributes, start, argument);
    if (by_default) pthread_attr_destroy(&defaults);
    return error;
}

RF_EXPORT int pthread_join(pthread_t thread, void **result) {
    RF_SCHEDULED(pthread_join, thread, result);
    return rf_thread_join(self, thread, result, RF_NEVER);
}

RF_EXPORT int pthread_tryjoin_np(pthread_t thread, void **result) {
    RF_SCHEDULED(pthread_tryjoin_np, thread, result);
    return rf_thread_join(self, thread, result, RF_TRY);
}

RF_EXPORT int pthread_clockjoin_np(pthread_t thread, void **result, clockid_t clock, const struct timespec *time) {
    RF_SCHEDULED(pthread_clockjoin_np, thread, result, clock, time);
    if (!rf_is_wait_clock(clock) || (time && !rf_is_valid_time(time))) return EINVAL;
    return rf_thread_join(self, thread, result, time ? rf_deadline_at(clock, time) : RF_NEVER);
}

RF_EXPORT int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *time) {
    RF_SCHEDULED(pthread_timedjoin_np, thread, result, time);
    return pthread_clockjoin_np(thread, result, CLOCK_REALTIME, time);
}

RF_EXPORT int pthread_detach(pthread_t thread) {
    RF_SCHEDULED(pthread_detach, thread);
    return rf_thread_detach(self, thread);
}

RF_EXPORT void pthread_exit(void *result) {
    struct rf_thread *self = rf_self();
    if (self) rf_thread_exit(self, result);
    RF_REAL(pthread_exit)(result);
    __builtin_unreachable();
}

RF_EXPORT int pthread_cancel(pthread_t thread) {
    RF_SCHEDULED(pthread_cancel, thread);
    return rf_thread_cancel(self, thread);
}

static int set_cancel_flag(struct rf_thread *self, bool *flag, int value, int *old) {
    if (value != 0 && value != 1) return EINVAL;
    rf_use(self, rf_resource(RF_LIFE, self->actor.id), RF_LOOKS);
    if (flag == &self->cancel.async && value) rf_approximate("the moments at which an asynchronous cancellation acts");
    if (old) *old = *flag;
    *flag = value;
    if (self->cancel.pending && self->cancel.async && !self->cancel.disabled) rf_thread_cancelled(self);
    return 0;
}

RF_EXPORT int pthread_setcancelstate(int state, int *old) {
    _Static_assert(PTHREAD_CANCEL_DISABLE == 1, "it is stored as a bool");
    RF_SCHEDULED(pthread_setcancelstate, state, old);
    return set_cancel_flag(self, &self->cancel.disabled, state, old);
}

RF_EXPORT int pthread_setcanceltype(int type, int *old) {
    _Static_assert(PTHREAD_CANCEL_ASYNCHRONOUS == 1, "it is stored as a bool");
    RF_SCHEDULED(pthread_setcanceltype, type, old);
    return set_cancel_flag(self, &self->cancel.async, type, old);
}

RF_EXPORT void pthread_testcancel(void) {
    struct rf_thread *self = rf_self();
    if (!self) {
        RF_REAL(pthread_testcancel)();
        return;
    }
    rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    rf_act_on_cancellation(self);
}

RF_EXPORT int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    if (rf_self()) rf_use(rf_me, rf_resource(RF_LIBC, 0), RF_CHANGES);
    int error = RF_REAL(pthread_key_create)(key, destructor);
    if (!error && rf_self()) rf_set_key_destructor(*key, destructor);
    return error;
}

RF_EXPORT int pthread_sigqueue(pthread_t thread, int number, const union sigval value) {
    RF_SCHEDULED(pthread_sigqueue, thread, number, value);
    struct rf_thread *target = rf_thread_of(thread);
    if (!target) return ESRCH;
    siginfo_t info = {.si_signo = number, .si_code = SI_QUEUE};
    info.si_pid = self->member->pid;
    info.si_uid = (uid_t)rf_syscall(SYS_getuid);
    info.si_value = value;
    if (number < 0 || number >= NSIG) return EINVAL;
    rf_signal_step(self, target, &info);
    rf_check_handle(self, target);
    return 0;
}

RF_EXPORT int pthread_kill(pthread_t thread, int number) {
    RF_SCHEDULED(pthread_kill, thread, number);
    const struct rf_thread *target = rf_thread_of(thread);
    if (!target) return ESRCH;
    long error = rf_system_call(&(struct rf_system_call){self, SYS_tkill, {target->life.tid, number}, NULL});
    rf_check_handle(self, target);
    return error == -ESRCH ? 0 : (int)-error; /* it has ended, but its handle is still good */
}

/* Whether the kernel no longer knows the thread. Main lingers until the process ends. */
static bool has_left(struct rf_thread *self, const struct rf_thread *target) {
    if (!target || target == self || rf_is_as_format_1()) return false;
    rf_use(self, rf_resource(RF_LIFE, target->actor.id), RF_LOOKS);
    return target->life.ended && !rf_is_leader(target);
}

/* libc runs these, and answers by whether the thread has ended. */
#define ASKS_KERNEL(function, parameters, arguments)                                                                   \
    RF_EXPORT int function parameters {                                                                                \
        if (rf_self()) has_left(rf_me, rf_thread_of(thread));                                                          \
        return RF_REAL(function) arguments;                                                                            \
    }
// clang-format off
ASKS_KERNEL(pthread_setschedparam, (pthread_t thread, int policy, const struct sched_param *given), (thread, policy, given))
ASKS_KERNEL(pthread_getschedparam, (pthread_t thread, int *policy, struct sched_param *got), (thread, policy, got))
ASKS_KERNEL(pthread_setschedprio, (pthread_t thread, int priority), (thread, priority))
ASKS_KERNEL(pthread_setaffinity_np, (pthread_t thread, size_t size, const cpu_set_t *set), (thread, size, set))
ASKS_KERNEL(pthread_getaffinity_np, (pthread_t thread, size_t size, cpu_set_t *set), (thread, size, set))
ASKS_KERNEL(pthread_getcpuclockid, (pthread_t thread, clockid_t *clock), (thread, clock))
// clang-format on

RF_EXPORT int pthread_setname_np(pthread_t thread, const char *name) {
    RF_SCHEDULED(pthread_setname_np, thread, name);
    struct rf_thread *target = rf_thread_of(thread);
    if (!target) return ESRCH;
    if (strlen(name) >= sizeof target->life.name) return ERANGE;
    rf_use(self, rf_resource(RF_KERNEL, 0), RF_CHANGES);
    if (has_left(self, target)) return ENOENT;
    rf_set_thread_name(target, name);
    return 0;
}

RF_EXPORT int pthread_getname_np(pthread_t thread, char *name, size_t size) {
    RF_SCHEDULED(pthread_getname_np, thread, name, size);
    const struct rf_thread *target = rf_thread_of(thread);
    if (!target) return ESRCH;
    if (size < sizeof target->life.name) return ERANGE;
    rf_use(self, rf_resource(RF_KERNEL, 0), RF_LOOKS);
    if (has_left(self, target)) return ENOENT;
    rf_get_thread_name(target, name);
    return 0;
}

RF_EXPORT int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    RF_SCHEDULED(pthread_getattr_np, thread, attributes);
    const struct rf_thread *target = rf_thread_of(thread);
    if (!target) return ESRCH;
    pthread_attr_init(attributes);
    if (!target->carrier.slot) pthread_attr_setguardsize(attributes, 0);
    if (target->life.detached) pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_DETACHED);
    return pthread_attr_setstack(attributes, (void *)target->carrier.stack_low,
                                 target->carrier.stack_high - target->carrier.stack_low);
}
