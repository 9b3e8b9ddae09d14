/* clocks.c: see clocks.h. */
#include "os/process/clocks.h"
#include "os/process/family.h"
#include "os/process/tasks.h"
#include "sched/execution.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>

static const uint8_t best_use[] = {
    [CLOCK_REALTIME] = RF_CLOCK_TIMES_DESCRIPTOR,
    [CLOCK_MONOTONIC] = RF_CLOCK_TIMES_DESCRIPTOR,
    [CLOCK_PROCESS_CPUTIME_ID] = RF_CLOCK_TIMES,
    [CLOCK_THREAD_CPUTIME_ID] = RF_CLOCK_TIMES,
    [CLOCK_MONOTONIC_RAW] = RF_CLOCK_IS_READ,
    [CLOCK_REALTIME_COARSE] = RF_CLOCK_IS_READ,
    [CLOCK_MONOTONIC_COARSE] = RF_CLOCK_IS_READ,
    [CLOCK_BOOTTIME] = RF_CLOCK_TIMES_DESCRIPTOR,
    [CLOCK_REALTIME_ALARM] = RF_CLOCK_TIMES_DESCRIPTOR,
    [CLOCK_BOOTTIME_ALARM] = RF_CLOCK_TIMES_DESCRIPTOR,
    [CLOCK_TAI] = RF_CLOCK_TIMES,
};

/* A negative id is the complement of a process or thread id, above three bits that say which, and what is counted. */
enum { OF_THREAD = 4, OF_DEVICE = 3 };
static int owner_of(clockid_t id) { return ~(id >> 3); }

static bool is_foreign(clockid_t id) {
    if (id >= 0 || id & OF_THREAD) return false;
    return (id & 3) == OF_DEVICE || (owner_of(id) && !rf_member_with_pid(owner_of(id)));
}

int rf_find_clock(struct rf_thread *self, clockid_t id, enum rf_clock_use use, struct rf_named_clock *clock) {
    bool of_thread = id < 0 ? id & OF_THREAD : id == CLOCK_THREAD_CPUTIME_ID;
    *clock = (struct rf_named_clock){id, id < 0 || of_thread || id == CLOCK_PROCESS_CPUTIME_ID, NULL};
    if (of_thread && !(clock->thread = id < 0 && owner_of(id) ? rf_task_with_tid(self, owner_of(id)) : self))
        return EINVAL;
    if (is_foreign(id))
        rf_refuse("the program waits by the clock of another process or a device, which rf cannot follow");
    unsigned best = id < 0 ? RF_CLOCK_TIMES : (size_t)id < RF_COUNT(best_use) ? best_use[id] : 0;
    return !best ? EINVAL : use > best ? EOPNOTSUPP : 0;
}

/* A thread's time is that of its steps, and of its own looks at a clock of processor time. */
uint64_t rf_clock_value(struct rf_named_clock clock) {
    enum { STEP = 100 };
    if (!clock.counts_work) return rf_clock_start(clock.id) + rf_time.now;
    uint64_t worked = rf_time.now - rf_time.idle - rf_time.skipped;
    if (!clock.thread || !rf_is_threaded()) return worked;
    struct rf_task *task = rf_task_of(clock.thread);
    return RF_MIN(worked, task->time_apart_from_steps + (uint64_t)STEP * rf_steps_of(clock.thread));
}

int rf_show_clock(struct rf_thread *self, clockid_t id, struct timespec *time) {
    struct rf_named_clock clock;
    if (is_foreign(id)) {
        rf_involve_outside();
        return (int)-rf_pass(&(struct rf_system_call){self, SYS_clock_gettime, {id, (long)time}, NULL});
    }
    int error = rf_find_clock(self, id, RF_CLOCK_IS_READ, &clock);
    if (error) return error;
    uint64_t before = rf_time.now, others_steps = rf_steps_taken() - rf_steps_of(self);
    rf_read_clock(self, clock.counts_work ? CLOCK_MONOTONIC : id, time);
    if (!clock.counts_work) return 0;
    if (rf_is_threaded() && rf_steps_taken() - rf_steps_of(self) == others_steps)
        rf_task_of(self)->time_apart_from_steps += rf_time.now - before;
    *time = rf_timespec(rf_clock_value(clock));
    return 0;
}

long rf_sys_clock_gettime(struct rf_system_call *call) {
    return -rf_show_clock(call->self, (clockid_t)call->a[0], (struct timespec *)call->a[1]);
}

/* Of gettimeofday, and of time. */
long rf_sys_time_of_day(struct rf_system_call *call) {
    struct timespec now = {0};
    rf_show_clock(call->self, CLOCK_REALTIME, &now);
    if (call->number == RF_SYS_time) return call->a[0] ? *(time_t *)call->a[0] = now.tv_sec : now.tv_sec;
    if (call->a[0]) *(struct timeval *)call->a[0] = (struct timeval){now.tv_sec, now.tv_nsec / RF_MICROSECOND};
    if (call->a[1]) *(struct timezone *)call->a[1] = (struct timezone){0};
    return 0;
}

long rf_sys_clock_getres(struct rf_system_call *call) {
    clockid_t id = (clockid_t)call->a[0];
    struct rf_named_clock clock;
    if (id < 0 && !(id & OF_THREAD) && !is_foreign(id)) call->a[0] = CLOCK_PROCESS_CPUTIME_ID;
    if (id >= 0 || !(id & OF_THREAD)) return rf_pass(call);
    call->a[0] = CLOCK_THREAD_CPUTIME_ID;
    return rf_find_clock(call->self, id, RF_CLOCK_IS_READ, &clock) ? -EINVAL : rf_pass(call);
}

static uint64_t read_nanoseconds(struct rf_thread *self, clockid_t id) {
    struct timespec time = {0};
    rf_show_clock(self, id, &time);
    return rf_nanoseconds(&time);
}

/* All processor time counts as the user's. What is no time stays the kernel's own figure. */
long rf_sys_getrusage(struct rf_system_call *call) {
    long error = rf_pass(call);
    int who = (int)call->a[0];
    if (error || who == RUSAGE_CHILDREN) return error;
    uint64_t used =
        read_nanoseconds(call->self, who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID);
    struct rusage *usage = (struct rusage *)call->a[1];
    usage->ru_utime = (struct timeval){(time_t)(used / RF_SECOND), (long)(used % RF_SECOND / RF_MICROSECOND)};
    usage->ru_stime = (struct timeval){0};
    return 0;
}

long rf_sys_times(struct rf_system_call *call) {
    enum { TICK = RF_SECOND / 100 };
    struct tms *times = (struct tms *)call->a[0];
    if (rf_pass(call) == -EFAULT) return -EFAULT;
    if (times) {
        times->tms_utime = (clock_t)(read_nanoseconds(call->self, CLOCK_PROCESS_CPUTIME_ID) / TICK);
        times->tms_stime = 0;
    }
    return (long)(read_nanoseconds(call->self, CLOCK_MONOTONIC) / TICK);
}
