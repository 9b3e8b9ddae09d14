/* spin.h: telling a thread that waits in a loop from one that works.
 *
 * Invariant: a livelock is claimed only when proved. Every thread that can run must come back to the same registers
 * and stack, twice over, while nothing else in the program changes. A loop that counts its tries never does.
 */
#ifndef RF_SCHED_PROGRESS_SPIN_H
#define RF_SCHED_PROGRESS_SPIN_H

#include "arch/machine.h"
#include "sched/exact/exact.h"

struct rf_spin {
    uint64_t idle;     /* steps since anything changed, or any thread saw something new */
    uint64_t progress; /* how often that has happened */
    uint64_t writes;   /* changes that a spinner could notice */
    uint32_t most_spins;
};
extern struct rf_spin rf_spin;

/* Past this many idle steps, loads read the newest store and nothing fails spuriously. */
enum { RF_SETTLED = 48 };

/* The thread changed something that others can see. */
static inline void rf_note_effect(struct rf_thread *self) {
    self->spin.effects++;
    rf_spin.writes++;
    rf_spin.progress++;
    rf_spin.idle = 0;
}

/* ... by a write to memory. */
static inline void rf_note_write(struct rf_thread *self) {
    rf_note_effect(self);
    self->spin.logged_effects++;
    self->actor.has_written = true;
}

static inline void rf_note_any_change(struct rf_thread *self) {
    const struct rf_event *event = &self->step.event;
    if (event->flags & RF_STEP_WRITES && (event->written != event->overwritten || event->op->size > 8))
        rf_note_write(self);
}

/* Compares the thread's finished operation with its earlier ones. */
void rf_note_recent_read(struct rf_thread *self);

/* How often the thread's pending read has already returned this value, less one. */
uint32_t rf_repeats_of(const struct rf_thread *self);

/* Whether the pending wait or weak compare-and-swap may end spuriously. Of those that do so one after another in a
 * thread, no two are the same operation, so that retry loops end. */
static inline bool rf_may_be_spurious(const struct rf_thread *self) {
    for (uint32_t i = 0; i < self->spin.spurious_count; i++)
        if (self->spin.spurious_at[i] == (uint32_t)self->actor.op.event) return false;
    return self->spin.spurious_count < RF_MOST_SPURIOUS;
}

/* Notes whether it did, and returns that. */
static inline bool rf_note_spurious(struct rf_thread *self, bool spurious) {
    if (spurious) self->spin.spurious_at[self->spin.spurious_count] = (uint32_t)self->actor.op.event;
    self->spin.spurious_count = spurious ? self->spin.spurious_count + 1 : 0;
    return spurious;
}

/* Before a step, while rf_capturing is set. */
void rf_probe_state(struct rf_thread *self);

/* The thread depends on state that a probe cannot see, such as the clock. */
void rf_spoil_probe(struct rf_thread *self);
static inline void rf_hidden_state_used(struct rf_thread *self) {
    self->spin.hidden_uses++;
    if (rf_is_exact()) rf_note_identity(self);
    if (RF_UNLIKELY(rf_capturing)) rf_spoil_probe(self);
}

/* Whether nothing new has happened for so long that stale reads and spurious events stop. */
static inline bool rf_has_settled(void) { return rf_spin.idle >= RF_SETTLED && !rf_is_exact(); }

bool rf_is_looping(const struct rf_thread *thread);

/* About what a step takes on real hardware; longer as an idle loop goes on, so that it cannot hold time back. */
static inline uint64_t rf_step_duration(void) { return 100 + rf_spin.idle / 1024; }

#endif
