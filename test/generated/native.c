/* native.c: Linux judges the judge. Started by itself, a mix without a fault prints a line that the judge allows. */
#include "mixes.h"

enum { RUNS = 4 };

static struct mix mix;
static struct outputs shown;

static void check(uint64_t seed) {
    generate_mix(&mix, seed);
    mix.program.spurious_wakeups = true;
    if (mix.waits_long || !judge(&mix.program, SIZE_MAX, &mix.verdict) || mix.verdict.allowed.faults & ~RACE) return;
    outputs_clear(&shown);
    for (int i = 0; i < RUNS; i++) run_without_rf(&shown);
    if (print_outside("Linux shows", &shown, &mix.verdict.allowed.outputs)) reject("the judge lacks an output");
    tally("run natively", 1);
    tally("their outputs", shown.count);
    tally("of them with one that the judge does not require", !!output_outside(&shown, &mix.verdict.required.outputs));
}

int main(int argc, char **argv) { return run_suite(&(struct suite){program_prologue, print_mix, check}, argc, argv); }
