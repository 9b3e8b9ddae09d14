/* branches.c: see branches.h. */
#include "search/long/branches.h"

#include "search/replay/route.h"

enum {
    MOST_THREADS = 1 << 10, /* what a window has beyond these is improvised */
    MOST_TURNS = 1 << 15,
    MOST_ANSWERS = 1 << 13,
    MOST_POINTS = 1 << 13,
    ENDINGS = 1 << 16,
    TRIES_OF_FAILURE = 3,
};

/* The window to repeat. */
struct rf_encore {
    struct rf_follower follower; /* first, for its hooks */
    struct rf_search *search;
    void (*pause)(void *search, const struct rf_pause *pause);
    uint8_t *tries; /* null if there is none; else its ending's */
    bool has_failed, coasts;
    uint64_t steps;
    struct rf_stretch stretch;
    uint64_t points[MOST_POINTS];
    uint8_t tries_by_ending[ENDINGS];
};

/* In the branch. */

static RF_WORKER struct rf_branch *own;

static void pass_on(const struct rf_corpus_entry *entry) {
    if (entry->point) rf_search_add_point(own->search, entry->point);
}

static const struct rf_plan *begin(void *search) {
    struct rf_windows *windows = ((struct rf_search *)search)->owner;
    bool is_over =
        windows->spent >= own->budget || rf_windows_are_spent(windows) || (own->encore && own->encore->has_failed);
    return is_over ? NULL : rf_windows_begin(windows);
}

static void pause(void *search, const struct rf_pause *pause) {
    rf_windows_pause(((struct rf_search *)search)->owner, pause);
}

static void keep_window(struct rf_encore *encore, const struct rf_schedule *schedule) {
    uint32_t index = own->origin.stretch_count;
    struct rf_schedule window = rf_window_of(schedule, index);
    encore->coasts = index < schedule->stretch_count;
    if (encore->coasts) encore->stretch = rf_endless(schedule->stretches[index]);
    encore->steps = rf_steps_in_turns(&window);
    window.verdict = (struct rf_verdict){0};
    window.thread_count = RF_MIN(window.thread_count, (uint32_t)MOST_THREADS);
    window.turn_count = RF_MIN(window.turn_count, (uint32_t)MOST_TURNS);
    window.answer_count = RF_MIN(window.answer_count, (uint32_t)MOST_ANSWERS);
    window.point_count = RF_MIN(window.point_count, (uint32_t)MOST_POINTS);
    for (uint32_t i = 0; i < window.point_count; i++) encore->points[i] = window.points[i];
    window.points = encore->points;
    rf_follower_load(&encore->follower, &window);
}

static void consider_repeating(struct rf_encore *encore, const struct rf_outcome *outcome) {
    uint64_t ending = rf_combine(rf_combine(own->origin.process, outcome->reply), outcome->schedule->verdict.signature);
    uint8_t *tries = &encore->tries_by_ending[rf_combine(ending, outcome->complained) % ENDINGS];
    bool has_failed = outcome->ending == RF_ENDED_IN_FINDING || outcome->has_bad_status ||
                      (outcome->ending == RF_ENDED_ABANDONED && !outcome->cut && !outcome->dropped);
    bool is_news = outcome->reply || outcome->complained;
    if (has_failed ? *tries >= TRIES_OF_FAILURE : *tries || !is_news || (encore->tries && !outcome->complained)) return;
    encore->tries = tries;
    encore->has_failed = has_failed;
    keep_window(encore, outcome->schedule);
}

static void end(void *search, const struct rf_outcome *outcome) {
    struct rf_windows *windows = ((struct rf_search *)search)->owner;
    if (outcome->is_apart && !windows->search->plan.lockset) consider_repeating(own->encore, outcome);
    rf_windows_end(windows, outcome);
    own->spent = windows->spent;
    own->reach = windows->reach;
    own->classes = windows->search->classes.count;
}

static struct rf_chooser create(void *argument) {
    const struct rf_search *main = (own = argument)->search;
    struct rf_settings settings = *main->settings;
    settings.seed = rf_random(&own->search->sampler.rng);
    struct rf_search *search =
        rf_branch_search(&settings, (struct rf_search_link){.publish = pass_on}, main->points, main->point_count);
    struct rf_windows *windows = search->owner = rf_keep(sizeof *windows);
    *windows = (struct rf_windows){search, own->extent, .origin = own->origin};
    return rf_search_chooser(search, begin, pause, end);
}

/* In the pass. */

static void publish_points(const struct rf_search *search, uint32_t from) {
    for (; from < search->point_count; from++)
        search->link->publish(&(struct rf_corpus_entry){.point = search->points[from]});
}

enum rf_branching rf_search_branch(struct rf_branch *branch, const struct rf_pause *pause, uint64_t budget) {
    *branch = (struct rf_branch){branch->search, branch->extent, *pause, budget, .encore = branch->encore};
    if (pause->process && !branch->encore) {
        branch->encore = rf_keep(sizeof *branch->encore);
        rf_follower_init(&branch->encore->follower, MOST_THREADS, MOST_TURNS, MOST_ANSWERS);
    }
    if (branch->encore) {
        branch->encore->tries = NULL;
        branch->encore->has_failed = false;
    }
    uint32_t known_points = branch->search->point_count;
    enum rf_branching branching = rf_branch(create, branch);
    if (branching == RF_BRANCHED) publish_points(branch->search, known_points);
    return branching;
}

static void pause_in_encore(void *state, const struct rf_pause *pause) {
    const struct rf_encore *encore = state;
    encore->pause(encore->search, pause);
}

static void learn_in_encore(void *state, uint64_t point) {
    struct rf_search *search = ((struct rf_encore *)state)->search;
    if (rf_search_add_point(search, point)) publish_points(search, search->point_count - 1);
}

bool rf_repeat_window(struct rf_branch *branch, void (*pause)(void *search, const struct rf_pause *pause),
                      struct rf_stretch *stretch) {
    static const struct rf_chooser hooks = {.pick_thread = rf_follower_pick,
                                            .answer = rf_follower_answer,
                                            .observe = rf_follower_observe,
                                            .learn = learn_in_encore,
                                            .pause = pause_in_encore};
    struct rf_encore *encore = branch->encore;
    if (!encore || !encore->tries) return false;
    ++*encore->tries;
    encore->search = branch->search;
    encore->pause = pause;
    if (encore->coasts) *stretch = encore->stretch;
    rf_follower_begin(&encore->follower);
    encore->follower.plan.horizon = encore->steps + 1;
    rf_take_over(rf_chooser_with(hooks, encore), &encore->follower.plan);
    return true;
}
