/* timers.c: sleeps, interval timers, POSIX timers and timerfds, all on the virtual clock. A timerfd is an eventfd
 * that rf adds to. */
#include "os/io/descriptors.h"
#include "os/process/clocks.h"
#include "os/process/tasks.h"
#include "os/signals/signals.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>

/* As in glibc, a helper thread starts one thread for each expiry of a SIGEV_THREAD timer. */
struct notifier {
    struct rf_queue helper;
    struct rf_stamp armed;
    bool due;
    void *function;
    pthread_attr_t attributes;
};

struct rf_interval_timer {
    struct rf_timer timer; /* first */
    struct rf_named_clock clock;
    uint64_t due, interval; /* as time_of counts; 0 for none */
    int overrun;            /* of the last signal that was taken */
    bool exists;
    long fd;                  /* of a timerfd, or -1 */
    siginfo_t signal;         /* number 0 for none */
    struct rf_thread *target; /* or null for the process */
    struct notifier *notifier;
};

enum { INTERVAL_TIMERS = ITIMER_PROF + 1 };

static RF_PROCESS struct {
    struct rf_interval_timer **by_id; /* setitimer's, then timer_create's */
    uint32_t count, capacity;
} timers = {.count = INTERVAL_TIMERS};

static void expire(struct rf_timer *expired);

long rf_sys_sleep(struct rf_system_call *call) {
    bool on_clock = call->number == SYS_clock_nanosleep, absolute = on_clock && call->a[1] & TIMER_ABSTIME;
    const struct timespec *time = (const struct timespec *)call->a[on_clock ? 2 : 0];
    struct timespec *left = (struct timespec *)call->a[on_clock ? 3 : 1];
    struct rf_named_clock clock;
    int error = rf_find_clock(call->self, on_clock ? (clockid_t)call->a[0] : CLOCK_MONOTONIC, RF_CLOCK_TIMES, &clock);
    if (error) return -error;
    if (!time) return -EFAULT;
    if (!rf_is_valid_timeout(time) || clock.thread == call->self) return -EINVAL;
    uint64_t span = rf_nanoseconds(time), shown = absolute ? rf_clock_value(clock) : 0;
    uint64_t deadline = rf_deadline_in(span - RF_MIN(span, shown));
    error = rf_sleep(call->self, deadline);
    if (!error || !left || absolute) return -error;
    if (!rf_is_good_output(call, (long)left, sizeof *left)) return -EFAULT;
    *left = rf_timespec(deadline - RF_MIN(deadline, rf_time.now));
    return -error;
}

/* It runs with the timer's clock, from so far back that a deadline in the past is positive too. */
static uint64_t time_of(const struct rf_interval_timer *timer) {
    return ((uint64_t)1 << 62) + (timer->clock.counts_work ? rf_clock_value(timer->clock) : rf_time.now);
}

/* A clock of processor time stands still while no thread runs, so its timer must not keep a deadlock from showing. */
static uint64_t next_chance_to_run(void) {
    if (rf_ready_count() || rf_outside_could_act(RF_NEVER)) return rf_time.now;
    for (const struct rf_timer *timer = rf_time.first; timer; timer = timer->later)
        if (timer->fire != expire || !((const struct rf_interval_timer *)timer)->clock.counts_work)
            return timer->deadline;
    return RF_NEVER;
}

/* Has the scheduler come back at the earliest time at which the timer's own clock could reach its due time. */
static void schedule(struct rf_interval_timer *timer) {
    uint64_t deadline = rf_deadline_in(timer->due - RF_MIN(timer->due, time_of(timer)));
    uint64_t start = timer->clock.counts_work ? next_chance_to_run() : rf_time.now;
    rf_timer_set(&timer->timer,
                 !timer->due || deadline == RF_NEVER || start == RF_NEVER ? RF_NEVER : deadline + start - rf_time.now);
    /* A busy machine holds a thread back, but charges it no more than a tick of the kernel's for that. */
    if (timer->timer.is_guard || !timer->clock.counts_work || deadline - rf_time.now <= 10 * (uint64_t)RF_MILLISECOND)
        return;
    timer->timer.is_guard = true;
    rf_approximate("the moments at which a limit on processor time expires");
}

