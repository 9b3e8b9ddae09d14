/* waits.c: with spin loops, mutexes and identical threads, a proof still has all that the axioms allow, once.
 *
 * The axioms know no failed turn and no symmetry: a wait reads a value that ends it, and twins are threads like others.
 */
#include "litmus.h"

#include <inttypes.h>
#include <string.h>

enum { RUNS = 2000000 };

static struct litmus litmus;
static struct summary summary;
static struct outputs allowed;

/* A failed try of a retry loop is no idle turn, and twins end by adding to a sum. */
static bool counts_alike(void) {
    for (int i = 0; i < litmus.count; i++)
        if (litmus.operations[i].form == RETRY_LOOP) return false;
    return !litmus.twins;
}

static void expect_fault(struct census census) {
    bool hangs = !strcmp(summary.kind, "deadlock") || !strcmp(summary.kind, "livelock");
    if (!*summary.kind) reject("missed a %s", census.racy ? "race" : "hang");
    if (census.racy ? !hangs && strcmp(summary.kind, "data-race") != 0 : !hangs)
        reject("a false alarm: %s", summary.kind);
    tally(hangs ? "searches that found a hang" : "searches that found a race", 1);
}

static void check_model(enum model model, int jobs) {
    struct census census = enumerate(&litmus, model, &allowed);
    rf_run(&summary, "--model=%s --strategy=systematic --shrink=off --outcomes --runs=%d --jobs=%d",
           model == SC ? "sc" : "c11", RUNS, jobs);
    if (census.racy || census.hangs) return expect_fault(census);
    if (*summary.kind) reject("a false alarm: %s", summary.kind);
    if (print_outside("rf shows", &summary.outputs, &allowed)) reject("an impossible output");
    if (print_outside("rf lacks", &allowed, &summary.outputs)) reject("missed an output");
    if (!summary.complete || !summary.graphs) reject("no proof; the bound is '%s'", summary.bound);
    if (summary.has_symmetry != !!litmus.twins) reject("the proof %s symmetry", litmus.twins ? "has no" : "has");
    tally(litmus.twins ? "proofs with identical threads" : "other proofs", 1);
    if (!counts_alike()) return;
    if (summary.graphs != census.executions)
        reject("%" PRIu64 " graphs, where the axioms have %" PRIu64, summary.graphs, census.executions);
    tally("graphs, as many as the axioms have", summary.graphs);
    tally("executions that blocked beside those", summary.blocked);
}

static void check(uint64_t seed) {
    generate_waiting(&litmus, seed);
    check_model(C11, seed % 8 ? 1 : 3);
    check_model(SC, 1);
}

static void print(FILE *out, uint64_t seed) {
    generate_waiting(&litmus, seed);
    print_litmus(out, &litmus, seed);
}

int main(int argc, char **argv) { return run_suite(&(struct suite){litmus_prologue, print, check}, argc, argv); }
