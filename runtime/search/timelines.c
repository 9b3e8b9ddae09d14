/* timelines.c: see timelines.h. */
#include "search/timelines.h"

#include "search/strategy.h"

#include <string.h>

enum { LONGEST = 1 << 14, FEWEST_SLOTS = 16, TOURNAMENT = 8, AFTER_FOCUS = 256, STEPS_A_TRY = 512 };

/* The first executions are kept whatever they show, and all that they show is new. */
enum { ALL_NEW = 16, ALL_KEPT = 32 };

struct rf_timelines *rf_timelines_create(size_t bytes) {
    struct rf_timelines *timelines = rf_keep(sizeof *timelines);
    rf_comparisons_init(&timelines->comparisons, bytes / 16);
    size_t room = bytes / 16 * 15 / sizeof *timelines->moments;
    timelines->capacity =
        (uint32_t)RF_MAX(RF_MIN(room / (FEWEST_SLOTS + 1), (size_t)LONGEST), (size_t)RF_FIRST_COMPARISON_LOOK);
    timelines->slots = (uint32_t)RF_MIN(RF_MAX(room / timelines->capacity, (size_t)2) - 1, (size_t)RF_MOST_TIMELINES);
    timelines->moments = rf_keep((size_t)(timelines->slots + 1) * timelines->capacity * sizeof *timelines->moments);
    return timelines;
}

static void look(struct rf_timelines *timelines) {
    rf_comparisons_look(&timelines->comparisons, timelines->length, timelines->look_at == RF_FIRST_COMPARISON_LOOK);
}

bool rf_timelines_look(struct rf_timelines *timelines) {
    if (timelines->is_full) return false;
    look(timelines);
    timelines->is_full = timelines->length == timelines->capacity;
    timelines->look_at = RF_MIN(2 * timelines->length, timelines->capacity);
    return !timelines->is_full;
}

void rf_timelines_note_progress(struct rf_timelines *timelines, enum rf_progress progress, uint64_t *rng) {
    if (progress < timelines->progress || !timelines->length || timelines->length == timelines->capacity) return;
    if (progress > timelines->progress) timelines->focus_count = 0;
    timelines->progress = progress;
    if (!rf_random_below(rng, ++timelines->focus_count)) timelines->focus = timelines->length - 1;
}

static void store(struct rf_timelines *timelines, struct rf_timeline *timeline, const struct rf_plan *plan) {
    timeline->moments = timelines->moments + (timeline - timelines->kept + 1) * timelines->capacity;
    memcpy(timeline->moments, timelines->moments, timelines->length * sizeof *timelines->moments);
    timeline->length = timelines->length;
    timeline->threads = RF_MIN(rf_actor_count(), (uint32_t)RF_TIMELINE_THREADS);
    timeline->seed = plan->seed;
    timeline->patience = plan->patience;
}

static uint64_t wear_of(const struct rf_timeline *timeline) {
    return (((uint64_t)timeline->tries + 1) << 16) / timeline->energy;
}

/* A comparison has one timeline, which does not come back once it is dropped. */
static struct rf_timeline *find_slot(struct rf_timelines *timelines, const struct rf_comparison *comparison) {
    struct rf_timeline *most_worn = NULL;
    uint64_t most = 0;
    for (struct rf_timeline *timeline = timelines->kept; timeline < timelines->kept + timelines->count; timeline++) {
        if (comparison && timeline->comparison == comparison) return timeline;
        uint64_t wear = wear_of(timeline) / (timeline->comparison ? 4 : 1);
        if (wear >= most) most = wear, most_worn = timeline;
    }
    return timelines->count < timelines->slots ? &timelines->kept[timelines->count++] : most_worn;
}

/* The longer that progress took to come, the more it is worth building on. */
static uint32_t energy_of(const struct rf_search *search, enum rf_progress progress) {
    static const uint16_t least[] = {[RF_NEW_POINT] = 2, [RF_NEW_PAIR] = 4, [RF_NEW_CODE] = 32, [RF_CAME_NEARER] = 128};
    enum { MOST_BONUS = 1024 };
    return least[progress] + RF_MIN(search->executions / 16, (uint64_t)MOST_BONUS);
}

static void watch_comparison(struct rf_timelines *timelines) {
    uint64_t nearness = rf_nearness_of(timelines->guide->comparison);
    if (nearness != timelines->nearness) timelines->nearer_after = timelines->last_step;
    timelines->nearness = nearness;
}

/* An execution that came as near as its guide takes that one's place, since the way up may begin elsewhere on a
 * plateau. At the top only a shorter way is better. */
static void step_sideways(struct rf_search *search) {
    struct rf_timelines *timelines = search->timelines;
    struct rf_timeline *guide = timelines->guide;
    if (timelines->nearness < guide->comparison->best || timelines->nearer_after == RF_NO_MOMENT) return;
    if (timelines->nearness == RF_SIDES_EQUAL && timelines->nearer_after >= guide->focus) return;
    store(timelines, guide, &search->plan);
    guide->focus = timelines->nearer_after;
}

