/* directed.c: tries to make a suspect real, as in section IV-A of Jiang, Bai, Lu and Hu, "Context-Sensitive and
 * Directional Concurrency Fuzzing for Data-Race Detection".
 *
 * Invariant: a thread that reaches one of the suspect's steps, in its calling context if it has one, waits there for as
 * long as another can run. This only brings threads together; the scheduler notices a meeting or a deadlock, as in any
 * execution. Now and then an execution runs lockset analysis, to find suspects that happens-before hides.
 */
#include "base/arena.h"
#include "program/sites.h"
#include "search/strategy.h"
#include "search/suspects.h"

enum { FIRST_LOCKSET = 24, LOCKSET_SPACING = 4 };

struct directed {
    struct rf_suspect suspect;
    uint64_t next_lockset;
};

static void *create(struct rf_search *search, size_t bytes) {
    search->suspects = rf_suspects_create(bytes);
    struct directed *directed = rf_keep(sizeof *directed);
    directed->next_lockset = FIRST_LOCKSET;
    return directed;
}

static bool begin(void *self, struct rf_search *search) {
    struct directed *directed = self;
    struct rf_suspect *suspect = &directed->suspect;
    if (search->settings->races != RF_RACES_OFF && !search->plan.only_race && !search->is_deep &&
        search->executions >= directed->next_lockset) {
        directed->next_lockset = search->executions * LOCKSET_SPACING;
        suspect->key_count = 0;
        search->plan.lockset = true;
        return true;
    }
    if (!rf_suspects_take(search->suspects, suspect)) return false;
    if (rf_one_in(&search->sampler, 2)) rf_plan_to_hold(&search->plan, search->usual_steps);
    for (uint32_t i = 0; !suspect->is_cycle && i < suspect->key_count; i++)
        rf_search_lend_point(search, suspect->keys[i]);
    return true;
}

static bool is_at(const struct rf_suspect *suspect, const struct rf_actor *actor) {
    if (suspect->is_cycle && !actor->held_count) return false;
    uint64_t key = suspect->is_cycle ? actor->op.place : rf_site(actor->op.site)->id;
    for (uint32_t i = 0; i < suspect->key_count; i++)
        if (suspect->keys[i] == key &&
            (suspect->is_cycle || !suspect->contexts[i] || suspect->contexts[i] == actor->context))
            return true;
    return false;
}

static enum rf_bias bias(void *context, const struct rf_actor *actor) {
    return is_at(context, actor) ? RF_HELD : RF_NEUTRAL;
}

/* A held thread whose access conflicts with another's at the other site, or n. */
static size_t find_meeting(const struct rf_suspect *suspect, struct rf_actor *const *ready, size_t n, size_t arrived) {
    if (suspect->is_cycle || arrived == n || !is_at(suspect, ready[arrived])) return n;
    uint64_t other_site = suspect->keys[rf_site(ready[arrived]->op.site)->id == suspect->keys[0]];
    for (size_t i = 0; i < n; i++)
        if (i != arrived && rf_site(ready[i]->op.site)->id == other_site &&
            rf_ops_conflict(&ready[i]->op, &ready[arrived]->op))
            return i;
    return n;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct rf_suspect *suspect = &((struct directed *)self)->suspect;
    size_t arrived = rf_index_of(ready, n, running), met = find_meeting(suspect, ready, n, arrived);
    if (met < n) return rf_one_in(&search->sampler, 2) ? met : arrived;
    /* Lasting priorities let one thread go through many turns of a loop while the other stays where it is. */
    return suspect->tries % 2 ? rf_pick_pos(&search->sampler, ready, n, bias, suspect)
                              : rf_pick_highest(&search->sampler, ready, n, bias, suspect);
}

const struct rf_strategy rf_directed_strategy = {.create = create, .begin = begin, .pick = pick};
