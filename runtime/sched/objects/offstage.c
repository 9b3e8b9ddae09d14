/* offstage.c: see offstage.h. */
#include "sched/objects/offstage.h"

#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/long/coast.h"

enum { PATIENCE = 3 };

static RF_WORLD struct offstage {
    struct rf_plan plan;
    uint64_t random_state;

    /* As it was on stage: */
    struct rf_space *space;
    const struct rf_chooser *chooser;
    const struct rf_observer *observer;
    const struct rf_plan *shown_plan;
    uint64_t steps, accesses, toil;
} *offstage;

/* The one that has waited longest. */
static size_t pick_thread(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    (void)state, (void)running;
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        if (!ready[i]->by_timer &&
            rf_thread_at(ready[i]->id)->run.last_step < rf_thread_at(ready[best]->id)->run.last_step)
            best = i;
    return best;
}

/* An object that calls rf_choose must show that its results depend on that. */
static uint32_t answer(void *state, const struct rf_question *question) {
    (void)state;
    return question->kind == RF_ASK_DATA ? (uint32_t)rf_random_below(&offstage->random_state, question->count) : 0;
}

bool rf_is_offstage(void) { return offstage; }

void rf_go_offstage(void) {
    static const struct rf_chooser chooser = {.pick_thread = pick_thread, .answer = answer};
    if (offstage) return;
    rf_end_stretch();
    const struct rf_plan *plan = rf_world.plan;
    offstage = rf_alloc(sizeof *offstage);
    *offstage = (struct offstage){{PATIENCE, .only_race = plan->only_race, .only_witnessed = plan->only_witnessed},
                                  .space = rf_here(),
                                  .chooser = rf_process.chooser,
                                  .observer = rf_process.observer,
                                  .shown_plan = plan,
                                  .steps = rf_world.steps,
                                  .accesses = rf_world.accesses,
                                  .toil = rf_world.toil};
    rf_choices_set_aside();
    rf_process.chooser = &chooser;
    rf_process.observer = NULL;
    rf_world.plan = &offstage->plan;
    rf_world.sequential = true;
    if (!rf_is_giving_up()) rf_world.max_steps = RF_MAX(rf_world.max_steps, rf_settings()->max_steps);
    rf_injections.suspended++;
}

void rf_show_offstage(void) {
    if (offstage && offstage->space == rf_here()) rf_process.observer = offstage->observer;
}

/* One that is given up keeps its length, which is the reason. */
void rf_end_offstage(void) {
    if (!offstage) return;
    rf_show_offstage();
    if (offstage->space == rf_here()) rf_process.chooser = offstage->chooser;
    rf_choices_take_back();
    rf_world.plan = offstage->shown_plan;
    if (rf_world.steps < rf_world.max_steps || rf_is_giving_up()) rf_world.steps = offstage->steps;
    rf_world.accesses = offstage->accesses;
    rf_world.toil = offstage->toil;
    offstage = NULL;
}
