/* calls.c: on a mix of modelled calls, rf shows nothing that the judge lacks, and all that it has before `complete`. */
#include "mixes.h"

#include <string.h>

enum { SYSTEMATIC_RUNS = 3000, CLEAN_RUNS = 100, FAULT_RUNS = 20000, FORKS_ARE_SLOWER = 5 };

static struct mix mix;
static struct summary summary, replayed;
static int searched, completed;

/* `races` is the option's value. Returns whether rf called the search complete. */
static bool search(const char *strategy, const char *races, int runs) {
    const struct verdict *verdict = &mix.verdict;
    if (mix.program.forks) runs /= FORKS_ARE_SLOWER;
    unsigned reported = strcmp(races, "off") ? ~0U : ~(unsigned)RACE;
    rf_run(&summary, "--strategy=%s --races=%s --runs=%d --spurious-wakeups=%s --model=sc --outcomes --shrink=off",
           strategy, races, runs, mix.program.spurious_wakeups ? "on" : "off");
    if (print_outside("rf shows", &summary.outputs, &verdict->allowed.outputs)) reject("an impossible output");
    if (*summary.kind && !(fault_of(summary.kind) & verdict->allowed.faults & reported))
        reject("a false alarm: %s", summary.kind);
    if (*summary.kind || !summary.complete) return false;
    if (verdict->required.faults & reported) reject("complete, but missed a fault (%#x)", verdict->required.faults);
    if (print_outside("rf lacks", &verdict->required.outputs, &summary.outputs))
        reject("complete, but missed an output");
    return true;
}

/* Whether accesses that never meet are a race depends on happens-before, which is for verdicts.c to check. */
static void check_outputs(void) {
    tally("without a fault, but perhaps a race", 1);
    tally("also called complete by auto", search("auto", mix.shares ? "witnessed" : "all", CLEAN_RUNS));
    searched++;
    if (!search("systematic", mix.shares ? "off" : "all", SYSTEMATIC_RUNS)) return;
    completed++;
    tally("called complete by systematic", 1);
    tally("of them with all that the standards allow", summary.outputs.count == mix.verdict.allowed.outputs.count);
    tally("outputs of those that are complete", summary.outputs.count);
    tally(mix.topic, 1);
}

static void check_fault(void) {
    const char *races = mix.shares && !(mix.verdict.required.faults & RACE) ? "off" : "all";
    tally("with a fault", 1);
    search("systematic", races, SYSTEMATIC_RUNS);
    tally("faults found by systematic", !!*summary.kind);
    search("auto", races, FAULT_RUNS);
    if (!*summary.kind) reject("missed a fault (%#x)", mix.verdict.required.faults);
    rf_replay(&replayed, summary.schedule);
    if (strcmp(replayed.kind, summary.kind) != 0) reject("%s replays as '%s'", summary.kind, replayed.kind);
    tally("faults found by auto, and replayed", 1);
}

static void check(uint64_t seed) {
    generate_mix(&mix, seed);
    if (!(mix.verdict.required.faults & ~RACE)) check_outputs();
    if (mix.verdict.required.faults) check_fault();
}

int main(int argc, char **argv) {
    int status = run_suite(&(struct suite){program_prologue, print_mix, check}, argc, argv);
    int share = searched < 100 ? 4 : 2; /* of the searches, more than one in so many */
    if (status || searched < 20 || share * completed > searched) return status;
    puts("FAIL: too few searches were complete to show that the word is true");
    return 1;
}
