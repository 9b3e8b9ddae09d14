/* follow.c: see follow.h.
 *
 * Invariant: every goal before `head` is met, or its thread has ended.
 */
#include "search/replay/follow.h"

#include "base/arena.h"
#include "search/sampling.h"

enum { LOOKAHEAD = 32, LONGEST_STREAK = 2000, FAIR_SLACK = 20000 };
#define ENDED UINT32_MAX

void rf_follower_init(struct rf_follower *follower, uint32_t threads, uint32_t turns, uint32_t answers) {
    follower->threads = rf_keep(((size_t)threads + 1) * sizeof *follower->threads);
    follower->goals = rf_keep(((size_t)turns + 1) * sizeof *follower->goals);
    follower->answers = rf_keep(((size_t)answers + 1) * sizeof *follower->answers);
    follower->later_answer = rf_keep(((size_t)answers + 1) * sizeof *follower->later_answer);
}

void rf_follower_load(struct rf_follower *follower, const struct rf_schedule *schedule) {
    struct rf_followed_thread *threads = follower->threads;
    follower->thread_count = schedule->thread_count;
    for (uint32_t i = 0; i < schedule->thread_count; i++) {
        uint32_t parent = schedule->parents[i];
        threads[i] = (struct rf_followed_thread){
            .name = parent < i ? rf_child_name(threads[parent].name, threads[parent].children++) : RF_MAIN_NAME};
    }
    follower->goal_count = follower->answer_count = 0;
    for (uint32_t i = 0; i < schedule->turn_count; i++) {
        struct rf_turn turn = schedule->turns[i];
        if (turn.thread < schedule->thread_count)
            follower->goals[follower->goal_count++] =
                (struct rf_goal){turn.thread, threads[turn.thread].steps += turn.steps};
    }
    for (uint32_t i = 0; i < schedule->answer_count; i++)
        if (schedule->answers[i].thread < schedule->thread_count)
            follower->answers[follower->answer_count++] = schedule->answers[i];
    const struct rf_verdict *verdict = &schedule->verdict;
    bool overdue = verdict->signature == RF_OVERDUE_SIGNATURE;
    follower->plan = (struct rf_plan){.overdue_after = overdue,
                                      .overdue_is_hang = overdue,
                                      .expires_guards = true,
                                      .points = schedule->points,
                                      .point_count = schedule->point_count,
                                      .only_race = verdict->kind == RF_NO_FINDING ? 0 : verdict->signature,
                                      .only_witnessed = verdict->witnessed};
}

static void let_scheduler_help(struct rf_follower *follower) {
    follower->plan.patience = RF_USUAL_PATIENCE;
    follower->plan.fair_after = 2 * follower->steps + FAIR_SLACK;
}

const struct rf_plan *rf_follower_begin(struct rf_follower *follower) {
    for (uint32_t i = 0; i < follower->thread_count; i++) {
        follower->threads[i].steps = follower->threads[i].overlooked = 0;
        follower->threads[i].answer = RF_NONE;
    }
    for (uint32_t i = follower->answer_count; i--;) {
        struct rf_followed_thread *thread = &follower->threads[follower->answers[i].thread];
        follower->later_answer[i] = thread->answer;
        thread->answer = i;
    }
    follower->head = 0;
    follower->steps = follower->streak = follower->last_pick = 0;
    follower->plan.patience = 0;
    follower->plan.fair_after = 0;
    return &follower->plan;
}

/* Null for a thread that the schedule does not know. */
static struct rf_followed_thread *thread_of(struct rf_follower *follower, const struct rf_actor *actor) {
    uint64_t *cached = rf_scratch(actor, RF_SCRATCH_STRATEGY);
    if (!*cached) {
        uint32_t i = actor->id;
        if (i >= follower->thread_count || follower->threads[i].name != actor->name)
            for (i = 0; i < follower->thread_count && follower->threads[i].name != actor->name;) i++;
        *cached = (uint64_t)i + 1;
    }
    return *cached <= follower->thread_count ? &follower->threads[*cached - 1] : NULL;
}

static bool is_met(const struct rf_follower *follower, uint32_t goal) {
    return follower->threads[follower->goals[goal].thread].steps >= follower->goals[goal].until;
}

static size_t find(const struct rf_follower *follower, struct rf_actor *const *ready, size_t n, uint32_t goal) {
    uint64_t name = follower->threads[follower->goals[goal].thread].name;
    if (follower->last_pick < n && ready[follower->last_pick]->name == name) return follower->last_pick;
    size_t i = 0;
    while (i < n && ready[i]->name != name) i++;
    return i;
}

/* Stays with the running thread while it gets somewhere, then goes round in order of creation; timers come last. */
static size_t improvise(struct rf_follower *follower, struct rf_actor *const *ready, size_t n,
                        const struct rf_actor *running) {
    bool stay = !rf_gives_way(running) && running->spins < RF_USUAL_PATIENCE && ++follower->streak < LONGEST_STREAK;
    size_t best = 0;
    uint64_t nearest = UINT64_MAX;
    for (size_t i = 0; i < n; i++) {
        uint64_t distance = (uint64_t)ready[i]->by_timer << 32 | (uint32_t)(ready[i]->id - running->id - !stay);
        if (distance < nearest) nearest = distance, best = i;
    }
    if (ready[best] != running) follower->streak = 0;
    return best;
}

size_t rf_follower_next(struct rf_follower *follower, struct rf_actor *const *ready, size_t n) {
    uint32_t end = RF_MIN(follower->goal_count, follower->head + LOOKAHEAD);
    for (uint32_t goal = follower->head; goal < end; goal++) {
        size_t i = is_met(follower, goal) ? n : find(follower, ready, n, goal);
        if (i < n) return follower->last_pick = i;
    }
    return n;
}

size_t rf_follower_pick(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    struct rf_follower *follower = state;
    size_t next = rf_follower_next(follower, ready, n);
    if (next < n) return next;
    if (!follower->plan.fair_after && follower->head == follower->goal_count) let_scheduler_help(follower);
    return improvise(follower, ready, n, running);
}

uint32_t rf_follower_answer(void *state, const struct rf_question *question) {
    struct rf_follower *follower = state;
    struct rf_followed_thread *thread = thread_of(follower, question->actor);
    if (!thread) return 0;
    uint32_t step = question->actor->steps - thread->overlooked;
    while (thread->answer != RF_NONE && follower->answers[thread->answer].step < step)
        thread->answer = follower->later_answer[thread->answer];
    if (thread->answer == RF_NONE) return 0;
    const struct rf_answer *answer = &follower->answers[thread->answer];
    if (answer->step != step || answer->kind != question->kind) return 0;
    thread->answer = follower->later_answer[thread->answer];
    uint32_t value = RF_MIN(answer->value, question->count - 1);
    while (!rf_is_legal(question, value)) value--;
    return value;
}

void rf_follower_observe(void *state, const struct rf_event *event) {
    struct rf_follower *follower = state;
    struct rf_followed_thread *thread = thread_of(follower, event->actor);
    follower->steps += event->is_step;
    if (!thread) return;
    if (event->op->kind == RF_OP_END && !event->is_step) thread->steps = ENDED;
    if (event->is_step && thread->steps != ENDED) thread->steps++;
    while (follower->head < follower->goal_count && is_met(follower, follower->head)) follower->head++;
}

void rf_follower_overlook(struct rf_follower *follower, const struct rf_actor *actor) {
    struct rf_followed_thread *thread = thread_of(follower, actor);
    if (thread) thread->overlooked++;
}
