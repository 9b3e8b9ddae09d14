/* time.h: the virtual clock.
 *
 * Invariant: timers fire in deadline order, and the clock passes over threads that could run by no more than
 * --max-delay in a whole execution, so a long guard timeout never expires by accident.
 */
#ifndef RF_SCHED_TIME_H
#define RF_SCHED_TIME_H

#include "base/util.h"

#include <time.h>

/* As deadlines. */
#define RF_NEVER UINT64_MAX
#define RF_TRY 0
enum { RF_MICROSECOND = 1000, RF_MILLISECOND = 1000000, RF_SECOND = 1000000000 };

struct rf_thread;

struct rf_timer {
    uint64_t deadline;
    void (*fire)(struct rf_timer *timer); /* unless it has a sleeper */
    struct rf_thread *sleeper;            /* the thread whose wait it ends, if that is what it is for */
    struct rf_space *space;               /* in which it was first set, and fires */
    struct rf_timer *earlier, *later;
    bool armed;
    /* It was set for --max-delay or more, and not for a mere sleep. Time passes over no thread to reach it, except in a
     * replay. */
    bool is_guard;
};

struct rf_time {
    uint64_t now;            /* nanoseconds since the program began */
    uint64_t skipped;        /* while some thread could have run */
    uint64_t hurried;        /* in stretches; see long/coast.c */
    uint64_t idle;           /* while none could */
    uint64_t visible_before; /* no load may miss a store made before this time */
    uint64_t reads;          /* of a clock, by the program */
    uint64_t tick_reads;     /* those of the time-stamp counter, which programs seldom wait by */
    struct rf_timer *first, *last;
    struct rf_clock_phase {
        uint64_t ahead; /* of where it usually starts */
        bool is_fixed;  /* the program has seen it */
    } wall, monotonic;
    bool was_read_alone; /* by the program's own code, before its phase could be a choice */
};
extern struct rf_time rf_time;

void rf_timer_set(struct rf_timer *timer, uint64_t deadline);
void rf_timer_cancel(struct rf_timer *timer);
void rf_fire_timers(void);

static inline void rf_advance_to(uint64_t time) {
    rf_time.now = RF_MAX(rf_time.now, time);
    if (rf_time.first && rf_time.first->deadline <= rf_time.now) rf_fire_timers();
}

static inline void rf_idle_until(uint64_t time) {
    rf_time.idle += time - RF_MIN(time, rf_time.now);
    rf_advance_to(time);
}

/* What a clock shows now; false for one that is not modelled. Reading takes time, so that busy waits end. */
bool rf_read_clock(struct rf_thread *self, clockid_t clock, struct timespec *time);

/* What the scheduled processes have really used, which differs from run to run. */
uint64_t rf_processor_time(void);

uint64_t rf_clock_start(clockid_t clock); /* what it showed when the program began */

/* What CLOCK_REALTIME shows, in nanoseconds, at no cost in time. */
uint64_t rf_wall_time(void);

bool rf_is_valid_time(const struct timespec *time);
bool rf_is_valid_timeout(const struct timespec *time); /* for the kernel, which takes no negative one */
uint64_t rf_nanoseconds(const struct timespec *time);  /* saturates */
struct timespec rf_timespec(uint64_t nanoseconds);
uint64_t rf_deadline_at(clockid_t clock, const struct timespec *time);
uint64_t rf_deadline_in(uint64_t nanoseconds);

#endif
