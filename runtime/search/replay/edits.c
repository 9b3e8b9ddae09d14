/* edits.c: see edits.h. An edit works on a chunk of the answers, threads or goals, and returns false, having changed
 * nothing, if it does not apply. */
#include "search/replay/edits.h"

#include <string.h>

static bool drop_answers(struct rf_follower *follower, uint32_t from, uint32_t to) {
    memmove(&follower->answers[from], &follower->answers[to],
            (follower->answer_count - to) * sizeof *follower->answers);
    follower->answer_count -= to - from;
    return true;
}

static bool remove_marked(struct rf_follower *follower) {
    uint32_t count = follower->goal_count;
    follower->goal_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (follower->goals[i].until) follower->goals[follower->goal_count++] = follower->goals[i];
    return follower->goal_count < count;
}

/* These threads then run only when no other can. */
static bool drop_threads(struct rf_follower *follower, uint32_t from, uint32_t to) {
    for (uint32_t i = 0; i < follower->goal_count; i++)
        if (follower->goals[i].thread >= from && follower->goals[i].thread < to) follower->goals[i].until = 0;
    return remove_marked(follower);
}

/* Their steps move to the threads' next turns. */
static bool drop_goals(struct rf_follower *follower, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to; i++) follower->goals[i].until = 0;
    return remove_marked(follower);
}

/* Leaves each thread one turn in the chunk: where its first was, or its last. Borrows the threads' step counts. */
static bool merge(struct rf_follower *follower, uint32_t from, uint32_t to, bool early) {
    struct rf_goal *goals = follower->goals;
    for (uint32_t i = from; i < to; i++) follower->threads[goals[i].thread].steps = RF_NONE;
    bool merged = false;
    for (uint32_t i = from; i < to; i++) {
        uint32_t *kept = &follower->threads[goals[i].thread].steps;
        merged |= *kept != RF_NONE;
        if (*kept != RF_NONE && early) {
            goals[*kept].until = goals[i].until;
            goals[i].until = 0;
        } else {
            if (*kept != RF_NONE) goals[*kept].until = 0;
            *kept = i;
        }
    }
    return merged && remove_marked(follower);
}

static bool merge_early(struct rf_follower *follower, uint32_t from, uint32_t to) {
    return merge(follower, from, to, true);
}

static bool merge_late(struct rf_follower *follower, uint32_t from, uint32_t to) {
    return merge(follower, from, to, false);
}

/* Joins a thread's next turn to this one. */
static bool pull_next(struct rf_follower *follower, uint32_t from, uint32_t to) {
    while (to < follower->goal_count && follower->goals[to].thread != follower->goals[from].thread) to++;
    if (to == follower->goal_count) return false;
    follower->goals[from].until = follower->goals[to].until;
    return drop_goals(follower, to, to + 1);
}

/* Lets the thread go on for as long as it can. */
static bool extend(struct rf_follower *follower, uint32_t from, uint32_t to) {
    (void)to;
    follower->goals[from].until = UINT32_MAX;
    return true;
}

/* Either of the two may then run on into a neighbouring turn of its own. */
static bool swap_with_next(struct rf_follower *follower, uint32_t from, uint32_t to) {
    if (to == follower->goal_count) return false;
    struct rf_goal first = follower->goals[from];
    follower->goals[from] = follower->goals[to];
    follower->goals[to] = first;
    return true;
}

static uint32_t answers(const struct rf_follower *follower) { return follower->answer_count; }
static uint32_t threads(const struct rf_follower *follower) { return follower->thread_count; }
static uint32_t goals(const struct rf_follower *follower) { return follower->goal_count; }

static const struct kind {
    bool (*apply)(struct rf_follower *follower, uint32_t from, uint32_t to);
    uint32_t (*count)(const struct rf_follower *follower);
    uint32_t largest, smallest;
} kinds[] = {
    {drop_threads, threads, UINT32_MAX, 1},
    {merge_late, goals, UINT32_MAX, 64},
    {merge_early, goals, UINT32_MAX, 64},
    {drop_answers, answers, UINT32_MAX, 1},
    {merge_late, goals, 32, 4},
    {merge_early, goals, 32, 4},
    {drop_goals, goals, UINT32_MAX, 1},
    {pull_next, goals, 1, 1},
    {extend, goals, 1, 1},
    {swap_with_next, goals, 1, 1},
};

bool rf_edits_apply_next(struct rf_edits *edits, struct rf_follower *follower) {
    for (;;) {
        if (edits->kind == RF_COUNT(kinds)) {
            if (!edits->fruitful) return false;
            *edits = (struct rf_edits){0};
        }
        const struct kind *kind = &kinds[edits->kind];
        uint32_t count = kind->count(follower);
        if (!edits->size) edits->size = RF_MAX(RF_MIN(count, kind->largest), kind->smallest);
        if (edits->at >= count) {
            edits->at = 0;
            edits->size =
                edits->size > kind->smallest ? RF_MAX((RF_MIN(edits->size, count) + 1) / 2, kind->smallest) : 0;
            edits->kind += !edits->size;
            continue;
        }
        edits->last_at = edits->at;
        edits->at += RF_MIN(edits->size, count - edits->at);
        if (kind->apply(follower, edits->last_at, edits->at)) return true;
    }
}

void rf_edits_succeeded(struct rf_edits *edits) {
    edits->fruitful = true;
    edits->at = edits->last_at;
}
