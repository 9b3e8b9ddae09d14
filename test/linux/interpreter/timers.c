/* timers.c: clocks, sleeps, alarms, interval timers and POSIX timers. */
#include "script.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum { NO_CLOCK = 99, TIMERS = 2 };

static struct {
    _Atomic(timer_t) id;
    atomic_int clock;
    atomic_bool exists;
    atomic_bool has_signalled; /* and that is pending; kernels differ in what setting or deleting it then does */
} timers[TIMERS];

void note_timer_signal(int timer) { timers[timer].has_signalled = false; }

clockid_t some_clock(void) {
    return (clockid_t)ONE_OF(CLOCK_REALTIME, CLOCK_REALTIME, CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC,
                             CLOCK_BOOTTIME, CLOCK_TAI, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME_COARSE, NO_CLOCK);
}

/* One of processor time stands still while the script waits, so nothing is timed by it. */
static clockid_t any_clock(void) {
    enum { WALL, PROCESS, OWN, BY_PID, BY_HANDLE, GAP } kind = ONE_OF(WALL, PROCESS, OWN, BY_PID, BY_HANDLE, GAP);
    clockid_t clock = kind == PROCESS ? CLOCK_PROCESS_CPUTIME_ID : kind == OWN ? CLOCK_THREAD_CPUTIME_ID : 10;
    int worker = SOME_WORKER;
    if (kind == BY_PID) note(clock_getcpuclockid(getpid(), &clock));
    if (kind == BY_HANDLE && !has_ended(worker)) note(pthread_getcpuclockid(handle_of(worker), &clock));
    return kind == WALL ? some_clock() : clock;
}

static long read_clock(void) {
    struct timespec time;
    clockid_t clock = any_clock();
    note(or_errno(clock_getres(clock, &time)));
    return or_errno(clock_gettime(clock, &time));
}

static long sleep_for(void) {
    struct timespec span, left = {0};
    long result = or_errno(nanosleep(some_span(&span), &left));
    note(roughly(left));
    return result;
}

static long sleep_on_clock(void) {
    struct timespec time, left = {0};
    clockid_t clock = ONE_OF(0, 0, 0, 0, 0, 1) ? CLOCK_THREAD_CPUTIME_ID : some_clock();
    int flags = (int)ONE_OF(0, TIMER_ABSTIME);
    int error = clock_nanosleep(clock, flags, flags ? some_deadline(clock, &time) : some_span(&time), &left);
    note(roughly(left));
    return -error;
}

/* The kernel runs the timers of a processor in the order of their deadlines. */
static void outwait_short_timer(void) {
    struct timespec left = {.tv_nsec = 2L * SHORT_NS};
    ends_soon();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    while (nanosleep(&left, &left)) continue;
}

long arm(clockid_t clock, long (*set)(int flags, const struct itimerspec *setting, struct itimerspec *old)) {
    enum { OFF, SOON, LATE, PAST, LONG_PAST, INVALID } when = ONE_OF(OFF, SOON, SOON, LATE, PAST, LONG_PAST, INVALID);
    struct itimerspec setting = {.it_interval.tv_sec = ONE_OF(0, LONG_SECONDS)}, old = {0};
    if (when == LONG_PAST && clock != CLOCK_REALTIME) when = PAST; /* the others may not have run for so long */
    if (when == PAST || when == LONG_PAST) clock_gettime(clock, &setting.it_value);
    if (when == LONG_PAST) setting.it_value.tv_sec -= 5 * LONG_SECONDS / 2;
    if (when == LATE) setting.it_value.tv_sec = LONG_SECONDS / 2;
    if (when == SOON || when == INVALID) setting.it_value.tv_nsec = when == SOON ? SHORT_NS : -1;
    long result = set(when == PAST || when == LONG_PAST ? TIMER_ABSTIME : 0, &setting, &old);
    note(roughly(old.it_value));
    note(roughly(old.it_interval));
    if (!result && when != OFF && when != LATE) outwait_short_timer();
    return result;
}

