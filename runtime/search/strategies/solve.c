/* solve.c: works out an order of racing updates that gives a variable the value that a comparison asks for.
 *
 * It takes one comparison at a time, for a few executions. The first of them only watch. In the others a thread that
 * has read the variable, and not yet written it, carries the recipe's value: whatever others write meanwhile is lost.
 * So they run freely until one is about to begin an update that the recipe wants next, and that one carries on.
 *
 * Invariant: while a recipe is followed, its value is either in memory or what the carrier is about to write.
 */
#include "search/strategy.h"
#include "search/timelines.h"
#include "search/values/variable.h"

enum { WATCHES = 2, TRIES = 8 }; /* executions for one comparison: those that only watch, and all */
enum { RECIPES_A_TRY = 2, MOST_SKIPS = 4 };
enum { WAIT = 2048, AFTERMATH = 256 }; /* in steps: for the next update, and once the recipe has ended */

struct solve {
    struct rf_comparison *comparison; /* or null */
    uint32_t tries;                   /* that it has had this time */
    struct rf_variable variable;
    struct rf_recipe recipe;

    /* Of this execution: */
    enum { IDLE, WATCHING, SEEKING, FOLLOWING } phase;
    uint32_t skips, recipes; /* writes to let pass before seeking; searches that it may yet make */
    uint32_t wanted;         /* see rf_next_rules */
    uint64_t makers;         /* see rf_makers_of */
    const struct rf_actor *carrier;
    bool has_successor;
    uint32_t turn, idle; /* the steps that a thread gets to come to a wanted update, and those that it has had */
};

static void *create(struct rf_search *search, size_t bytes) {
    if (!search->timelines) search->timelines = rf_timelines_create(bytes /= 2);
    struct solve *solve = rf_keep(sizeof *solve);
    rf_recipe_init(&solve->recipe, bytes);
    return solve;
}

/* A comparison has its turn again when the campaign is twice as long. So has one that has been solved, since a timeline
 * may be too short to hold the way there. */
static struct rf_comparison *next_comparison(struct rf_search *search) {
    struct rf_comparisons *comparisons = &search->timelines->comparisons;
    struct rf_comparison *next = NULL;
    for (struct rf_comparison *at = comparisons->list; at < comparisons->list + comparisons->count; at++)
        if (at->varies && (at->best != RF_SIDES_EQUAL || at->tried_at) && (!next || at->tried_at < next->tried_at))
            next = at;
    if (!next || 2 * next->tried_at > search->executions) return NULL;
    next->tried_at = search->executions;
    return next;
}

/* A value costs a fraction of a step, so the searches for recipes take a fraction of the campaign. */
static bool can_pay(const struct solve *solve, const struct rf_search *search) {
    return solve->recipe.effort <= search->executions * (search->is_window ? WAIT : search->usual_steps);
}

/* The window ends after so many more steps. Until then, threads may be held. */
static void go_on_for(struct rf_search *search, uint64_t steps) {
    if (search->is_window && search->plan.horizon) search->plan.horizon = search->steps + steps;
    search->plan.fair_after = RF_MAX(search->plan.fair_after, search->steps + steps);
}

static bool begin(void *self, struct rf_search *search) {
    struct solve *solve = self;
    solve->phase = IDLE;
    if (!can_pay(solve, search)) return !search->portfolio;
    if (!solve->comparison || solve->tries >= (solve->variable.update_count ? TRIES : WATCHES)) {
        solve->comparison = next_comparison(search);
        if (!solve->comparison) return !search->portfolio;
        solve->variable = (struct rf_variable){.comparison = solve->comparison};
        solve->tries = 0;
    }
    rf_variable_begin(&solve->variable);
    solve->phase = solve->tries++ < WATCHES ? WATCHING : SEEKING;
    solve->skips = (uint32_t)rf_below(&search->sampler, MOST_SKIPS);
    solve->recipes = RECIPES_A_TRY;
    solve->carrier = NULL;
    solve->turn = 16U << rf_below(&search->sampler, 4);
    solve->idle = 0;
    search->sampler.stale_odds = search->plan.patience = 0;
    search->wanted_steps = WAIT;
    return true;
}

/* The update that the thread is about to finish, as a bit, if all that it has read for it is one value. */
static uint32_t update_due(const struct solve *solve, const struct rf_actor *actor) {
    struct rf_reading reading = rf_reading_of(&solve->variable, actor);
    bool is_due = rf_touches(&solve->variable, &actor->op) && actor->op.writes && reading.has_begun && !reading.is_torn;
    return is_due ? rf_update_of(&solve->variable, &actor->op) : 0;
}

