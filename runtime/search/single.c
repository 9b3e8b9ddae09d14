/* single.c: see single.h. */
#include "search/single.h"

#include "base/arena.h"
#include "search/scenarios.h"
#include "search/steer.h"

/* Stands in for the length of earlier executions, which a trial may not know. */
enum { ASSUMED_STEPS = 2000 };

struct state {
    struct rf_single single;
    struct rf_steering steering;
    struct rf_sampler sampler;
    struct rf_plan plan;
};

static const struct rf_plan *begin(void *opaque) {
    struct state *state = opaque;
    const struct rf_trial *trial = &state->single.trial;
    state->sampler.rng = rf_mix(trial->seed);
    state->plan =
        (struct rf_plan){.points = trial->points, .point_count = trial->point_count, .loop_limit = RF_LAST_LOOP_LIMIT};
    rf_sampler_begin(&state->sampler, &state->plan, ASSUMED_STEPS);
    rf_scenarios_forget(state->sampler.scenarios, &(uint64_t){state->plan.seed});
    state->steering.abstract = trial->abstract;
    rf_steer_begin(&state->steering);
    rf_catalog_begin(&state->single.catalog);
    state->single.learned_count = 0;
    return &state->plan;
}

static size_t pick_thread(void *opaque, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    (void)running;
    struct state *state = opaque;
    return rf_steer_pick(&state->steering, &state->sampler, ready, n);
}

static uint32_t answer(void *opaque, const struct rf_question *question) {
    struct state *state = opaque;
    return rf_steer_answer(&state->steering, &state->sampler, question);
}

static void observe(void *opaque, const struct rf_event *event) {
    struct state *state = opaque;
    struct rf_single *single = &state->single;
    rf_steer_observe(&state->steering, event);
    rf_catalog_observe(&single->catalog, event);
    if (!single->counter_count || !event->is_step || !event->op->reads) return;
    uint8_t *counter = &single->counters[rf_pair_hash(event->source, event->op->event) % single->counter_count];
    *counter += *counter < UINT8_MAX;
}

static void learn(void *opaque, uint64_t site_id) {
    struct rf_single *single = opaque;
    if (single->learned_count < RF_TRIAL_POINTS) single->learned[single->learned_count++] = site_id;
}

static void end(void *opaque, const struct rf_outcome *outcome) {
    struct rf_single *single = opaque;
    if (outcome->ending == RF_ENDED_IN_FINDING)
        rf_catalog_describe(&single->catalog, false, &outcome->schedule->abstract);
}

static const struct rf_chooser hooks = {
    .begin = begin, .pick_thread = pick_thread, .answer = answer, .observe = observe, .learn = learn, .end = end};

struct rf_single *rf_single_create(size_t bytes) {
    struct state *state = rf_keep(sizeof *state);
    state->single.chooser = rf_chooser_with(hooks, state);
    state->sampler.scenarios = rf_keep(sizeof *state->sampler.scenarios);
    rf_catalog_init(&state->single.catalog, bytes);
    return &state->single;
}
