/* timers.c: sleeps, interval timers, POSIX timers and timerfds, all on the virtual clock. A timerfd is an eventfd
 * that rf adds to. */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/spin.h"

#include <errno.h>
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
    uint64_t interval;
    clockid_t clock;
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

long rf_sys_clock_gettime(struct rf_system_call *call) {
    return rf_read_clock(call->self, (clockid_t)call->a[0], (struct timespec *)call->a[1]) ? 0 : -EINVAL;
}

static bool is_valid_span(const struct timespec *span) { return span->tv_sec >= 0 && rf_is_valid_time(span); }

long rf_sys_sleep(struct rf_system_call *call) {
    bool on_clock = call->number == SYS_clock_nanosleep, absolute = on_clock && call->a[1] & TIMER_ABSTIME;
    const struct timespec *time = (const struct timespec *)call->a[on_clock ? 2 : 0];
    struct timespec *left = (struct timespec *)call->a[on_clock ? 3 : 1];
    if (!time) return -EFAULT;
    if (!is_valid_span(time)) return -EINVAL;
    uint64_t deadline = absolute ? rf_deadline_at((clockid_t)call->a[0], time) : rf_deadline_in(rf_nanoseconds(time));
    int error = rf_sleep(call->self, deadline);
    if (error && left && !absolute) *left = rf_timespec(deadline - RF_MIN(deadline, rf_time.now));
    return -error;
}

static void expire(struct rf_timer *expired) {
    struct rf_interval_timer *timer = (struct rf_interval_timer *)expired;
    uint64_t expirations = timer->interval ? (rf_time.now - expired->deadline) / timer->interval + 1 : 1;
    if (timer->interval) rf_timer_set(expired, expired->deadline + expirations * timer->interval);
    if (timer->fd >= 0) {
        rf_syscall(SYS_write, timer->fd, &expirations, sizeof expirations);
        rf_kernel_changed();
    } else if (timer->notifier) {
        timer->notifier->due = true;
        rf_recheck(&timer->notifier->helper);
    } else if (timer->signal.si_signo) {
        rf_send_signal(NULL, timer->target, &timer->signal);
    }
}

static struct rf_interval_timer *new_timer(clockid_t clock, long fd, int signal) {
    struct rf_interval_timer *timer = rf_alloc(sizeof *timer);
    *timer = (struct rf_interval_timer){.timer.fire = expire, .clock = clock, .exists = true, .fd = fd};
    timer->signal = (siginfo_t){.si_signo = signal, .si_code = SI_KERNEL};
    return timer;
}

static struct itimerspec setting_of(const struct rf_interval_timer *timer) {
    return (struct itimerspec){rf_timespec(timer->interval),
                               rf_timespec(timer->timer.armed ? timer->timer.deadline - rf_time.now : 0)};
}

static long set_timer(struct rf_thread *self, struct rf_interval_timer *timer, bool absolute,
                      const struct itimerspec *setting, struct itimerspec *old) {
    if (!is_valid_span(&setting->it_value) || !is_valid_span(&setting->it_interval)) return -EINVAL;
    uint64_t span = rf_nanoseconds(&setting->it_value), interval = rf_nanoseconds(&setting->it_interval);
    uint64_t deadline = absolute ? rf_deadline_at(timer->clock, &setting->it_value) : rf_deadline_in(span);
    bool is_soon = span && (interval || deadline - rf_time.now < rf_settings()->max_delay);
    if (is_soon && timer->signal.si_signo && rf_handles_signal(timer->signal.si_signo)) rf_expect_handler(self);
    if (old) *old = setting_of(timer);
    timer->interval = rf_deadline_in(interval) == RF_NEVER ? 0 : interval;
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
    rf_timer_set(&timer->timer, span ? deadline : RF_NEVER);
    rf_advance_to(rf_time.now);
    rf_note_effect(self);
    return 0;
}

static struct rf_interval_timer *interval_timer(long which) {
    static const int signals[INTERVAL_TIMERS] = {SIGALRM, SIGVTALRM, SIGPROF};
    if ((unsigned)which >= INTERVAL_TIMERS) return NULL;
    RF_RESERVE(timers.by_id, INTERVAL_TIMERS, timers.capacity);
    if (!timers.by_id[which]) timers.by_id[which] = new_timer(CLOCK_MONOTONIC, -1, signals[which]);
    return timers.by_id[which];
}

long rf_sys_alarm(struct rf_system_call *call) {
    struct itimerspec old = {0};
    set_timer(call->self, interval_timer(ITIMER_REAL), false,
              &(struct itimerspec){.it_value.tv_sec = (unsigned)call->a[0]}, &old);
    return old.it_value.tv_sec + (old.it_value.tv_nsec > 0);
}

