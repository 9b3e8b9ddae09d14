/* steer.c: see steer.h.
 *
 * Invariant: the state of a constraint's machine is not stored. It is whether the read is enabled and whether the
 * write is the object's last, and the threads on offer show both.
 */
#include "search/steer.h"

#include "rf/abi.h"

static uint64_t bit_of(uint64_t object) { return (uint64_t)1 << object % 64; }

static bool concerns(const struct rf_steering *steering, const struct rf_op *op) {
    return steering->objects & bit_of(op->object);
}

void rf_steer_begin(struct rf_steering *steering) {
    steering->objects = 0;
    for (uint32_t i = 0; i < steering->abstract.count; i++)
        steering->objects |= bit_of(steering->abstract.constraints[i].object);
}

/* Above 0 if taking the step now helps the constraint, below 0 if it harms. */
static int vote(const struct rf_constraint *constraint, const struct rf_op *op, bool read_enabled) {
    if (op->object != constraint->object) return 0;
    bool written = *op->last_write == constraint->write;
    if (op->event == constraint->read) return written != constraint->negative ? 1 : -1;
    if (!op->writes) return 0;
    if (op->event == constraint->write) return constraint->negative ? -1 : !written && read_enabled;
    return !written ? 0 : constraint->negative ? 1 : -1;
}

static enum rf_bias bias(void *context, const struct rf_actor *actor) {
    const struct rf_steering *steering = context;
    if (!concerns(steering, &actor->op)) return RF_NEUTRAL;
    int votes = 0;
    for (uint32_t i = 0; i < steering->abstract.count; i++)
        votes += vote(&steering->abstract.constraints[i], &actor->op, steering->enabled_reads >> i & 1);
    if (votes >= 0) return votes && !actor->spins ? RF_URGED : RF_NEUTRAL;
    /* Such a write is the first to be let go, since a stale read can still pass over it. */
    const struct rf_op *op = &actor->op;
    return op->kind >= RF_OP_STORE && op->kind <= RF_OP_CAS && op->order != RF_SEQ_CST ? RF_LATE : RF_HELD;
}

size_t rf_steer_pick(struct rf_steering *steering, struct rf_sampler *sampler, struct rf_actor *const *ready,
                     size_t n) {
    steering->enabled_reads = 0;
    for (size_t i = 0; i < n; i++)
        for (uint32_t j = 0; concerns(steering, &ready[i]->op) && j < steering->abstract.count; j++)
            steering->enabled_reads |= (uint32_t)(ready[i]->op.event == steering->abstract.constraints[j].read) << j;
    return rf_pick_pos(sampler, ready, n, bias, steering);
}

static bool has(const struct rf_steering *steering, uint64_t write, uint64_t read, bool negative) {
    for (uint32_t i = 0; i < steering->abstract.count; i++) {
        const struct rf_constraint *constraint = &steering->abstract.constraints[i];
        if (constraint->read == read && constraint->write == write && constraint->negative == negative) return true;
    }
    return false;
}

uint32_t rf_steer_answer(const struct rf_steering *steering, struct rf_sampler *sampler,
                         const struct rf_question *question) {
    const struct rf_op *op = &question->actor->op;
    if (question->kind != RF_ASK_READ || !concerns(steering, op)) return rf_sampler_answer(sampler, question);
    for (uint32_t i = 0; i < question->count; i++)
        if (has(steering, question->offers[i].event, op->event, false) && rf_is_legal(question, i)) return i;
    uint32_t answer = rf_sampler_answer(sampler, question);
    if (!has(steering, question->offers[answer].event, op->event, true)) return answer;
    for (uint32_t i = 0; i < question->count; i++)
        if (!has(steering, question->offers[i].event, op->event, true) && rf_is_legal(question, i)) return i;
    return answer;
}

void rf_steer_observe(struct rf_steering *steering, const struct rf_event *event) {
    if (!event->op->reads || !concerns(steering, event->op)) return;
    struct rf_abstract_schedule *abstract = &steering->abstract;
    for (uint32_t i = 0; i < abstract->count; i++) {
        struct rf_constraint *constraint = &abstract->constraints[i];
        if (constraint->negative || constraint->read != event->op->event || constraint->write != event->source)
            continue;
        *constraint = abstract->constraints[--abstract->count];
        rf_steer_begin(steering);
        return;
    }
}
