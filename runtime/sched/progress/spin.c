/* spin.c: see spin.h. */
#include "sched/progress/spin.h"
#include "sched/objects/lanes.h"
#include "sched/progress/hangs.h"
#include "sched/scheduler.h"

enum { FIRST_PROBE = 64, STEPS_A_THREAD = 32, STATES = 16, LARGEST_STACK = 256 << 10, ROUNDS = 2 };

struct rf_probe {
    uint64_t round; /* in which the thread last took a step */
    uint64_t states[STATES];
    uint32_t count;
    bool looping, spoiled;
};

RF_WORLD struct rf_spin rf_spin;

static RF_WORLD struct {
    uint64_t round, round_began_at, round_ends_at, next_at;
    uint32_t rounds_proved;
} probing = {.next_at = FIRST_PROBE};

static struct rf_probe *probe_of(struct rf_thread *self) {
    if (!self->spin.probe) self->spin.probe = rf_alloc(sizeof *self->spin.probe);
    if (self->spin.probe->round != probing.round) {
        *self->spin.probe = (struct rf_probe){.round = probing.round};
        rf_next_epoch(&self->view); /* so that its next plain write is noticed */
        rf_refresh(self);
    }
    return self->spin.probe;
}

void rf_spoil_probe(struct rf_thread *self) { probe_of(self)->spoiled = true; }

void rf_probe_state(struct rf_thread *self) {
    struct rf_probe *probe = probe_of(self);
    uintptr_t stack = rf_captured.stack;
    rf_captured.stack = 0;
    if (!stack || probe->looping || stack < self->carrier.stack_low || self->carrier.stack_high - stack > LARGEST_STACK)
        return;
    uint64_t state = rf_combine(self->actor.op.event, stack);
    for (size_t i = 0; i < RF_COUNT(rf_captured.saved); i++) state = rf_combine(state, rf_captured.saved[i]);
    for (; stack < self->carrier.stack_high; stack += sizeof stack)
        state = rf_combine(state, *(const uintptr_t *)stack);
    for (uint32_t i = 0; i < RF_MIN(probe->count, STATES); i++) probe->looping |= probe->states[i] == state;
    probe->states[probe->count++ % STATES] = state;
}

bool rf_is_looping(const struct rf_thread *thread) {
    return thread->spin.probe && thread->spin.probe->round == probing.round && thread->spin.probe->looping &&
           !thread->spin.probe->spoiled;
}

static bool all_loop(void) {
    RF_EACH_LIVE_THREAD (thread) {
        /* One that was passed over all round may just now be waiting for a lock that a spinner holds. */
        bool active = rf_is_ready(thread) || rf_blocked_at(thread) >= probing.round_began_at;
        if (active && !rf_is_looping(thread)) return false;
    }
    return true;
}

static void start_round(void) {
    probing.round++;
    probing.round_began_at = rf_world.steps;
    probing.round_ends_at = rf_spin.idle + (uint64_t)STEPS_A_THREAD * (rf_ready_count() + 1);
    rf_capturing = true;
    rf_captured.stack = 0;
}

/* Decisions fall at the ends of rounds, not at the moment of proof, which dead bytes on a stack could shift. */
static RF_NOINLINE void end_round(void) {
    bool proved = all_loop();
    if (proved && ++probing.rounds_proved < ROUNDS) {
        start_round();
        return;
    }
    rf_capturing = false;
    probing.rounds_proved = 0;
    probing.next_at = 2 * rf_spin.idle;
    const struct rf_timer *timer = rf_time.first;
    while (timer && timer->sleeper && rf_is_looping(timer->sleeper)) timer = timer->later;
    if (rf_host.await_outside(timer ? timer->deadline : RF_NEVER)) {
        if (proved) probing.next_at = rf_spin.idle + 1;
    } else if (proved) {
        if (timer)
            rf_advance_to(timer->deadline);
        else if (!rf_note_stuck_calls())
            rf_report_hang(RF_PROVED_SPINNING);
    } else {
        rf_watch_spinning_calls();
    }
}

static void count_idle_step(void) {
    if (!rf_spin.idle++) {
        rf_capturing = false;
        probing.rounds_proved = 0;
        probing.next_at = FIRST_PROBE;
    }
    if (rf_capturing && rf_spin.idle >= probing.round_ends_at)
        end_round();
    else if (!rf_capturing && rf_spin.idle >= probing.next_at)
        start_round();
}

static uint32_t key_of(const struct rf_op *op) { return (uint32_t)(op->event >> 32) + (uint32_t)op->address; }

static uint32_t find(const struct rf_recent_reads *seen, uint32_t key) {
    uint32_t at = 0, count = RF_MIN(seen->count, RF_RECENT_READS);
    while (at < count && seen->keys[at] != key) at++;
    return at < count ? at : RF_NONE;
}

uint32_t rf_repeats_of(const struct rf_thread *self) {
    uint32_t at = find(&self->spin.recent_reads, key_of(&self->actor.op));
    return at == RF_NONE ? 0 : self->spin.recent_reads.repeats[at];
}

void rf_note_recent_read(struct rf_thread *self) {
    const struct rf_event *event = &self->step.event;
    rf_note_any_change(self);
    if (!event->is_step) return;
    /* An operation that reads no value is new if the thread has had an effect since it last did it. */
    uint64_t value = event->flags & RF_STEP_READS ? event->read : self->spin.effects;
    uint32_t key = key_of(event->op), folded = (uint32_t)(value * RF_GOLDEN >> 32);
    struct rf_recent_reads *seen = &self->spin.recent_reads;
    uint32_t at = find(seen, key);
    if (at != RF_NONE && seen->values[at] == folded && !(event->flags & RF_STEP_SPURIOUS)) {
        self->actor.spins = ++seen->repeats[at];
        self->spin.writes_seen = rf_spin.writes;
        rf_spin.most_spins = RF_MAX(rf_spin.most_spins, self->actor.spins);
        count_idle_step();
        return;
    }
    if (at == RF_NONE) at = seen->count++ % RF_RECENT_READS;
    seen->keys[at] = key;
    seen->values[at] = folded;
    seen->repeats[at] = self->actor.spins = 0;
    rf_spin.writes += event->op->writes;
    rf_spin.progress++;
    rf_spin.idle = 0;
    rf_capturing = false;
}
