/* compare.c: whatever Linux and glibc do with a script of calls, rf allows too. See interpreter/script.h. */
#include "driver.h"

#include <inttypes.h>
#include <stdlib.h>

enum { QUICK_RUNS = 12, THOROUGH_RUNS = 400, NATIVE_RUNS = 3 };

static struct summary summary;

static void build(const char *prefix) {
    setenv("PREFIX", prefix, true);
    setenv("ROOT", SOURCE_ROOT, true);
    setenv("NATIVE", NATIVE_INTERPRETER, true);
    if (system("\"$PREFIX/bin/rf-cc\" -g -O1 -D_GNU_SOURCE -I\"$ROOT/runtime\" \"$ROOT\"/test/linux/interpreter/*.c "
               "-o programs"))
        exit(1);
}

/* The first line is what happened, and the rest are the calls. */
static char *run_natively(uint64_t seed) {
    static char *text;
    static size_t room;
    char command[64];
    (void)snprintf(command, sizeof command, "timeout -s KILL 60 \"$NATIVE\" --list %" PRIu64, seed);
    FILE *output = popen(command, "r");
    bool printed = output && getdelim(&text, &room, 0, output) > 0;
    if (!output || pclose(output) || !printed) reject("%s failed", command);
    return text;
}

static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length]) length++;
    return length;
}

/* Prints the steps up to the first in which even the nearest of rf's outputs differs. */
static void print_difference(const char *native, const char *calls) {
    const char *nearest = "";
    for (size_t i = 0; i < summary.outputs.count; i++)
        if (common_length(native, summary.outputs.lines[i]) >= common_length(native, nearest))
            nearest = summary.outputs.lines[i];
    printf("%.*s\n", (int)strcspn(calls, "\n"), calls);
    for (int length; *native; native += length + 1, nearest += length + 1) {
        calls = strchr(calls, '\n') + 1;
        length = (int)strcspn(native, ";");
        printf("    %-70.*s %.*s\n", (int)strcspn(calls, "\n"), calls, length, native);
        if (!strncmp(native, nearest, (size_t)length + 1)) continue;
        printf("    %70s %.*s\n", "but under rf:", (int)strcspn(nearest, ";"), nearest);
        return;
    }
}

static void list_outputs(int runs) {
    rf_run(&summary, "--outcomes --max-delay=0 --spurious-wakeups=off --isolation=auto --shrink=off --runs=%d", runs);
    if (*summary.kind) reject("a false alarm: %s", summary.kind);
}

/* The kernel may put off a timer or a loopback packet, so a script gets more than one native run. */
static void check(uint64_t seed) {
    list_outputs(QUICK_RUNS);
    for (int run = 1;; run++) {
        char *calls = run_natively(seed), *native = strsep(&calls, "\n");
        if (run == 1 && !outputs_have(&summary.outputs, native)) list_outputs(THOROUGH_RUNS);
        if (outputs_have(&summary.outputs, native)) {
            for (const char *at = native; *at; at++) tally("calls", *at == ';');
            tally("scripts with more than one output under rf", summary.outputs.count > 1);
            tally("scripts that needed another native run", run > 1);
            return;
        }
        if (run < NATIVE_RUNS) continue;
        print_difference(native, calls);
        reject("rf does not allow what Linux does");
    }
}

int main(int argc, char **argv) { return run_on_one_program(build, check, argc, argv); }
