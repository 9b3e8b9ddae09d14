/* coast.h: the stretches of a long execution in which no chooser is asked.
 *
 * Threads run in long bursts, in turn, and loads read the newest store. Races, heap faults and hangs are checked as
 * anywhere. The chooser is told of places where something new begins, and may take over there.
 *
 * Invariant: a stretch is a function of its seed, its `hurry` and the execution before it, whether or not it is traced
 * and whatever the chooser is told. Schedules store no more than those, so the policy never changes.
 */
#ifndef RF_SCHED_LONG_COAST_H
#define RF_SCHED_LONG_COAST_H

#include "sched/crowd.h"
#include "sched/progress/spin.h"

enum { RF_PLACES_SEEN = 1 << 15 };

struct rf_coast {
    bool on;
    bool untraced;
    bool careful;        /* nothing has changed for long, so spin.c is watching */
    bool quick;          /* on, untraced and not careful: see quick.h */
    uint16_t age;        /* of the execution, coarsely; never 0 */
    uint32_t most_ready; /* with more threads ready, the chooser is due a pause */
    uint64_t attend_at;  /* the step at which more must be done than counting it */
    uint16_t *seen;      /* by thread and place: the age at which it was last there, or 0 */
    uint64_t steps;      /* of the stretches so far, but for the latest few */
    uint64_t untraced_operations;
};
extern struct rf_coast rf_coasting;

static inline uint16_t *rf_last_seen(uint64_t place, uint64_t name) {
    return &rf_coasting.seen[(place ^ name) % RF_PLACES_SEEN];
}

/* If both hold, the running thread, if it is ready, simply takes its next step. */
static inline bool rf_burst_has_room(void) {
    return rf_world.steps < rf_coasting.attend_at && rf_ready_count() <= rf_coasting.most_ready;
}
static inline bool rf_was_lately_at(const struct rf_thread *self, uint64_t place) {
    return *rf_last_seen(place, self->actor.name) == rf_coasting.age;
}

static inline struct rf_thread *rf_charge_step(struct rf_thread *thread) {
    thread->run.last_step = ++rf_world.steps;
    thread->actor.steps++;
    return thread;
}

/* In place of rf_choose_thread. */
struct rf_thread *rf_coast_attend(void);
static inline struct rf_thread *rf_coast_next(struct rf_thread *self) {
    bool stays = rf_is_ready(self) && self->actor.op.kind != RF_OP_YIELD && rf_burst_has_room() &&
                 rf_was_lately_at(self, self->actor.op.place);
    return RF_LIKELY(stays) ? rf_charge_step(self) : rf_coast_attend();
}

/* In place of all that rf_done tells others. */
static inline void rf_coast_past(struct rf_thread *self) {
    if (RF_UNLIKELY(rf_coasting.careful))
        rf_note_recent_read(self);
    else
        rf_note_any_change(self);
    if (rf_coasting.untraced) return;
    self->step.event.flags |= RF_STEP_COASTED;
    RF_OBSERVE(operation, self);
}

void rf_pause_at_new_process(void); /* before the next yield */

uint32_t rf_coast_answer(const struct rf_question *question);

/* For rf_coast and rf_take_over. The second fills in the stretch's length, and does nothing outside one. */
void rf_begin_stretch(struct rf_stretch *stretch);
void rf_end_stretch(void);

/* The steps that do not count towards --max-steps: seven in eight of those that coast. */
static inline uint64_t rf_steps_excused(void) { return rf_coasting.steps - rf_coasting.steps / 8; }

/* About the nanoseconds that the execution has cost. The first is the same in every process. */
uint64_t rf_exact_work(void);
uint64_t rf_work(void);

#endif