bool rf_timelines_end(struct rf_search *search) {
    struct rf_timelines *timelines = search->timelines;
    const struct rf_comparison *watched = timelines->guide ? timelines->guide->comparison : NULL;
    if (!timelines->length) return false;
    if (watched) {
        watch_comparison(timelines);
        step_sideways(search);
    }
    if (search->news.edges) rf_comparisons_list(&timelines->comparisons);
    if (!timelines->is_full) look(timelines);
    struct rf_comparison *comparison = rf_comparisons_update(&timelines->comparisons, &search->sampler.rng);
    enum rf_progress progress = search->news.edges ? RF_NEW_CODE : timelines->progress;
    uint32_t focus = timelines->focus;
    if (search->executions < ALL_KEPT) progress = RF_MAX(progress, RF_NEW_PAIR);
    if (search->executions < ALL_NEW) progress = search->learned ? RF_NEW_POINT : RF_NEW_PAIR, focus = RF_NO_MOMENT;
    if (comparison) {
        if (comparison->varies) progress = RF_CAME_NEARER;
        struct rf_timeline *timeline = find_slot(timelines, comparison);
        *timeline = (struct rf_timeline){.comparison = comparison,
                                         .reach = comparison->seen_by,
                                         .focus = comparison == watched ? timelines->nearer_after : RF_NO_MOMENT,
                                         .energy = energy_of(search, RF_MAX(progress, RF_NEW_PAIR))};
        store(timelines, timeline, &search->plan);
    }
    if (progress && (!comparison || focus != RF_NO_MOMENT)) {
        struct rf_timeline *timeline = find_slot(timelines, NULL);
        *timeline = (struct rf_timeline){.focus = focus, .energy = energy_of(search, RF_MIN(progress, RF_NEW_CODE))};
        store(timelines, timeline, &search->plan);
    }
    return progress == RF_CAME_NEARER;
}

uint32_t rf_reach_of(const struct rf_search *search, const struct rf_timeline *timeline) {
    if (timeline->focus != RF_NO_MOMENT) return timeline->focus + timeline->focus / 4 + AFTER_FOCUS;
    return timeline->reach ? timeline->reach : (uint32_t)RF_MIN(search->usual_steps, timeline->length);
}

struct rf_timeline *rf_timelines_next(struct rf_search *search) {
    struct rf_timelines *timelines = search->timelines;
    struct rf_timeline *best = timelines->favourite;
    for (uint32_t i = 0; timelines->count && i < TOURNAMENT; i++) {
        struct rf_timeline *timeline = &timelines->kept[rf_below(&search->sampler, timelines->count)];
        if (!best || wear_of(timeline) < wear_of(best)) best = timeline;
    }
    if (!best) return NULL;
    best->tries += 1 + (search->is_window ? rf_reach_of(search, best) / STEPS_A_TRY : 0);
    return timelines->favourite = best;
}

void rf_follow(struct rf_search *search, struct rf_timeline *timeline) {
    struct rf_timelines *timelines = search->timelines;
    timelines->guide = timeline;
    timelines->nearness = timeline->comparison ? rf_nearness_of(timeline->comparison) : 0;
    timelines->nearer_after = timelines->last_step = 0;
    for (uint32_t i = 0; i < timeline->threads; i++) timelines->cursors[i] = RF_NO_MOMENT;
    for (uint32_t i = timeline->length; i--;) {
        struct rf_moment *moment = &timeline->moments[i];
        if (!moment->is_step) continue;
        moment->next = timelines->cursors[moment->thread];
        timelines->cursors[moment->thread] = (uint16_t)i;
    }
    search->plan.seed = timeline->seed;
    search->plan.patience = timeline->patience;
    search->wanted_steps = rf_reach_of(search, timeline);
}

void rf_follow_event(struct rf_timelines *timelines, const struct rf_event *event) {
    if (!timelines->guide || !event->is_step) return;
    if (timelines->guide->comparison) watch_comparison(timelines);
    timelines->last_step = timelines->length < timelines->capacity ? timelines->length - 1 : RF_NO_MOMENT;
    uint32_t at = rf_moment_of(timelines, event->actor);
    if (at != RF_NO_MOMENT) timelines->cursors[event->actor->id] = timelines->guide->moments[at].next;
}

uint32_t rf_follow_answer(struct rf_search *search, const struct rf_question *question) {
    const struct rf_timelines *timelines = search->timelines;
    uint32_t at =
        timelines->guide && rf_is_part_of_step(question) ? rf_moment_of(timelines, question->actor) : RF_NO_MOMENT;
    if (at == RF_NO_MOMENT) return rf_sampler_answer(&search->sampler, question);
    const struct rf_moment *moment = &timelines->guide->moments[at];
    return moment->question == question->kind && rf_is_legal(question, moment->answer) ? moment->answer : 0;
}
