/* time.c: see time.h. */
#include "sched/time.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

/* Every execution begins a day after boot. */
#define MONOTONIC_START (86400ULL * RF_SECOND)

/* Later deadlines, a century away, stand for "never". */
#define HORIZON (100ULL * 365 * 86400 * RF_SECOND)

RF_WORLD struct rf_time rf_time = {.now = 1}; /* no deadline is RF_TRY by accident */

void rf_timer_cancel(struct rf_timer *timer) {
    if (!timer->armed) return;
    *(timer->earlier ? &timer->earlier->later : &rf_time.first) = timer->later;
    *(timer->later ? &timer->later->earlier : &rf_time.last) = timer->earlier;
    timer->armed = false;
}

/* Some time passes between reading the clock for a deadline and beginning to wait. */
static bool is_guard(const struct rf_timer *timer, uint64_t deadline) {
    uint64_t max_delay = rf_settings()->max_delay;
    if (timer->sleeper && timer->sleeper->actor.op.kind == RF_OP_SLEEP) return false;
    return deadline > rf_time.now && deadline - rf_time.now >= max_delay - max_delay / 128;
}

void rf_timer_set(struct rf_timer *timer, uint64_t deadline) {
    rf_timer_cancel(timer);
    if (deadline != timer->deadline) timer->is_guard = is_guard(timer, deadline); /* or it is the same wait again */
    timer->deadline = deadline;
    if (!timer->space) timer->space = rf_here();
    if (deadline == RF_NEVER) return;
    timer->earlier = rf_time.last;
    while (timer->earlier && timer->earlier->deadline > deadline) timer->earlier = timer->earlier->earlier;
    struct rf_timer **link = timer->earlier ? &timer->earlier->later : &rf_time.first;
    timer->later = *link;
    *link = timer;
    *(timer->later ? &timer->later->earlier : &rf_time.last) = timer;
    timer->armed = true;
}

static void fire(void *timer) { ((struct rf_timer *)timer)->fire(timer); }

void rf_fire_timers(void) {
    for (struct rf_timer *timer; (timer = rf_time.first) && timer->deadline <= rf_time.now;) {
        rf_timer_cancel(timer);
        if (timer->sleeper)
            rf_recheck_thread(timer->sleeper);
        else
            rf_visit(timer->space, fire, timer, 0);
    }
}

static uint64_t realtime_start(void) { return rf_settings()->date * RF_SECOND; }

uint64_t rf_clock_start(clockid_t clock) {
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI: return realtime_start() + rf_time.wall.ahead;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM: return MONOTONIC_START + rf_time.monotonic.ahead;
    default: return 0; /* processor time, which is the os layer's */
    }
}

/* Until the program first looks, nothing says where in its second a clock stands. */
static void fix_phase(struct rf_thread *self, uint64_t start) {
    static const uint64_t margins[] = {0, 1, RF_MICROSECOND};
    struct rf_clock_phase *phase = start >= realtime_start() ? &rf_time.wall : &rf_time.monotonic;
    if (!start || phase->is_fixed) return;
    phase->is_fixed = true;
    rf_time.was_read_alone |= !rf_world.threaded && rf_own_call_site(self);
    uint32_t answer = rf_world.threaded && rf_want_point(RF_CLOCK_PHASE_POINT)
                          ? rf_ask_among(self, RF_ASK_PHASE, RF_COUNT(margins))
                          : 0;
    if (!answer) return;
    phase->ahead = RF_SECOND - (rf_time.now + margins[answer]) % RF_SECOND;
    rf_note_chance(self, RF_BEFORE_NEW_SECOND);
}

/* A thread that does nothing but read the clock finds it running ever faster, and lets others run now and then. */
bool rf_read_clock(struct rf_thread *self, clockid_t clock, struct timespec *time) {
    enum { READ_COST = 50, SPEED_UP = 4, READS_A_STEP = 64 };
    if (clock > CLOCK_TAI) return false;
    rf_time.reads++;
    self->spin.clock_reads = self->spin.effects == self->spin.effects_at_clock_read ? self->spin.clock_reads + 1 : 1;
    self->spin.effects_at_clock_read = self->spin.effects;
    if (self->spin.clock_reads % READS_A_STEP == 0) rf_yield(self, rf_call_site(self));
    rf_use(self, rf_resource(RF_CLOCK, 0), RF_CHANGES);
    rf_hidden_state_used(self);
    rf_advance_to(rf_time.now + READ_COST + (uint64_t)SPEED_UP * self->spin.clock_reads);
    fix_phase(self, rf_clock_start(clock));
    *time = rf_timespec(rf_clock_start(clock) + rf_time.now);
    return true;
}

uint64_t rf_processor_time(void) {
    struct timespec time = {0};
    rf_syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &time);
    rf_here()->processor_time = rf_nanoseconds(&time);
    uint64_t sum = rf_family.root->processor_time_of_ended;
    for (const struct rf_space *space = rf_family.root; space; space = space->next) sum += space->processor_time;
    return sum;
}

uint64_t rf_wall_time(void) {
    rf_time.wall.is_fixed = true;
    return realtime_start() + rf_time.wall.ahead + rf_time.now;
}

bool rf_is_valid_time(const struct timespec *time) { return time->tv_nsec >= 0 && time->tv_nsec < RF_SECOND; }
bool rf_is_valid_timeout(const struct timespec *time) { return time->tv_sec >= 0 && rf_is_valid_time(time); }

uint64_t rf_nanoseconds(const struct timespec *time) {
    if (time->tv_sec < 0) return 0;
    if ((uint64_t)time->tv_sec >= RF_NEVER / RF_SECOND) return RF_NEVER;
    return (uint64_t)time->tv_sec * RF_SECOND + (uint64_t)time->tv_nsec;
}

struct timespec rf_timespec(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / RF_SECOND), (long)(nanoseconds % RF_SECOND)};
}

uint64_t rf_deadline_at(clockid_t clock, const struct timespec *time) {
    uint64_t shown = rf_nanoseconds(time), now = rf_clock_start(clock) + rf_time.now;
    return rf_deadline_in(shown > now ? shown - now : 0);
}

uint64_t rf_deadline_in(uint64_t nanoseconds) {
    return nanoseconds >= HORIZON || rf_time.now >= 4 * HORIZON ? RF_NEVER : rf_time.now + nanoseconds;
}