static void hand_to(struct solve *solve, struct rf_search *search, const struct rf_actor *carrier) {
    solve->carrier = carrier;
    solve->wanted = rf_next_rules(&solve->recipe);
    solve->makers = solve->wanted ? rf_makers_of(&solve->variable, solve->wanted) : UINT64_MAX;
    solve->idle = 0;
    for (uint32_t id = 0; id < RF_MIN(rf_actor_count(), (uint32_t)RF_WATCHED_THREADS); id++)
        if (!(solve->makers >> id & 1)) rf_demote(rf_actor_at(id), search->steps);
    go_on_for(search, WAIT);
}

static void seek_recipe(struct solve *solve, struct rf_search *search, const struct rf_actor *actor) {
    struct rf_recipe *recipe = &solve->recipe;
    uint32_t update = update_due(solve, actor);
    if (!update) return;
    rf_guess_rules(&solve->variable, recipe);
    if (!(update & recipe->usable)) return;
    uint64_t value = rf_apply(&recipe->rules[__builtin_ctz(update)], rf_reading_of(&solve->variable, actor).value);
    solve->recipes--;
    solve->phase = rf_find_recipe(recipe, value, solve->variable.targets[0]) ? FOLLOWING : WATCHING;
    if (solve->phase == FOLLOWING) hand_to(solve, search, actor);
}

static void seek_carrier(struct solve *solve, struct rf_search *search, const struct rf_actor *actor) {
    uint32_t update = update_due(solve, actor) & solve->wanted;
    if (!update || rf_reading_of(&solve->variable, actor).value != solve->recipe.value) return;
    rf_take_rule(&solve->recipe, (uint32_t)__builtin_ctz(update));
    hand_to(solve, search, actor);
}

/* Whether the thread is about to read the variable for a wanted update or, when none is left, for the comparison. */
static bool is_successor(const struct solve *solve, const struct rf_actor *actor) {
    if (!rf_touches(&solve->variable, &actor->op) || actor->op.writes) return false;
    if (!solve->wanted) return actor->op.site == solve->variable.operand.site;
    bool is_asked = !solve->carrier || solve->makers >> actor->id % RF_WATCHED_THREADS & 1;
    return is_asked && rf_update_of(&solve->variable, &actor->op) & solve->wanted &&
           !rf_reading_of(&solve->variable, actor).has_begun;
}

static enum rf_bias bias(void *context, const struct rf_actor *actor) {
    const struct solve *solve = context;
    if (actor == solve->carrier) return solve->has_successor ? RF_URGED : RF_HELD;
    if (solve->carrier) return RF_NEUTRAL;
    if (rf_touches(&solve->variable, &actor->op) && actor->op.writes) return RF_HELD;
    struct rf_reading reading = rf_reading_of(&solve->variable, actor);
    bool is_under_way = reading.has_begun && !reading.is_torn && reading.value == solve->recipe.value;
    return is_under_way || is_successor(solve, actor) ? RF_URGED : RF_NEUTRAL;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct solve *solve = self;
    if (solve->phase == IDLE) return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
    if (solve->phase == SEEKING && !solve->skips) seek_recipe(solve, search, running);
    if (solve->phase != FOLLOWING) return rf_pick_highest(&search->sampler, ready, n, NULL, NULL);
    solve->has_successor = false;
    if (!solve->carrier) seek_carrier(solve, search, running);
    for (size_t i = 0; i < n; i++) solve->has_successor |= is_successor(solve, ready[i]);
    return rf_pick_highest(&search->sampler, ready, n, bias, solve);
}

static void check_write(struct solve *solve, struct rf_search *search, const struct rf_event *event) {
    if (solve->carrier && event->actor != solve->carrier) return;
    solve->carrier = NULL;
    bool is_as_planned = (event->written & solve->variable.operand.mask) == solve->recipe.value;
    if (!is_as_planned) solve->phase = solve->wanted && solve->recipes ? SEEKING : WATCHING;
    if (!solve->wanted || solve->phase == WATCHING) go_on_for(search, AFTERMATH);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    struct solve *solve = self;
    if (solve->phase == IDLE || !event->is_step) return;
    bool writes = event->op->writes && rf_touches(&solve->variable, event->op);
    /* A thread that is the only one ready has written without being picked. */
    if (writes && solve->phase == FOLLOWING && !solve->carrier) seek_carrier(solve, search, event->actor);
    rf_variable_observe(&solve->variable, event);
    if (writes && solve->phase == FOLLOWING) check_write(solve, search, event);
    solve->skips -= writes && solve->skips;
    if (++solve->idle < solve->turn && !rf_gave_way(event)) return;
    rf_demote(event->actor, search->steps);
    solve->idle = 0;
}

const struct rf_strategy rf_solve_strategy = {.create = create, .begin = begin, .pick = pick, .observe = observe};