static void expire(struct rf_timer *expired) {
    struct rf_interval_timer *timer = (struct rf_interval_timer *)expired;
    uint64_t shown = time_of(timer), expirations = 0;
    if (shown >= timer->due) {
        expirations = timer->interval ? (shown - timer->due) / timer->interval + 1 : 1;
        timer->due = timer->interval ? timer->due + expirations * timer->interval : 0;
    }
    schedule(timer);
    if (!expirations) return;
    if (timer->fd >= 0) {
        rf_syscall(SYS_write, timer->fd, &expirations, sizeof expirations);
        rf_kernel_changed();
    } else if (timer->notifier) {
        timer->notifier->due = true;
        rf_recheck(&timer->notifier->helper);
    } else if (timer->signal.si_signo) {
        if (timer->signal.si_code == SI_TIMER) timer->signal.si_overrun = (int)RF_MIN(expirations - 1, INT_MAX);
        rf_send_signal(NULL, timer->target, &timer->signal);
    }
}

void rf_note_timer_signal(const siginfo_t *info) {
    uint32_t id = (uint32_t)info->si_timerid;
    if (id >= INTERVAL_TIMERS && id < timers.count) timers.by_id[id]->overrun = info->si_overrun;
}

static struct rf_interval_timer *new_timer(struct rf_named_clock clock, long fd, int signal) {
    struct rf_interval_timer *timer = rf_alloc(sizeof *timer);
    *timer = (struct rf_interval_timer){.timer.fire = expire, .clock = clock, .exists = true, .fd = fd};
    timer->signal = (siginfo_t){.si_signo = signal, .si_code = SI_KERNEL};
    return timer;
}

static struct itimerspec setting_of(const struct rf_interval_timer *timer) {
    uint64_t left = timer->due ? timer->due - RF_MIN(timer->due - 1, time_of(timer)) : 0;
    return (struct itimerspec){rf_timespec(timer->interval), rf_timespec(left)};
}

static long set_timer(struct rf_thread *self, struct rf_interval_timer *timer, bool absolute,
                      const struct itimerspec *setting, struct itimerspec *old) {
    if (!rf_is_valid_timeout(&setting->it_value) || !rf_is_valid_timeout(&setting->it_interval)) return -EINVAL;
    uint64_t span = rf_nanoseconds(&setting->it_value), interval = rf_nanoseconds(&setting->it_interval);
    uint64_t now = time_of(timer), start = now - (absolute ? rf_clock_value(timer->clock) : 0);
    uint64_t due = span ? start + RF_MIN(span, RF_NEVER - start) : 0;
    bool is_soon = span && (interval || due - RF_MIN(due, now) < rf_settings()->max_delay);
    if (is_soon && timer->signal.si_signo && rf_handles_signal(timer->signal.si_signo)) rf_expect_company(self);
    if (old) *old = setting_of(timer);
    /* Linux forgets the interval of most timers that it stops. */
    bool keeps_interval = span || timer->fd >= 0 || (timer->clock.counts_work && timer->signal.si_code != SI_TIMER);
    timer->interval = keeps_interval && rf_deadline_in(interval) != RF_NEVER ? interval : 0;
    timer->due = due;
    timer->overrun = 0;
    if (timer->fd >= 0) {
        struct rf_kernel_wait readable = {.descriptor = (int)timer->fd, .events = POLLIN};
        if (rf_descriptor_is_ready(&readable)) rf_syscall(SYS_read, timer->fd, &(uint64_t){0}, sizeof(uint64_t));
        rf_release_io(self, rf_descriptor(timer->fd).conduit);
        rf_kernel_changed();
    } else if (timer->notifier) {
        rf_release(&self->view, &timer->notifier->armed);
        rf_refresh(self);
    } else {
        rf_release_to_handlers(self);
    }
    schedule(timer);
    rf_advance_to(rf_time.now);
    rf_note_effect(self);
    return 0;
}

/* A timer may expire just before a call stops it. That takes a step, and its notifier needs another to get in first. */
static void let_expire(struct rf_thread *self, const struct rf_interval_timer *timer) {
    if (!timer || !rf_is_threaded()) return;
    if (timer->timer.armed && rf_want_point(RF_TIMER_STOP_POINT)) rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    if (timer->notifier && timer->notifier->due && rf_want_point(RF_TIMER_STOP_POINT))
        rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
}

static struct rf_interval_timer *interval_timer(long which) {
    static const int signals[INTERVAL_TIMERS] = {SIGALRM, SIGVTALRM, SIGPROF};
    if ((unsigned)which >= INTERVAL_TIMERS) return NULL;
    RF_RESERVE(timers.by_id, INTERVAL_TIMERS, timers.capacity);
    struct rf_named_clock clock = {CLOCK_MONOTONIC, which != ITIMER_REAL, NULL};
    if (!timers.by_id[which]) timers.by_id[which] = new_timer(clock, -1, signals[which]);
    return timers.by_id[which];
}

void rf_timers_after_fork(void) { timers = (__typeof__(timers)){.count = INTERVAL_TIMERS}; }