static struct timeval in_microseconds(struct timespec time) {
    return (struct timeval){time.tv_sec, time.tv_nsec / RF_MICROSECOND};
}

static struct timespec in_nanoseconds(struct timeval time) {
    return (struct timespec){time.tv_sec, time.tv_usec * RF_MICROSECOND};
}

static void tell_interval(const struct rf_interval_timer *timer, long into) {
    struct itimerspec setting = setting_of(timer);
    *(struct itimerval *)into =
        (struct itimerval){in_microseconds(setting.it_interval), in_microseconds(setting.it_value)};
}

long rf_sys_getitimer(struct rf_system_call *call) {
    struct rf_interval_timer *timer = interval_timer((int)call->a[0]);
    if (timer) tell_interval(timer, call->a[1]);
    return timer ? 0 : -EINVAL;
}

long rf_sys_setitimer(struct rf_system_call *call) {
    struct rf_interval_timer *timer = interval_timer((int)call->a[0]);
    if (!timer) return -EINVAL;
    struct itimerval given = call->a[1] ? *(const struct itimerval *)call->a[1] : (struct itimerval){0};
    if (call->a[2]) tell_interval(timer, call->a[2]);
    return set_timer(call->self, timer, false,
                     &(struct itimerspec){in_nanoseconds(given.it_interval), in_nanoseconds(given.it_value)}, NULL);
}

static bool has_news(const struct rf_thread *helper) {
    const struct rf_interval_timer *timer = helper->run.wait->subject;
    return timer->notifier->due || !timer->exists;
}

static void *notify_on_expiry(void *argument) {
    struct rf_interval_timer *timer = argument;
    struct notifier *notifier = timer->notifier;
    struct rf_thread *self = rf_me;
    for (;;) {
        rf_prepare(self, RF_OP_SLEEP, 0, 0, 0, RF_GLOBAL);
        rf_await(self, &(struct rf_wait){
                           .queue = &notifier->helper, .is_over = has_news, .subject = timer, .deadline = RF_NEVER});
        rf_done(self);
        if (!timer->exists) return NULL;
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
    int signal = !event ? SIGALRM : by_thread || event->sigev_notify == SIGEV_NONE ? 0 : event->sigev_signo;
    if (signal < 0 || signal >= NSIG) return -EINVAL;
    struct rf_interval_timer *timer = new_timer((clockid_t)call->a[0], -1, signal);
    timer->signal.si_code = SI_TIMER;
    timer->signal.si_value = event ? event->sigev_value : (union sigval){.sival_int = (int)timers.count};
    if (event && event->sigev_notify == SIGEV_THREAD_ID &&
        !(timer->target = rf_thread_with_tid(call->self, event->_sigev_un._tid)))
        return -EINVAL;
    RF_RESERVE(timers.by_id, timers.count, timers.capacity);
    *(int *)call->a[2] = (int)timers.count;
    timers.by_id[timers.count++] = timer;
    if (by_thread) start_notifier(call->self, timer, event);
    return 0;
}

long rf_sys_timerfd_create(struct rf_system_call *call) {
    rf_start();
    long fd =
        rf_add_descriptor(rf_syscall(SYS_eventfd2, 0, call->a[1] & (TFD_NONBLOCK | TFD_CLOEXEC)), RF_FD_EVENT, NULL);
    if (fd >= 0) rf_descriptor(fd).conduit->timer = new_timer((clockid_t)call->a[0], fd, 0);
    return fd;
}

void rf_close_timerfd(struct rf_interval_timer *timer, long fd) {
    if (timer->fd != fd) return;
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

long rf_sys_timer_settime(struct rf_system_call *call) {
    rf_simple_step(call->self, RF_OP_IO, rf_call_site(call->self));
    struct rf_interval_timer *timer = timer_of(call);
    if (!timer || !call->a[2]) return -EINVAL;
    return set_timer(call->self, timer, call->a[1] & TIMER_ABSTIME, (const struct itimerspec *)call->a[2],
                     (struct itimerspec *)call->a[3]);
}

long rf_sys_timer_gettime(struct rf_system_call *call) {
    struct rf_interval_timer *timer = timer_of(call);
    if (timer && call->number != SYS_timer_getoverrun) *(struct itimerspec *)call->a[1] = setting_of(timer);
    rf_hidden_state_used(call->self);
    return timer ? 0 : -EINVAL;
}

long rf_sys_timer_delete(struct rf_system_call *call) {
    struct rf_interval_timer *timer = timer_of(call);
    if (!timer) return -EINVAL;
    rf_timer_cancel(&timer->timer);
    timer->exists = false;
    if (timer->notifier) rf_recheck(&timer->notifier->helper);
    return 0;
}
