/* render_calls.c: the calls to an object, with a column for each thread.
 *
 * Invariant: a row is one moment, so a call that no other begins or returns in takes one, and any other takes two.
 */
#include "supervisor/report/report_view.h"
#include "supervisor/support/escape.h"

enum { WIDEST = 40, GAP = 3, PHASE_WIDTH = 10 };

static const char *const phase_names[RF_PHASE_COUNT] = {"before", "together", "after"};

struct table {
    FILE *out;
    const struct rf_report *report;
    uint32_t threads[RF_MOST_CALLS], thread_count; /* in order */
    size_t width;
    unsigned phase;
};

static uint64_t end_of(const struct rf_traced_call *call) { return call->returned ? call->returned : UINT64_MAX; }

static bool has_moment_inside(const struct rf_report *report, const struct rf_traced_call *call) {
    for (const struct rf_traced_call *other = report->calls; other < report->calls + report->call_count; other++)
        if ((other->began > call->began && other->began < end_of(call)) ||
            (other->returned > call->began && other->returned < end_of(call)))
            return true;
    return false;
}

static const char *outcome_of(struct rf_pool *pool, const struct rf_traced_call *call, bool stands_alone) {
    const char *outcome = *call->outcome || !stands_alone ? call->outcome : "returns";
    return rf_pool_text(pool, "%s%s%s%s", stands_alone ? "" : call->text, stands_alone || !*outcome ? "" : " ", outcome,
                        call->is_blamed ? "  <--" : "");
}

static bool is_in_call(const struct rf_report *report, uint32_t thread, uint64_t moment) {
    for (const struct rf_traced_call *call = report->calls; call < report->calls + report->call_count; call++)
        if (call->thread == thread && call->began < moment && moment < end_of(call)) return true;
    return false;
}

/* Blanks wait for what follows them, so that no line ends in one. */
static void put_row(struct table *table, const struct rf_traced_call *call, uint64_t moment, const char *text) {
    const char *phase = call->phase != table->phase ? phase_names[call->phase] : "";
    size_t blanks = PHASE_WIDTH - strlen(phase);
    table->phase = call->phase;
    fprintf(table->out, "    %s", phase);
    for (uint32_t i = 0; i < table->thread_count; i++) {
        uint32_t thread = table->threads[i];
        const char *cell = thread == call->thread ? text : is_in_call(table->report, thread, moment) ? "|" : "";
        size_t size = strnlen(cell, table->width);
        if (size) fprintf(table->out, "%*s", (int)blanks, "");
        rf_put_plain(table->out, (struct rf_bytes){cell, size});
        blanks = (size ? 0 : blanks) + table->width + GAP - size;
    }
    fputc('\n', table->out);
}

static void add_thread(struct table *table, uint32_t thread) {
    uint32_t at = 0;
    while (at < table->thread_count && table->threads[at] < thread) at++;
    if (at < table->thread_count && table->threads[at] == thread) return;
    memmove(&table->threads[at + 1], &table->threads[at], (table->thread_count++ - at) * sizeof thread);
    table->threads[at] = thread;
}

static void put_table(struct table *table, struct rf_pool *pool) {
    const struct rf_report *report = table->report;
    bool is_open[RF_MOST_CALLS] = {0};
    for (uint32_t next = 0;;) {
        const struct rf_traced_call *ending = NULL;
        for (uint32_t i = 0; i < next; i++)
            if (is_open[i] && (!ending || end_of(&report->calls[i]) < end_of(ending))) ending = &report->calls[i];
        if (next < report->call_count && (!ending || report->calls[next].began < end_of(ending))) {
            const struct rf_traced_call *call = &report->calls[next];
            is_open[next] = has_moment_inside(report, call);
            put_row(table, call, call->began, is_open[next++] ? call->text : outcome_of(pool, call, false));
        } else if (ending) {
            is_open[ending - report->calls] = false;
            put_row(table, ending, end_of(ending), outcome_of(pool, ending, true));
        } else {
            return;
        }
    }
}

void rf_render_calls(FILE *out, const struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    struct table table = {out, report, .phase = RF_PHASE_COUNT};
    if (!report->call_count) return;
    for (const struct rf_traced_call *call = report->calls; call < report->calls + report->call_count; call++) {
        add_thread(&table, call->thread);
        bool is_split = has_moment_inside(report, call);
        size_t width = RF_MAX(strlen(outcome_of(view->pool, call, is_split)), strlen(call->text));
        table.width = RF_MIN(RF_MAX(table.width, width), WIDEST);
    }
    fprintf(out, "\n  The calls, as they began and returned:\n    %*s", PHASE_WIDTH, "");
    for (uint32_t i = 0; i < table.thread_count; i++)
        fprintf(out, "T%-*u", i + 1 < table.thread_count ? (int)(table.width + GAP - 1) : 0, table.threads[i]);
    fputc('\n', out);
    put_table(&table, view->pool);
    for (uint32_t i = 0; i < RF_MOST_NEAREST && report->nearest[i] && *report->nearest[i]; i++) {
        fputs(i ? "    " : "\n  The nearest that one call at a time comes:\n    ", out);
        rf_put_plain(out, rf_bytes_of(report->nearest[i]));
        fputc('\n', out);
    }
}

void rf_put_calls_json(FILE *out, const struct rf_report *report) {
    if (!report->call_count) return;
    fputs(", \"calls\": [", out);
    for (const struct rf_traced_call *call = report->calls; call < report->calls + report->call_count; call++) {
        uint32_t began = rf_step_of_operation(report, call->began),
                 returned = rf_step_of_operation(report, call->returned);
        fprintf(out,
                "%s{\"thread\": %u, \"phase\": \"%s\", \"began\": %llu, \"returned\": %llu, \"blamed\": %s, \"call\": ",
                call > report->calls ? ", " : "", call->thread, phase_names[call->phase],
                began == RF_NONE ? 0 : rf_step_number(report, began),
                returned == RF_NONE ? 0 : rf_step_number(report, returned), call->is_blamed ? "true" : "false");
        rf_put_json(out, call->text);
        rf_put_text_member(out, "outcome", call->outcome);
        fputc('}', out);
    }
    fputs("], \"nearest\": [", out);
    for (uint32_t i = 0; i < RF_MOST_NEAREST && report->nearest[i] && *report->nearest[i]; i++) {
        fputs(i ? ", " : "", out);
        rf_put_json(out, report->nearest[i]);
    }
    fputc(']', out);
}