static long set_alarm(void) {
    return roughly((struct timespec){.tv_sec = alarm((unsigned)ONE_OF(0, LONG_SECONDS / 2, LONG_SECONDS))});
}

static long set_interval_timer(void) {
    int which = (int)ONE_OF(ITIMER_REAL, ITIMER_REAL, ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF, 3);
    struct itimerval setting = {{ONE_OF(0, LONG_SECONDS), 0}, {ONE_OF(0, 0, LONG_SECONDS, -1), 0}}, old = {0};
    if (which == ITIMER_REAL) setting.it_value.tv_usec = ONE_OF(0, SHORT_NS / 1000, 1000000);
    long result = or_errno(setitimer(which, &setting, &old));
    note(roughly((struct timespec){.tv_sec = old.it_value.tv_sec}));
    note(old.it_interval.tv_sec);
    if (!result && setting.it_value.tv_usec) outwait_short_timer();
    return result;
}

static int some_timer(void) { return (int)ONE_OF(0, 0, 1); }

static long create_timer(void) {
    int at = some_timer(), worker = SOME_WORKER;
    int how = (int)ONE_OF(SIGEV_SIGNAL, SIGEV_SIGNAL, SIGEV_THREAD_ID, SIGEV_NONE, 9);
    struct sigevent event = {.sigev_notify = how == SIGEV_SIGNAL && !alone ? SIGEV_THREAD_ID : how,
                             .sigev_signo = ONE_OF(0, 0, 0, 0, 0, 1) ? (int)ONE_OF(0, 65) : TIMER_SIGNAL,
                             .sigev_value.sival_int = at};
    event._sigev_un._tid = tid_of(worker);
    timer_t id;
    if (timers[at].exists) return SKIPPED;
    timers[at].clock = some_clock();
    if (timer_create(timers[at].clock, &event, &id)) return -errno;
    if (how == SIGEV_NONE) return or_errno(timer_delete(id)); /* Linux shows time left on one that has been stopped */
    timers[at].id = id;
    timers[at].exists = true;
    return 0;
}

static long set_some_timer(int flags, const struct itimerspec *setting, struct itimerspec *old) {
    if (timers[some_timer()].has_signalled) return SKIPPED;
    timers[some_timer()].has_signalled = flags || setting->it_value.tv_nsec > 0;
    return or_errno(timer_settime(timers[some_timer()].id, flags, setting, old));
}

static long set_timer(void) {
    return timers[some_timer()].exists ? arm(timers[some_timer()].clock, set_some_timer) : create_timer();
}

static long get_timer(void) {
    struct itimerspec setting = {0};
    if (!timers[some_timer()].exists) return SKIPPED;
    timer_gettime(timers[some_timer()].id, &setting);
    note(roughly(setting.it_value));
    note(roughly(setting.it_interval));
    return or_errno(timer_getoverrun(timers[some_timer()].id));
}

static long delete_timer(void) {
    if (timers[some_timer()].has_signalled) return SKIPPED;
    return atomic_exchange(&timers[some_timer()].exists, false) ? or_errno(timer_delete(timers[some_timer()].id))
                                                                : SKIPPED;
}

static long get_usage(void) {
    struct rusage usage;
    return or_errno(getrusage((int)ONE_OF(RUSAGE_SELF, RUSAGE_THREAD, RUSAGE_CHILDREN, 5), &usage));
}

const struct family timer_calls = {NULL, (const struct call[]){CALL(read_clock, 3),
                                                               CALL(sleep_for, 1),
                                                               CALL(sleep_on_clock, 2),
                                                               CALL(set_alarm, 1),
                                                               CALL(set_interval_timer, 3),
                                                               CALL(set_timer, 10),
                                                               CALL(get_timer, 3),
                                                               CALL(delete_timer, 1),
                                                               CALL(get_usage, 1),
                                                               COMPANY_CALL(interrupt, 2),
                                                               {0}}};
