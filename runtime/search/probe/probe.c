/* probe.c: the chooser that runs the supervisor's experiments; see protocol/probe.h.
 *
 * Invariant: it learns no scheduling point and keeps nothing from one request to the next, so a reply depends on its
 * request and the overrides alone.
 */
#include "base/arena.h"
#include "base/source_paths.h"
#include "sched/orders/overrides.h"
#include "sched/world.h"
#include "search/probe/conditions.h"
#include "search/replay/route.h"
#include "search/search.h"

enum { DEEPEST_SYSTEM_CALL = 24 };

struct prober {
    struct rf_probe_exchange *exchange;
    struct rf_file_names *files;
    void (*await)(void);
    void (*show)(const struct rf_schedule *schedule);
    bool has_request;

    struct rf_chooser replay;
    struct rf_sampler sampler;
    uint64_t steps, followed;
    struct rf_plan *plan;
    struct rf_keeper keeper;
};

static bool is_answered(const struct rf_probe_exchange *exchange) {
    const struct rf_probe_reply *reply = &exchange->reply;
    return reply->runs >= exchange->request.runs || (exchange->request.ends_at_failure && reply->failed) ||
           (exchange->request.ends_at_pass && reply->failed < reply->runs);
}

static const struct rf_plan *begin(void *state) {
    struct prober *prober = state;
    const struct rf_probe_request *request = &prober->exchange->request;
    if (!prober->has_request || is_answered(prober->exchange)) {
        prober->await();
        prober->has_request = true;
        prober->sampler.rng = rf_mix(request->seed);
    }
    uint64_t length = rf_steps_in_turns(&request->schedule);
    prober->steps = 0;
    prober->followed = request->wanders ? rf_below(&prober->sampler, length + 1) : request->followed;
    rf_sampler_begin(&prober->sampler, &(struct rf_plan){0}, length + 1);
    rf_keeper_begin(&prober->keeper, &prober->sampler, prober->exchange->conditions, request->condition_count);
    rf_replay_load(prober->replay.state, &request->schedule);
    prober->plan = (struct rf_plan *)prober->replay.begin(prober->replay.state);
    prober->plan->max_steps = request->max_steps;
    if (request->takes_any) prober->plan->only_race = 0;
    return prober->plan;
}

static bool is_following(const struct prober *prober) { return prober->steps < prober->followed; }

static size_t pick_thread(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    struct prober *prober = state;
    if (is_following(prober)) return prober->replay.pick_thread(prober->replay.state, ready, n, running);
    prober->plan->following = false;
    return rf_keeper_pick(&prober->keeper, &prober->sampler, ready, n);
}

static struct rf_position position_of(struct prober *prober, const struct rf_thread *thread) {
    uint32_t sites[DEEPEST_SYSTEM_CALL];
    uint32_t count =
        rf_sites_of_stack(rf_is_here(thread) ? &thread->calls : NULL, thread->actor.op.site, sites, RF_COUNT(sites));
    for (uint32_t i = 0; i < count; i++)
        if (!rf_is_system_path(rf_site_place(sites[i]).file)) return rf_position_of(prober->files, sites[i]);
    return (struct rf_position){0};
}

static struct rf_probed_event *record(struct prober *prober, const struct rf_actor *actor) {
    struct rf_probe_exchange *exchange = prober->exchange;
    struct rf_probed_event *event = &exchange->events[exchange->event_count];
    exchange->event_count += exchange->event_count < RF_MAX_PROBED_EVENTS;
    const struct rf_op *op = &actor->op;
    *event = (struct rf_probed_event){.key = rf_keeper_key(&prober->keeper, actor),
                                      .thread = actor->name,
                                      .object = op->object,
                                      .address = op->address,
                                      .size = op->size,
                                      .position = position_of(prober, (const struct rf_thread *)actor),
                                      .thread_number = actor->id,
                                      .kind = op->kind,
                                      .writes = op->writes,
                                      .is_global = op->global};
    return event;
}