uint64_t rf_time_to_alarm(void) {
    struct itimerspec setting = setting_of(interval_timer(ITIMER_REAL));
    return rf_nanoseconds(&setting.it_value);
}

void rf_set_alarm(struct rf_thread *self, uint64_t span) {
    set_timer(self, interval_timer(ITIMER_REAL), false, &(struct itimerspec){.it_value = rf_timespec(span)}, NULL);
}

long rf_sys_alarm(struct rf_system_call *call) {
    struct itimerspec old = {0};
    let_expire(call->self, interval_timer(ITIMER_REAL));
    set_timer(call->self, interval_timer(ITIMER_REAL), false,
              &(struct itimerspec){.it_value.tv_sec = (unsigned)call->a[0]}, &old);
    return old.it_value.tv_sec + (old.it_value.tv_nsec >= (old.it_value.tv_sec ? RF_SECOND / 2 : 1));
}

static struct timeval in_microseconds(struct timespec time) {
    return (struct timeval){time.tv_sec, time.tv_nsec / RF_MICROSECOND};
}

static struct timespec in_nanoseconds(struct timeval time) {
    return (struct timespec){time.tv_sec, time.tv_usec * RF_MICROSECOND};
}

static void tell_interval(struct itimerspec setting, long into) {
    *(struct itimerval *)into =
        (struct itimerval){in_microseconds(setting.it_interval), in_microseconds(setting.it_value)};
}

long rf_sys_getitimer(struct rf_system_call *call) {
    struct rf_interval_timer *timer = interval_timer((int)call->a[0]);
    if (timer) tell_interval(setting_of(timer), call->a[1]);
    return timer ? 0 : -EINVAL;
}

long rf_sys_setitimer(struct rf_system_call *call) {
    struct rf_interval_timer *timer = interval_timer((int)call->a[0]);
    if (!timer) return -EINVAL;
    let_expire(call->self, timer);
    struct itimerval given = call->a[1] ? *(const struct itimerval *)call->a[1] : (struct itimerval){0};
    struct itimerspec old, setting = {in_nanoseconds(given.it_interval), in_nanoseconds(given.it_value)};
    long error = set_timer(call->self, timer, false, &setting, &old);
    if (!error && call->a[2]) tell_interval(old, call->a[2]);
    return error;
}

static bool has_news(const struct rf_thread *helper) {
    const struct rf_interval_timer *timer = helper->run.wait->subject;
    return timer->notifier->due || !timer->exists;
}

static void *notify_on_expiry(void *argument) {
    struct rf_interval_timer *timer = argument;
    struct notifier *notifier = timer->notifier;
    struct rf_thread *self = rf_me;
    self->life.only_notifies = rf_is_instrumented(notifier->function);
    for (;;) {
        rf_prepare(self, RF_OP_SLEEP, 0, 0, 0, RF_GLOBAL);
        rf_await(self, &(struct rf_wait){
                           .queue = &notifier->helper, .is_over = has_news, .subject = timer, .deadline = RF_NEVER});
        rf_done(self);
        if (!timer->exists) return NULL; /* glibc too drops an expiry that it has not yet acted on */
        notifier->due = false;
        rf_acquire(&self->view, &notifier->armed);
        /* A union sigval is passed as a pointer is. */
        rf_thread_create(self, &(pthread_t){0}, &notifier->attributes, (void *(*)(void *))notifier->function,
                         timer->signal.si_ptr);
    }
}

static void start_notifier(struct rf_thread *self, struct rf_interval_timer *timer, const struct sigevent *event) {
    struct notifier *notifier = timer->notifier = rf_alloc(sizeof *notifier);
    notifier->function = (void *)event->sigev_notify_function;
    pthread_attr_init(&notifier->attributes);
    pthread_attr_setdetachstate(&notifier->attributes, PTHREAD_CREATE_DETACHED);
    size_t stack_size;
    if (event->sigev_notify_attributes && !pthread_attr_getstacksize(event->sigev_notify_attributes, &stack_size))
        pthread_attr_setstacksize(&notifier->attributes, stack_size);
    uint64_t mask = rf_set_signal_mask(self, UINT64_MAX); /* for the helper to inherit */
    rf_thread_create(self, &(pthread_t){0}, &notifier->attributes, notify_on_expiry, timer);
    rf_set_signal_mask(self, mask);
}

