/* instructions.c: what rdtsc, rdrand and their kin read: the same as clock_gettime, getrandom and getcpu do. */
#include "arch/instructions.h"
#include "hooks/wrap.h"
#include "rf/rf.h"
#include "sched/execution.h"

/* Programs take the counter's low bits as noise, so how far a thread's is ahead is a choice. It is less than a reading
 * takes, and the counter never goes back. */
static uint64_t skew_of(struct rf_thread *self) {
    enum { SKEWS = 32 };
    if (!rf_tick_skew && rf_want_point(rf_site(rf_call_site(self))->id)) rf_tick_skew = 1 + __rf_choose(SKEWS);
    rf_approximate("the low bits of the time-stamp counter");
    return rf_tick_skew ? rf_tick_skew - 1 : 0;
}

/* A tick is a nanosecond. */
static uint64_t read_ticks(struct rf_thread *self) {
    uint64_t skew = skew_of(self);
    struct timespec time;
    rf_read_clock(self, CLOCK_MONOTONIC, &time);
    rf_time.tick_reads++;
    return rf_nanoseconds(&time) + skew;
}

static bool read_value(enum rf_reading what, uint64_t *value) {
    struct rf_thread *self = rf_self();
    if (!self) return false;
    unsigned processor = 0;
    switch (what) {
    case RF_READ_TICKS: *value = read_ticks(self); break;
    case RF_READ_RANDOM: CALL(SYS_getrandom, value, sizeof *value); break;
    case RF_READ_PROCESSOR: CALL(SYS_getcpu, &processor); *value = processor;
    }
    return true;
}

void rf_instruction_hooks_init(void) { rf_emulate_instructions(read_value); }
