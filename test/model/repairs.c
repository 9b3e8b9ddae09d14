/* repairs.c: by the axioms, a finding's repair is enough, has no slack, and is not beaten by one or two edits.
 *
 * Each program checks that its output is one that it could have if all its orders were seq_cst, and fails as written.
 */
#include "strengths.h"

static struct checked checked;

static void generate(uint64_t seed) {
    for (struct litmus strong;;) {
        generate_next(&checked.litmus, &seed);
        strong = checked.litmus;
        make_seq_cst(&strong);
        if (!enumerate(&strong, C11, &checked.allowed).racy && !holds_with(&checked, &checked.litmus)) return;
    }
}

static bool can_be_repaired(struct litmus litmus, int from, int edits) {
    if (!edits) return holds_with(&checked, &litmus);
    for (int i = from; i < 2 * litmus.count; i++) {
        struct litmus edited = litmus;
        *order_in(&edited, i / 2, i % 2) = SEQ_CST;
        if (can_have(&litmus.operations[i / 2], i % 2, SEQ_CST) && can_be_repaired(edited, i + 1, edits - 1))
            return true;
    }
    return false;
}

static void check(uint64_t seed) {
    generate(seed);
    const char *json = rf_json_of("run --time=60 --shrink=120", 1);
    if (*value_in(json, "repair_proved") != 't') reject("the repair is not proved");
    struct litmus repaired = checked.litmus;
    int edits = 0;
    for (const char *entry = NULL; (entry = next_entry(json, "repair", entry)); edits++) {
        if (operation_of(entry) < 0) reject("the repair changes the check");
        enum order *order =
            order_in(&repaired, operation_of(entry), rf_begins_with(value_in(entry, "change"), "\"failure"));
        if (order_named(value_in(entry, "written")) != *order)
            reject("operation %d is not written so", operation_of(entry));
        *order = order_named(value_in(entry, "needed"));
    }
    if (!holds_with(&checked, &repaired)) reject("the repair is not enough");
    expect_no_slack(&checked, &repaired, &checked.litmus);
    if (edits > 1 && can_be_repaired(checked.litmus, 0, RF_MIN(edits - 1, 2)))
        reject("fewer than %d edits would do", edits);
    tally("edits", (uint64_t)edits);
    tally("with a shorter repair by fences", next_entry(json, "other_repair", NULL) != NULL);
    tally("with a cause", value_in(json, "cause_text")[1] != '"');
}

static void print(FILE *out, uint64_t seed) {
    generate(seed);
    print_checked_litmus(out, &checked.litmus, seed, &checked.allowed);
}

int main(int argc, char **argv) { return run_suite(&(struct suite){litmus_prologue, print, check}, argc, argv); }