long rf_sys_timer_create(struct rf_system_call *call) {
    const struct sigevent *event = (const struct sigevent *)call->a[1];
    bool by_thread = event && event->sigev_notify == SIGEV_THREAD;
    bool signals = !event || event->sigev_notify == SIGEV_SIGNAL || event->sigev_notify == SIGEV_THREAD_ID;
    int signal = !event ? SIGALRM : signals ? event->sigev_signo : 0;
    struct rf_named_clock clock;
    int error = rf_find_clock(call->self, (clockid_t)call->a[0], RF_CLOCK_TIMES, &clock);
    if (error) return -error;
    if (signals ? signal <= 0 || signal >= NSIG : !by_thread && event->sigev_notify != SIGEV_NONE) return -EINVAL;
    struct rf_interval_timer *timer = new_timer(clock, -1, signal);
    timer->signal.si_timerid = (int)timers.count;
    timer->signal.si_code = SI_TIMER;
    timer->signal.si_value = event ? event->sigev_value : (union sigval){.sival_int = (int)timers.count};
    if (event && event->sigev_notify == SIGEV_THREAD_ID &&
        !(timer->target = rf_task_with_tid(call->self, event->_sigev_un._tid)))
        return -EINVAL;
    RF_RESERVE(timers.by_id, timers.count, timers.capacity);
    *(int *)call->a[2] = (int)timers.count;
    timers.by_id[timers.count++] = timer;
    if (by_thread) start_notifier(call->self, timer, event);
    return 0;
}

long rf_sys_timerfd_create(struct rf_system_call *call) {
    struct rf_named_clock clock;
    if (call->a[1] & ~(TFD_NONBLOCK | TFD_CLOEXEC) ||
        rf_find_clock(call->self, (clockid_t)call->a[0], RF_CLOCK_TIMES_DESCRIPTOR, &clock))
        return -EINVAL;
    rf_start();
    long fd = rf_add_descriptor(rf_syscall(SYS_eventfd2, 0, call->a[1]), RF_FD_EVENT, NULL);
    if (fd < 0) return fd;
    struct rf_conduit *conduit = rf_descriptor(fd).conduit;
    conduit->timer = new_timer(clock, fd, 0);
    conduit->least_read = sizeof(uint64_t);
    return fd;
}

void rf_close_timerfd(struct rf_interval_timer *timer, long fd) {
    if (timer->fd != fd || (timer->timer.space && timer->timer.space != rf_here())) return;
    timer->fd = -1;
    for (long other = 0; other < rf_descriptor_limit(); other++) {
        struct rf_descriptor duplicate = rf_known_descriptor(other);
        if (other != fd && duplicate.kind && duplicate.conduit->timer == timer) timer->fd = other;
    }
    if (timer->fd < 0) rf_timer_cancel(&timer->timer);
}

static struct rf_interval_timer *timer_of(const struct rf_system_call *call) {
    if (call->number == SYS_timerfd_settime || call->number == SYS_timerfd_gettime)
        return rf_descriptor(call->a[0]).conduit->timer;
    uint32_t id = (uint32_t)call->a[0];
    return id >= INTERVAL_TIMERS && id < timers.count && timers.by_id[id]->exists ? timers.by_id[id] : NULL;
}

static long lacking_timer(const struct rf_system_call *call) {
    bool by_descriptor = call->number == SYS_timerfd_settime || call->number == SYS_timerfd_gettime;
    return by_descriptor && rf_descriptor(call->a[0]).kind <= RF_FD_OURS ? -EBADF : -EINVAL;
}

long rf_sys_timer_settime(struct rf_system_call *call) {
    rf_simple_step(call->self, RF_OP_IO, rf_call_site(call->self));
    struct rf_interval_timer *timer = timer_of(call);
    const struct itimerspec *setting = (const struct itimerspec *)call->a[2];
    if (call->number == SYS_timerfd_settime && (int)call->a[1] & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET))
        return -EINVAL;
    if (!setting || !rf_is_valid_timeout(&setting->it_value)) return -EINVAL;
    if (!timer) return lacking_timer(call);
    return set_timer(call->self, timer, call->a[1] & TIMER_ABSTIME, setting, (struct itimerspec *)call->a[3]);
}

long rf_sys_timer_gettime(struct rf_system_call *call) {
    struct rf_interval_timer *timer = timer_of(call);
    rf_hidden_state_used(call->self);
    if (!timer) return lacking_timer(call);
    if (call->number == SYS_timer_getoverrun) return timer->overrun;
    *(struct itimerspec *)call->a[1] = setting_of(timer);
    return 0;
}

long rf_sys_timer_delete(struct rf_system_call *call) {
    let_expire(call->self, timer_of(call));
    struct rf_interval_timer *timer = timer_of(call);
    if (!timer) return -EINVAL;
    rf_timer_cancel(&timer->timer);
    timer->exists = false;
    if (timer->notifier) rf_recheck(&timer->notifier->helper);
    return 0;
}
