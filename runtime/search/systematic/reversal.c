/* reversal.c: see reversal.h.
 *
 * Invariant: row 0 of the clocks is zero, and the slot after the last step is free for one that was never taken.
 */
#include "search/systematic/reversal.h"

#include "base/arena.h"

#include <string.h>

enum { MOST_STEPS = 20000 };

void rf_step_log_init(struct rf_step_log *log, size_t bytes) {
    size_t row = RF_MASK_THREADS * sizeof *log->clocks;
    log->capacity = RF_MIN(bytes / (sizeof *log->steps + row), (size_t)MOST_STEPS);
    log->steps = rf_keep((log->capacity + 2) * sizeof *log->steps);
    log->clocks = rf_keep((log->capacity + 2) * row);
}

void rf_step_log_clear(struct rf_step_log *log) {
    log->count = 0;
    memset(log->created_by, 0, sizeof log->created_by);
    memset(log->latest, 0, sizeof log->latest);
}

static void start_step(struct rf_step_log *log, uint32_t at, const struct rf_actor *actor, struct rf_node *node) {
    const struct rf_op *op = &actor->op;
    log->steps[at] = (struct rf_logged_step){.node = node,
                                             .previous = log->latest[actor->id],
                                             .thread = actor->id,
                                             .may_block = op->kind > RF_OP_FENCE && op->kind != RF_OP_EXIT};
}

void rf_step_log_add(struct rf_step_log *log, const struct rf_event *event, struct rf_node *node) {
    if (event->is_step) {
        start_step(log, ++log->count, event->actor, node);
        log->latest[event->actor->id] = log->count;
    }
    if (log->count) rf_footprint_add(&log->steps[log->count].footprint, event->op, event->is_step);
    if (event->op->kind == RF_OP_CREATE && event->written < RF_MASK_THREADS)
        log->created_by[event->written] = log->count;
}

static uint64_t bit(uint32_t thread) { return (uint64_t)1 << thread; }
static uint16_t *clock_of(const struct rf_step_log *log, uint32_t step) { return &log->clocks[step * log->threads]; }

static bool happens_before(const struct rf_step_log *log, uint32_t earlier, uint32_t later) {
    return clock_of(log, later)[log->steps[earlier].thread] >= earlier;
}

/* The threads that can begin what lies between two steps without depending on the first, followed by the second. */
static uint64_t initials(const struct rf_step_log *log, uint32_t first, uint32_t second) {
    const struct rf_logged_step *last = &log->steps[second];
    uint64_t found = 0, seen = 0;
    bool last_is_free = log->created_by[last->thread] < first;
    for (uint32_t at = first + 1; at < second; at++) {
        const struct rf_logged_step *step = &log->steps[at];
        if (happens_before(log, first, at)) continue;
        last_is_free =
            last_is_free && step->thread != last->thread && !rf_dependence(&step->footprint, &last->footprint);
        if (seen & bit(step->thread)) continue;
        seen |= bit(step->thread);
        bool is_free = true;
        for (uint32_t other = 0; other < log->threads; other++)
            is_free &= other == step->thread || clock_of(log, at)[other] < first;
        found |= is_free ? bit(step->thread) : 0;
    }
    return last_is_free ? found | bit(last->thread) : found;
}

static void reverse(const struct rf_step_log *log, uint32_t first, uint32_t second) {
    struct rf_node *node = log->steps[first].node;
    if (!node || node->wanted == node->enabled) return;
    uint64_t threads = initials(log, first, second), own = bit(log->steps[second].thread);
    uint64_t ready = threads & node->enabled;
    if (ready & node->wanted) return;
    if (ready)
        node->wanted |= ready & own ? own : ready & -ready;
    else if (threads != own || log->steps[second].footprint.global) /* blocked for a reason that no footprint shows */
        node->wanted = node->enabled;
}

static void join(const struct rf_step_log *log, uint16_t *clock, uint32_t step) {
    const uint16_t *other = clock_of(log, step);
    for (uint32_t i = 0; i < log->threads; i++) clock[i] = RF_MAX(clock[i], other[i]);
}

/* Sets a step's clock, given each thread's latest step before it. */
static void order(const struct rf_step_log *log, uint32_t at, const uint16_t *latest, bool reverses) {
    const struct rf_logged_step *step = &log->steps[at];
    const uint16_t *prior = clock_of(log, step->previous ? step->previous : log->created_by[step->thread]);
    uint16_t *clock = clock_of(log, at), rivals[RF_MASK_THREADS];
    uint32_t rival_count = 0;
    memcpy(clock, prior, log->threads * sizeof *clock);
    for (uint32_t thread = 0; thread < log->threads; thread++)
        for (uint32_t other = latest[thread]; other > prior[thread]; other = log->steps[other].previous) {
            enum rf_dependence dependence = rf_dependence(&log->steps[other].footprint, &step->footprint);
            if (!dependence) continue;
            join(log, clock, other);
            if (!reverses) break;
            if (!step->may_block) {
                rivals[rival_count++] = other;
                break;
            }
            if (dependence == RF_RACING) reverse(log, other, at);
        }
    clock[step->thread] = at;
    for (uint32_t i = 0; i < rival_count; i++) {
        bool direct = true;
        for (uint32_t j = 0; j < rival_count; j++) direct &= i == j || !happens_before(log, rivals[i], rivals[j]);
        if (direct) reverse(log, rivals[i], at);
    }
}

/* A thread that a step took off the offer might have gone first. */
static void keep_disabled(const struct rf_step_log *log, uint32_t at) {
    const struct rf_logged_step *step = &log->steps[at], *next = step + 1;
    if (step->node) step->node->wanted |= step->node->enabled & ~(next->node ? next->node->enabled : bit(next->thread));
}

void rf_reverse_races(struct rf_step_log *log, uint32_t first, uint64_t unfinished) {
    uint16_t latest[RF_MASK_THREADS] = {0};
    log->threads = RF_MIN(rf_actor_count(), (uint32_t)RF_MASK_THREADS);
    memset(log->clocks, 0, log->threads * sizeof *log->clocks);
    for (uint32_t at = 1; at <= log->count; at++) {
        order(log, at, latest, at >= first);
        if (at < log->count) keep_disabled(log, at);
        latest[log->steps[at].thread] = at;
    }
    for (; unfinished; unfinished &= unfinished - 1) {
        const struct rf_actor *actor = rf_actor_at(__builtin_ctzll(unfinished));
        start_step(log, log->count + 1, actor, NULL);
        rf_footprint_add(&log->steps[log->count + 1].footprint, &actor->op, true);
        order(log, log->count + 1, latest, true);
    }
}
