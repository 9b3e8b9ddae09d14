/* small.c: on a small program, rf runs exactly the executions that the axioms allow, or shows a race if there is one.
 */
#include "litmus.h"

#include <inttypes.h>
#include <string.h>

enum { AUTO_RUNS = 500, SYSTEMATIC_RUNS = 2000000 };

static struct litmus litmus;
static struct summary summary;
static struct outputs allowed[2];
static const char *const model_names[] = {"c11", "sc"};

static void expect_allowed(enum model model) {
    const char *line = output_outside(&summary.outputs, &allowed[model]);
    if (*summary.kind) reject("a false alarm under %s: %s", model_names[model], summary.kind);
    if (line) reject("%s forbids '%s'", model_names[model], line);
}

static bool check_model(enum model model) {
    struct census census = enumerate(&litmus, model, &allowed[model]);
    rf_run(&summary, "--model=%s --strategy=systematic --shrink=off --outcomes --runs=%d", model_names[model],
           SYSTEMATIC_RUNS);
    if (census.racy) {
        if (strcmp(summary.kind, "data-race") != 0) reject("missed a race under %s", model_names[model]);
        return true;
    }
    expect_allowed(model);
    const char *line = output_outside(&allowed[model], &summary.outputs);
    if (line) reject("%s allows '%s', which never showed", model_names[model], line);
    if (!summary.complete) reject("the search was limited by '%s'", summary.bound);
    if (summary.graphs != census.executions || summary.executions != summary.graphs + summary.blocked)
        reject("%" PRIu64 " graphs in %" PRIu64 " executions under %s, which has %" PRIu64, summary.graphs,
               summary.executions, model_names[model], census.executions);
    tally("graphs, as many as the axioms have", summary.graphs);
    tally("executions that blocked", summary.blocked);
    return false;
}

static void check(uint64_t seed) {
    generate_small(&litmus, seed);
    bool racy = check_model(C11);
    tally("racy under c11", racy);
    tally("racy under sc", check_model(SC));
    if (racy) return;
    tally("with more outputs under c11 than under sc", allowed[C11].count > allowed[SC].count);
    tally("outputs under sc", allowed[SC].count);
    tally("outputs under c11", allowed[C11].count);
    rf_run(&summary, "--outcomes --runs=%d", AUTO_RUNS);
    expect_allowed(C11);
    if (summary.complete && summary.outputs.count != allowed[C11].count)
        reject("auto is complete, but lacks an output");
    tally("programs that the default strategy proves in 500 executions", summary.complete);
    tally("outputs shown by the default strategy in 500 executions", summary.outputs.count);
}

static void print(FILE *out, uint64_t seed) {
    generate_small(&litmus, seed);
    print_litmus(out, &litmus, seed);
}

int main(int argc, char **argv) { return run_suite(&(struct suite){litmus_prologue, print, check}, argc, argv); }
