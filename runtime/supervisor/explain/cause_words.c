/* cause_words.c: a cause in words, with the names that the report's steps have. */
#include "supervisor/explain/cause.h"

#include <stdlib.h>

static const struct rf_moment *step_of_answer(const struct rf_inquiry *inquiry, const struct rf_moment *answer) {
    for (const struct rf_moment *at = answer; at < inquiry->moments + inquiry->moment_count; at++)
        if (at->event.key == answer->event.key && at->event.operation) return at;
    return answer;
}

static const struct rf_traced_step *traced(const struct rf_report *report, uint32_t operation) {
    uint32_t index = rf_step_of_operation(report, operation);
    return index == RF_NONE ? NULL : &report->steps[index];
}

/* A step that never came borrows the name of its object from one that did. */
static const char *object_of(const struct rf_inquiry *inquiry, const struct rf_moment *moment) {
    const struct rf_traced_step *step = traced(inquiry->view->report, moment->event.operation);
    for (uint32_t i = inquiry->moment_count; !step && moment->event.address && i--;) {
        const struct rf_probed_event *other = &inquiry->moments[i].event;
        if (other->address == moment->event.address && other->object == moment->event.object)
            step = traced(inquiry->view->report, other->operation);
    }
    return step ? step->object : "";
}

static const char *name_of(const struct rf_inquiry *inquiry, const struct rf_moment *moment) {
    struct rf_report_view *view = inquiry->view;
    const struct rf_traced_step *step = traced(view->report, moment->event.operation);
    if (step) return rf_report_mention(view, step);
    struct rf_traced_step untaken = {moment->event.thread_number, moment->event.kind,
                                     .object = object_of(inquiry, moment)};
    return rf_pool_text(view->pool, "%s%s%s", rf_report_mention(view, &untaken), *moment->place ? " at " : "",
                        moment->place);
}

static const char *again(const struct rf_inquiry *inquiry, const struct rf_moment *moment) {
    uint32_t times = 1;
    for (const struct rf_moment *at = inquiry->moments; at < moment; at++)
        times += !rf_is_answer(at) && at->event.thread == moment->event.thread &&
                 at->event.kind == moment->event.kind && at->event.address == moment->event.address && *at->place &&
                 !strcmp(at->place, moment->place);
    const char *name = name_of(inquiry, moment);
    return times == 1 || inquiry->after ? name : rf_pool_text(inquiry->view->pool, "%s (time %u there)", name, times);
}

static void put_answer(FILE *out, const struct rf_inquiry *inquiry, const struct rf_moment *answer,
                       struct rf_ordering *ordering) {
    struct rf_report_view *view = inquiry->view;
    const struct rf_moment *moment = step_of_answer(inquiry, answer);
    const struct rf_traced_step *missed = traced(view->report, moment->event.missed);
    const char *name = again(inquiry, moment), *newer = missed ? rf_report_mention(view, missed) : "a newer store";
    ordering->operations[0] = moment->event.operation;
    switch (answer->event.answer.question) {
    case RF_ASK_READ: fprintf(out, "%s misses %s", name, newer); break;
    case RF_ASK_PLACE: fprintf(out, "%s is ordered before %s, which ran first", name, newer); break;
    case RF_ASK_WAITER: fprintf(out, "%s wakes a thread that has not waited longest", name); return;
    case RF_ASK_WAKE_UP: fprintf(out, "%s ends spuriously", name); return;
    case RF_ASK_WEAK_CAS: fprintf(out, "%s fails spuriously", name); return;
    case RF_ASK_REUSE: fputs("the allocator gives a freed block out again", out); return;
    case RF_ASK_PHASE: fputs("the clock is about to begin a new second", out); return;
    case RF_ASK_TIMER: fprintf(out, "a timer expires just before %s", name); return;
    case RF_ASK_FAULT: fprintf(out, "%s meets a fault", name); return;
    case RF_ASK_SIGNAL: fputs("a signal comes from outside", out); return;
    case RF_ASK_ALONE: fprintf(out, "every other thread stops at %s", name); return;
    default: fprintf(out, "the choice at %s comes out as %u", name, answer->event.answer.answer); return;
    }
    ordering->operations[1] = moment->event.missed;
    if (missed) ordering->then = rf_report_place(view, rf_user_frame(missed->stack), true);
}

