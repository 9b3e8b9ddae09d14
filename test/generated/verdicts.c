/* verdicts.c: rf's verdict on a generated program is the one that it was built to have. */
#include "episodes.h"
#include "judge/judge.h"

#include <string.h>

enum { CLEAN_RUNS = 400, FAULT_RUNS = 100000, SYSTEMATIC_RUNS = 3000, CARRIER_RUNS = 8 };

static const char *const strategies[] = {"auto",    "rf",       "pos",      "pct",       "random",   "qlearn",
                                         "digest",  "speed",    "callpair", "sites",     "frontier", "stall",
                                         "reverse", "converge", "solve",    "systematic"};

static struct series series;
static struct summary summary, other;
static struct verdict verdict;
static const char *wakeups;

/* A process costs far more than a thread. */
static int scaled(int runs) { return series.program.forks ? runs / 10 : runs; }

static void expect_no_finding(void) {
    if (*summary.kind) reject("a false alarm: %s", summary.kind);
}

static void expect_the_fault(void) {
    if (!*summary.kind) reject("missed %s", series.fault);
    bool stuck_spinning = series.spins && !strcmp(summary.kind, "livelock");
    if (!strstr(series.kinds, stuck_spinning && strstr(series.kinds, "deadlock") ? "deadlock" : summary.kind))
        reject("%s for %s", summary.kind, series.fault);
}

static void check_systematic(void) {
    if (!judge(&series.program, SIZE_MAX, &verdict)) return;
    if (verdict.allowed.faults) reject("the generator's correct program has a fault (%#x)", verdict.allowed.faults);
    rf_run(&summary, "--strategy=systematic --model=sc --outcomes --runs=%d %s", scaled(SYSTEMATIC_RUNS), wakeups);
    expect_no_finding();
    if (print_outside("rf shows", &summary.outputs, &verdict.allowed.outputs)) reject("an impossible output");
    tally("programs also explored by brute force", 1);
    if (!summary.complete) return;
    if (print_outside("rf lacks", &verdict.required.outputs, &summary.outputs))
        reject("complete, but missed an output");
    tally("of them called complete by systematic", 1);
    tally("outputs of those", summary.outputs.count);
}

static void check_carriers(uint64_t seed) {
    const char *strategy = strategies[seed / 4 % RF_COUNT(strategies)], *isolation = seed / 2 % 2 ? "fork" : "fresh";
    rf_run(&other, "--strategy=%s --outcomes --runs=%d %s --carrier=threads --isolation=%s", strategy, CARRIER_RUNS,
           wakeups, isolation);
    rf_run(&summary, "--strategy=%s --outcomes --runs=%d %s --carrier=fibers", strategy, CARRIER_RUNS, wakeups);
    expect_no_finding();
    if (summary.steps != other.steps || summary.outputs_digest != other.outputs_digest)
        reject("the campaign differs on kernel threads under --isolation=%s", isolation);
    rf_replay(&other, summary.last_output_schedule);
    if (*other.kind) reject("a false alarm in a replay: %s", other.kind);
}

static void check_correct(uint64_t seed) {
    tally("correct programs", 1);
    rf_run(&summary, "--runs=%d", scaled(CLEAN_RUNS));
    expect_no_finding();
    check_systematic();
    check_carriers(seed);
}

static void check_faulty(uint64_t seed) {
    tally("faulty programs", 1);
    rf_run(&summary, "--runs=%d --shrink=%s %s", FAULT_RUNS, seed / 2 % 2 ? "on" : "off", wakeups);
    expect_the_fault();
    tally(series.fault, 1);
    tally("faults found within 100 executions", summary.executions <= 100);
    tally("faults found within 1,000 executions", summary.executions <= 1000);
    rf_replay(&other, summary.schedule);
    if (strcmp(other.kind, summary.kind) != 0) reject("%s replays as '%s'", summary.kind, other.kind);

    rf_run(&summary, "--strategy=systematic --runs=%d --shrink=off %s", scaled(SYSTEMATIC_RUNS), wakeups);
    if (summary.complete || *summary.kind) expect_the_fault();
    tally("faults also found by systematic", !!*summary.kind);
}

static void check(uint64_t seed) {
    generate_series(&series, seed);
    wakeups = series.program.spurious_wakeups ? "--spurious-wakeups=on" : "--spurious-wakeups=off";
    (series.fault ? check_faulty : check_correct)(seed);
}

static void print(FILE *out, uint64_t seed) {
    generate_series(&series, seed);
    (void)fprintf(out, "\n/* %s */", series.fault ? series.fault : "correct");
    print_program(out, &series.program, seed);
}

int main(int argc, char **argv) { return run_suite(&(struct suite){program_prologue, print, check}, argc, argv); }
