/* strengths.c: see strengths.h. */
#include "strengths.h"

#include <stdlib.h>
#include <string.h>

enum { NO_RESULT = -1000 };

void generate_next(struct litmus *litmus, uint64_t *seed) {
    generate_small(litmus, rf_random(seed));
    for (int i = 0; i < 2 * litmus->count; i++)
        if (*order_in(litmus, i / 2, i % 2) == CONSUME) *order_in(litmus, i / 2, i % 2) = ACQUIRE;
}

void make_seq_cst(struct litmus *litmus) {
    for (struct operation *op = litmus->operations; op < litmus->operations + litmus->count; op++)
        if (op->order != PLAIN) op->order = op->failure_order = SEQ_CST;
}

bool holds_with(const struct checked *checked, const struct litmus *changed) {
    static struct outputs outputs;
    struct litmus litmus = *changed;
    for (int i = 0; i < litmus.count; i++) {
        struct operation *op = &litmus.operations[i];
        if (op->verb == FENCE && op->order == RELAXED) op->guard = i, op->guard_value = NO_RESULT;
    }
    return !enumerate(&litmus, C11, &outputs).racy && !output_outside(&outputs, &checked->allowed);
}

enum order *order_in(struct litmus *litmus, int operation, bool on_failure) {
    return on_failure ? &litmus->operations[operation].failure_order : &litmus->operations[operation].order;
}

bool can_have(const struct operation *operation, bool on_failure, enum order order) {
    if (operation->order == PLAIN || order == PLAIN || order == CONSUME || (on_failure && operation->verb < CAS))
        return false;
    if (on_failure || operation->verb == LOAD) return order != RELEASE && order != ACQ_REL;
    return operation->verb != STORE || (order != ACQUIRE && order != ACQ_REL);
}

bool is_within(enum order order, enum order bound) { return order <= bound && !(order == ACQUIRE && bound == RELEASE); }

void expect_no_slack(const struct checked *checked, const struct litmus *advised, const struct litmus *floor) {
    for (int i = 0; i < 2 * advised->count; i++) {
        struct litmus weaker = *advised;
        enum order *order = order_in(&weaker, i / 2, i % 2), was = *order;
        enum order least = floor ? *order_in((struct litmus *)floor, i / 2, i % 2) : RELAXED;
        for (*order = RELAXED; *order < was; ++*order) {
            if (!can_have(&advised->operations[i / 2], i % 2, *order) || !is_within(*order, was) ||
                !is_within(least, *order))
                continue;
            tally("weaker orders that the axioms refute", 1);
            if (holds_with(checked, &weaker))
                reject("operation %d may be %s%s, not %s", i / 2, order_names[*order], i % 2 ? " on failure" : "",
                       order_names[was]);
        }
    }
}

const char *value_in(const char *entry, const char *key) {
    char quoted[64];
    int length = snprintf(quoted, sizeof quoted, "\"%s\": ", key);
    const char *at = strstr(entry, quoted);
    if (!at) reject("the summary lacks \"%s\"", key);
    return at + length;
}

const char *next_entry(const char *json, const char *array, const char *last) {
    const char *at = last ? last : value_in(json, array);
    for (int depth = last ? 0 : -1; *at; at++) {
        if (*at == '{' && !depth && at != last) return at;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth < 0) break;
    }
    return NULL;
}

int operation_of(const char *entry) { return (int)strtol(value_in(entry, "line"), NULL, 10) - FIRST_LINE; }

enum order order_named(const char *value) {
    for (enum order order = RELAXED; order < ORDER_COUNT; order++)
        if (rf_begins_with(value + 1, order_names[order])) return order;
    reject("%.10s is no order", value);
}
