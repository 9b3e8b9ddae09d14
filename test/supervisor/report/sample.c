/* sample.c: see sample.h. The frames point at lines of this file. */
#include "sample.h"

#include <rf/abi.h>
#include <string.h>

static void *(*take)(size_t size);

static const char *text(const char *from) { return memcpy(take(strlen(from) + 1), from, strlen(from) + 1); }

static const struct rf_frame *frame(const char *function, const char *file, uint32_t line,
                                    const struct rf_frame *caller) {
    struct rf_frame *made = take(sizeof *made);
    *made = (struct rf_frame){text(function), text(file), line, text(""), 0, caller};
    return made;
}

#define HERE(function, caller) frame(function, __FILE__, __LINE__, caller)

static struct rf_traced_step step(uint32_t thread, enum rf_op_kind kind, const char *object, unsigned flags,
                                  uint64_t value, const struct rf_frame *stack) {
    return (struct rf_traced_step){thread, kind,  RF_RELAXED, flags,        sizeof(int), RF_NONE, RF_NONE,
                                   0,      value, value,      text(object), stack,       NULL,    NULL};
}

struct rf_report sample_report(void *(*allocate)(size_t size), uint32_t padding) {
    take = allocate;
    const struct rf_frame *start = HERE("main", NULL);
    const struct rf_frame *send = HERE("send(int)", HERE("sender", NULL)); /* </script><b id=injected> */
    const struct rf_frame *receive = HERE("receiver", NULL);
    const struct rf_frame *inside = frame("std::vector<int>::at", "/usr/include/c++/12/vector", 9, receive);

    struct rf_report report = {
        .verdict = {.kind = RF_DATA_RACE, .witnessed = true, .signature = 77},
        .message = text("T2 read cargo and T1 wrote it, with nothing to order the two"),
        .object = text("cargo+4"),
        .parties = take(2 * sizeof *report.parties),
        .threads = take(3 * sizeof *report.threads),
        .steps = take((padding + SAMPLE_STEPS) * sizeof *report.steps),
        .party_count = 2,
        .thread_count = 3,
        .step_count = padding + SAMPLE_STEPS,
    };
    report.parties[0] = (struct rf_party){2, text("read 4 bytes"), .stack = inside};
    report.parties[1] = (struct rf_party){1, text("wrote it before"), .stack = send};
    report.threads[0] = (struct rf_traced_thread){text(""), NULL, 0, text("")};
    report.threads[1] = (struct rf_traced_thread){text("</script>\033[2J"), start, 0, text("")};
    report.threads[2] = (struct rf_traced_thread){text(""), start, 0, text("")};

    struct rf_traced_step filler = step(0, RF_OP_STORE, "filler", RF_STEP_WRITES, 0, start);
    for (uint32_t i = 0; i < padding; i++) report.steps[i] = filler, report.steps[i].written = i % 1000;
    struct rf_traced_step *steps = report.steps + padding;
    steps[0] = step(0, RF_OP_CREATE, "T1", 0, 0, start);
    steps[1] = step(0, RF_OP_CREATE, "T2", 0, 0, start);
    steps[2] = step(1, RF_OP_STORE, "gate", RF_STEP_WRITES, 1, send);
    steps[3] = step(1, RF_OP_WRITE, "cargo+4", RF_STEP_WRITES | RF_STEP_FAULTY, (uint32_t)-7, send);
    steps[4] = step(1, RF_OP_STORE, "gate", RF_STEP_WRITES, 2, send);
    steps[4].order = RF_RELEASE;
    steps[5] = step(1, RF_OP_END, "", 0, 0, NULL);
    steps[6] = step(2, RF_OP_LOAD, "gate", RF_STEP_READS | RF_STEP_STALE, 1, receive);
    steps[6].source = padding + 2;
    steps[6].missed = padding + 4;
    steps[7] = step(2, RF_OP_READ, "cargo+4", RF_STEP_FAULTY, 0, inside);
    return report;
}