static bool is_recording(const struct prober *prober) {
    return prober->exchange->request.recorded_from && prober->steps + 1 >= prober->exchange->request.recorded_from;
}

static uint32_t answer(void *state, const struct rf_question *question) {
    struct prober *prober = state;
    if (question->kind == RF_ASK_SCENARIO) return prober->replay.answer(prober->replay.state, question);
    /* A step is counted once it is done, and may lead to a question after that. */
    bool is_late = !((const struct rf_thread *)question->actor)->step.event.is_step;
    uint32_t answer = prober->steps < prober->followed + is_late && prober->followed
                          ? prober->replay.answer(prober->replay.state, question)
                      : prober->exchange->request.wanders ? rf_sampler_answer(&prober->sampler, question)
                                                          : rf_keeper_answer(&prober->keeper, question);
    if (!answer || !is_recording(prober)) return answer;
    const struct rf_offer *offer = question->offers ? &question->offers[answer] : &(struct rf_offer){0};
    struct rf_probed_event *event = record(prober, question->actor);
    event->step = (uint32_t)prober->steps + !is_late;
    event->answer = (struct rf_condition){event->key, 0, question->kind, answer, offer->event, offer->value};
    return answer;
}

static void observe(void *state, const struct rf_event *event) {
    struct prober *prober = state;
    prober->replay.observe(prober->replay.state, event);
    if (!event->is_step) return;
    if (is_recording(prober)) {
        struct rf_probed_event *recorded = record(prober, event->actor);
        recorded->step = (uint32_t)prober->steps + 1;
        recorded->operation = rf_operations_done();
        recorded->missed = ((const struct rf_thread *)event->actor)->step.missed;
        recorded->flags = event->flags;
    }
    prober->steps++;
    rf_keeper_step(&prober->keeper, event->actor);
}

static void pause(void *state, const struct rf_pause *pause) {
    const struct prober *prober = state;
    prober->replay.pause(prober->replay.state, pause);
}

static void record_what_is_left(struct prober *prober) {
    for (uint32_t id = 0; id < rf_actor_count(); id++)
        if (!rf_actor_has_ended(rf_actor_at(id)) && rf_thread_at(id) != rf_running()) record(prober, rf_actor_at(id));
}

static void end(void *state, const struct rf_outcome *outcome) {
    struct prober *prober = state;
    const struct rf_probe_request *request = &prober->exchange->request;
    struct rf_probe_reply *reply = &prober->exchange->reply;
    bool failed = outcome->ending == RF_ENDED_IN_FINDING &&
                  (request->takes_any || outcome->schedule->verdict.signature == request->schedule.verdict.signature);
    bool passed = outcome->ending == RF_ENDED_NORMALLY, kept = rf_keeper_has_kept(&prober->keeper, false);
    if (request->recorded_from) record_what_is_left(prober);
    if (failed && request->shows) prober->show(outcome->schedule);
    reply->runs++;
    reply->failed += failed;
    reply->unended += outcome->ending == RF_ENDED_ABANDONED;
    reply->kept += kept;
    reply->kept_and_failed += kept && failed;
    reply->kept_and_passed += passed && rf_keeper_has_kept(&prober->keeper, true);
    reply->met += rf_keeper_has_met(&prober->keeper);
}

static const struct rf_chooser hooks = {
    .begin = begin, .pick_thread = pick_thread, .answer = answer, .observe = observe, .end = end, .pause = pause};

struct rf_chooser rf_probe_create(struct rf_probe_exchange *exchange, struct rf_file_names *files, void (*await)(void),
                                  void (*show)(const struct rf_schedule *schedule)) {
    struct prober *prober = rf_keep(sizeof *prober);
    prober->exchange = exchange;
    prober->files = files;
    prober->await = await;
    prober->show = show;
    prober->replay = rf_replay_with_room(&(struct rf_schedule){
        .thread_count = RF_PROBE_THREADS, .turn_count = RF_PROBE_TURNS, .answer_count = RF_PROBE_ANSWERS});
    return rf_chooser_with(hooks, prober);
}
