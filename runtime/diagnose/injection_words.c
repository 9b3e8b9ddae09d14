/* injection_words.c: the faults that --faults put into an execution, in words. */
#include "diagnose/names.h"
#include "diagnose/trace.h"
#include "sched/inject/inject.h"

const char *rf_effect_of_injection(uint32_t index) {
    const struct rf_injection *injection = &rf_injections.list[index];
    if (injection->kind == RF_INJECT_SHORT_IO)
        return rf_text("cut to %zu byte%s", injection->detail, injection->detail == 1 ? "" : "s");
    return injection->kind == RF_INJECT_ALLOC ? "out of memory" : "failing with EAGAIN";
}

static const char *clause_for(uint32_t index) {
    const struct rf_injection *injection = &rf_injections.list[index];
    const char *callee = rf_site_callee(rf_where_site(injection->where)), *line = rf_line_of(injection->where);
    const char *call = rf_text("T%u's %.*s at %s", injection->thread, *callee ? (int)strcspn(callee, "(") : 4,
                               *callee ? callee : "call", line);
    switch (injection->kind) {
    case RF_INJECT_ALLOC: return rf_text("%s ran out of memory", call);
    case RF_INJECT_THREAD: return rf_text("%s failed with EAGAIN", call);
    case RF_INJECT_EINTR: return rf_text("%s came during %s", rf_name_of_signal((int)injection->detail), call);
    case RF_INJECT_SHORT_IO: return rf_text("%s was %s", call, rf_effect_of_injection(index));
    default: return rf_text("%s was killed at %s", rf_name_of_process(rf_thread_at(injection->thread)->member), line);
    }
}

void rf_word_injections(struct rf_report *report) {
    for (uint32_t i = 0; i < rf_injections.count; i++) {
        const struct rf_injection *injection = &rf_injections.list[i];
        rf_add_party(injection->thread, injection->where, "met the injected fault");
        report->message = rf_text("%s%s %s", report->message, i ? " and" : ", after", clause_for(i));
    }
}
