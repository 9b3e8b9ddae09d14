/* orders.c: by the axioms, the advice of `rf orders` is enough, and no order of it can be weaker.
 *
 * Each program checks that its output is one that its written orders allow, and does not hold if all are relaxed.
 */
#include "strengths.h"

#include <string.h>

static struct checked checked;

static void generate(uint64_t seed) {
    bool all_seq_cst = seed % 2;
    for (struct litmus relaxed;;) {
        generate_next(&checked.litmus, &seed);
        if (all_seq_cst) make_seq_cst(&checked.litmus);
        relaxed = checked.litmus;
        for (struct operation *op = relaxed.operations; op < relaxed.operations + relaxed.count; op++)
            if (op->order != PLAIN) op->order = op->failure_order = RELAXED;
        if (!enumerate(&checked.litmus, C11, &checked.allowed).racy && !holds_with(&checked, &relaxed)) return;
    }
}

static void check(uint64_t seed) {
    static struct summary summary;
    generate(seed);
    const char *json = rf_json_of("orders --time=60 --shrink=off", 0);
    if (*value_in(json, "complete") != 't') reject("the advice is not proved");

    /* If one is missing that can run, the advice will not be enough. */
    struct litmus advised = checked.litmus;
    for (struct operation *op = advised.operations; op < advised.operations + advised.count; op++)
        if (op->order != PLAIN) op->order = op->failure_order = RELAXED;
    char schedule[128] = "";
    for (const char *entry = NULL; (entry = next_entry(json, "orders", entry));) {
        int i = operation_of(entry);
        enum order weakest = order_named(value_in(entry, "weakest"));
        if (i < 0 && weakest != RELAXED) reject("a load after the joins is to be %s", order_names[weakest]);
        if (i < 0) continue;
        const struct operation *written = &checked.litmus.operations[i];
        if (order_named(value_in(entry, "written")) != written->order) reject("operation %d is not written so", i);
        advised.operations[i].order = weakest;
        if (written->verb >= CAS) advised.operations[i].failure_order = order_named(value_in(entry, "failure_weakest"));
        if (!is_within(weakest, written->order) ||
            !is_within(advised.operations[i].failure_order, written->failure_order))
            reject("operation %d is made stronger", i);
        const char *path = value_in(entry, "schedule") + 1;
        if (weakest != RELAXED && *path == '"') reject("operation %d has no schedule", i);
        if (*path != '"') (void)snprintf(schedule, sizeof schedule, "%.*s", (int)strcspn(path, "\""), path);
        tally("operations", 1);
        tally("weakened", weakest != written->order);
    }
    if (!holds_with(&checked, &advised)) reject("the advice is not enough");
    expect_no_slack(&checked, &advised, NULL);
    rf_replay(&summary, schedule);
    if (!*summary.kind) reject("%s does not fail", schedule);
}

static void print(FILE *out, uint64_t seed) {
    generate(seed);
    print_checked_litmus(out, &checked.litmus, seed, &checked.allowed);
}

int main(int argc, char **argv) { return run_suite(&(struct suite){litmus_prologue, print, check}, argc, argv); }