static struct rf_ordering put_premise(FILE *out, const struct rf_inquiry *inquiry, struct rf_premise premise) {
    struct rf_pool *pool = inquiry->view->pool;
    const struct rf_moment *first = &inquiry->moments[premise.first];
    struct rf_ordering ordering = {
        rf_condition_of(inquiry, premise), rf_pool_text(pool, "%s", first->place), "", {first->event.operation}};
    if (premise.then == RF_NONE) {
        put_answer(out, inquiry, first, &ordering);
        return ordering;
    }
    const struct rf_moment *then = &inquiry->moments[premise.then];
    const char *verb = first->event.flags & RF_STEP_TIMED_OUT && first->event.kind != RF_OP_SLEEP ? "times out"
                       : first->event.kind == RF_OP_SLEEP                                         ? "ends"
                                                                                                  : "comes";
    fprintf(out, "%s %s before %s", again(inquiry, first), verb, again(inquiry, then));
    ordering.then = rf_pool_text(pool, "%s", then->place);
    ordering.operations[1] = then->event.operation;
    return ordering;
}

static void put_evidence(FILE *out, const struct rf_inquiry *inquiry) {
    const struct rf_probe_reply *keeping = &inquiry->keeping, *breaking = &inquiry->breaking;
    if (keeping->kept_and_failed == keeping->kept)
        fprintf(out, "All %u", keeping->kept);
    else
        fprintf(out, "%u of %u", keeping->kept_and_failed, keeping->kept);
    fprintf(out, " executions that kept to this failed");
    if (breaking->kept)
        fprintf(out, ", and %u of %u that broke %s", breaking->kept_and_failed, breaking->kept,
                inquiry->count > 1 ? "one part" : "it");
    fputc('.', out);
}

static int by_first(const void *a, const void *b) {
    return (int)((const struct rf_premise *)a)->first - (int)((const struct rf_premise *)b)->first;
}

/* So that a later campaign can tell whether it has come to the two accesses. */
static void add_racing_steps(const struct rf_inquiry *inquiry, struct rf_cause *cause) {
    const struct rf_report *report = inquiry->view->report;
    for (uint32_t i = 0; report->verdict.kind == RF_DATA_RACE && i < inquiry->moment_count; i++) {
        const struct rf_probed_event *event = &inquiry->moments[i].event;
        const struct rf_traced_step *step = traced(report, event->operation);
        if (step && step->flags & RF_STEP_FAULTY)
            RF_POOL_APPEND(inquiry->view->pool, cause->orderings, cause->count,
                           (struct rf_ordering){{.first = event->key}, .first = "", .then = ""});
    }
}

struct rf_cause rf_word_cause(const struct rf_inquiry *inquiry) {
    struct rf_report_view *view = inquiry->view;
    struct rf_cause cause = {.after = inquiry->after};
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    uint32_t start = inquiry->after ? rf_step_of_operation(view->report, inquiry->moments[0].event.operation) : RF_NONE;
    for (uint32_t i = 1; inquiry->after && start == RF_NONE && i < inquiry->moment_count; i++)
        start = rf_step_of_operation(view->report, inquiry->moments[i].event.operation);
    if (start != RF_NONE)
        fprintf(out, "With the steps before %llu as they were, it", rf_step_number(view->report, start));
    else
        fputs(inquiry->after ? "With the earlier steps as they were, it" : "It", out);
    if (inquiry->count) qsort(inquiry->premises, inquiry->count, sizeof *inquiry->premises, by_first);
    for (uint32_t i = 0; i < inquiry->count; i++) {
        fputs(!i ? " fails when " : i + 1 < inquiry->count ? ", " : ", and ", out);
        struct rf_ordering ordering = put_premise(out, inquiry, inquiry->premises[i]);
        RF_POOL_APPEND(view->pool, cause.orderings, cause.count, ordering);
    }
    if (inquiry->count) {
        fputs(". ", out);
        put_evidence(out, inquiry);
    } else {
        fprintf(out, " needs no particular order of the threads: %u of %u random executions failed.",
                inquiry->keeping.failed, inquiry->keeping.runs);
    }
    cause.text = rf_draft_close(&draft, view->pool).data;
    add_racing_steps(inquiry, &cause);
    return cause;
}
