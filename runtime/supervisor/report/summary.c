/* summary.c: see summary.h. Fields of the JSON form are added, never renamed or removed. */
#include "supervisor/report/summary.h"
#include "supervisor/formats/schedule_file.h"

#include <inttypes.h>

enum { MOST_PARTIES = 64 };

static const char *copy(struct rf_pool *pool, const char *text) { return rf_pool_copy(pool, text, strlen(text)); }

static struct rf_place place_of(struct rf_pool *pool, const char *label, uint32_t thread, const struct rf_frame *at) {
    struct rf_place place = {.label = copy(pool, label), .function = "", .file = "", .thread = thread};
    if (!at) return place;
    place.function = copy(pool, at->function);
    place.file = copy(pool, at->file);
    place.line = at->line;
    return place;
}

static struct rf_fix fix_of(struct rf_pool *pool, struct rf_report_view *view, const struct rf_repair *repair) {
    struct rf_edit *edits;
    struct rf_fix fix = {"", .count = rf_edits_of(view, repair, &edits)};
    fix.edits = rf_pool_copy(pool, edits, fix.count * sizeof *edits);
    for (uint32_t i = 0; i < fix.count; i++) {
        fix.edits[i].file = copy(pool, edits[i].file);
        fix.edits[i].text = copy(pool, edits[i].text);
        fix.description = rf_pool_text(view->pool, "%sLine %u: %s. ", fix.description, repair->changes[i].line,
                                       rf_report_change(view->pool, &repair->changes[i]));
    }
    fix.description = rf_pool_text(pool, "%sThis is %s.", fix.description, rf_report_check(view->pool, repair));
    return fix;
}

struct rf_summary_finding rf_summarize_report(struct rf_pool *pool, struct rf_report_view *view) {
    const struct rf_report *report = view->report;
    const struct rf_frame *frame = rf_finding_frame(report);
    struct rf_draft text;
    rf_render_report(rf_draft_open(&text), view, false);
    struct rf_summary_finding finding = {
        .verdict = report->verdict,
        .identity = rf_fault_identity(report),
        .schedule = "",
        .location = copy(pool, rf_report_place(view, frame, true)),
        .object = copy(pool, report->object),
        .text = rf_draft_close(&text, pool).data,
        .place = place_of(pool, report->message, report->party_count ? report->parties[0].thread : RF_NONE, frame),
        .stale_reads = view->stale_reads,
        .weak_memory = view->stale_steps,
        .rc11_only = view->rc11_only,
        .needs_delay = view->needs_delay,
    };
    for (uint32_t i = 0; i < RF_MIN(report->party_count, (uint32_t)MOST_PARTIES); i++) {
        const struct rf_party *party = &report->parties[i];
        const char *label = rf_pool_text(view->pool, "%s %s", rf_report_thread(view, party->thread),
                                         party->role + (*party->role == ' '));
        RF_POOL_APPEND(pool, finding.parties, finding.party_count,
                       place_of(pool, label, party->thread, rf_user_frame(party->stack)));
    }
    for (uint32_t i = 0; i < report->step_count; i++) {
        const struct rf_traced_step *step = &report->steps[i];
        if (!view->matters[i]) continue;
        RF_POOL_APPEND(pool, finding.steps, finding.step_count,
                       place_of(pool, rf_report_action(view, step), step->thread, rf_user_frame(step->stack)));
    }
    rf_put_explanation_json(rf_draft_open(&text), view);
    rf_put_calls_json(text.out, report);
    finding.explanation = rf_draft_close(&text, pool).data;
    for (size_t i = 0; i < RF_REPAIR_SORTS; i++) finding.fixes[i] = fix_of(pool, view, &view->explanation.repairs[i]);
    return finding;
}

static void put_text(FILE *out, const char *name, const char *text) {
    fprintf(out, ", \"%s\": ", name);
    rf_put_json(out, text);
}

static void put_count(FILE *out, const char *name, uint64_t count) { fprintf(out, ", \"%s\": %" PRIu64, name, count); }
static void put_flag(FILE *out, const char *name, bool on) {
    fprintf(out, ", \"%s\": %s", name, on ? "true" : "false");
}

static void put_time(FILE *out, const char *name, uint64_t time) {
    fprintf(out, ", \"%s\": ", name);
    rf_put_seconds(out, time);
}

void rf_put_json_members(FILE *out, const struct rf_summary_finding *finding) {
    fprintf(out, "\"kind\": \"%s\"", rf_name_of_finding(finding->verdict.kind));
    put_count(out, "execution", finding->execution);
    put_time(out, "seconds", finding->time);
    put_text(out, "schedule", finding->schedule);
    put_text(out, "message", finding->place.label);
    put_text(out, "location", finding->location);
    put_text(out, "file", finding->place.file);
    put_count(out, "line", finding->place.line);
    put_text(out, "function", finding->place.function);
    put_text(out, "object", finding->object);
    fprintf(out, ", \"signature\": \"%016" PRIx64 "\"", finding->verdict.signature);
    put_count(out, "context_switches", finding->switches);
    put_count(out, "context_switches_before", finding->switches_before);
    put_count(out, "steps_shown", finding->step_count);
    if (finding->explanation) fputs(finding->explanation, out);
    put_flag(out, "witnessed", finding->verdict.witnessed);
    put_count(out, "stale_reads", finding->stale_reads);
    put_flag(out, "weak_memory", finding->weak_memory);
    put_flag(out, "rc11_only", finding->rc11_only);
    put_flag(out, "needs_delay", finding->needs_delay);
}

static void put_coverage(FILE *out, const struct rf_summary *summary) {
    const struct rf_coverage *coverage = &summary->coverage;
    fprintf(out, ",\n \"coverage\": {\"reads_from_pairs\": %" PRIu64, coverage->pairs);
    put_count(out, "reads_from_classes", coverage->classes);
    put_count(out, "call_pairs", coverage->call_pairs);
    put_count(out, "edges", coverage->edges);
    put_count(out, "corpus", coverage->corpus);
    put_count(out, "last_new_execution", coverage->last_new);
    put_time(out, "last_new_seconds", summary->last_new_time);
    fputc('}', out);
}

static void put_proof(FILE *out, const struct rf_proof_summary *proof) {
    fprintf(out, ",\n \"proof\": {\"graphs\": %" PRIu64, proof->graphs);
    put_count(out, "blocked", proof->blocked);
    put_count(out, "estimate", proof->estimate);
    put_count(out, "resumed", proof->resumed);
    put_flag(out, "saved", proof->is_saved);
    put_flag(out, "symmetry", proof->has_twins);
    put_text(out, "obstacle", proof->obstacle ? proof->obstacle : "");
    fputc('}', out);
}

void rf_render_json(FILE *out, const struct rf_summary *summary) {
    fputs("{\"version\": 1", out);
    put_count(out, "executions", summary->executions);
    put_time(out, "seconds", summary->time);
    put_count(out, "seed", summary->seed);
    put_text(out, "isolation", summary->isolation);
    put_flag(out, "complete", summary->coverage.complete);
    put_count(out, "unconfirmed", summary->unconfirmed);
    put_count(out, "suppressed", summary->suppressed);
    put_count(out, "finished", summary->finished);
    put_count(out, "cut_short", summary->cut_short);
    put_count(out, "abandoned", summary->abandoned);
    put_count(out, "hurried", summary->hurried);
    put_count(out, "steps", summary->steps);
    put_count(out, "pass_steps", summary->coverage.length.steps);
    put_count(out, "pass_steps_searched", rf_steps_searched(&summary->coverage.length));
    put_count(out, "threads", summary->most_threads);
    put_count(out, "confirm_executions", summary->confirm_executions);
    put_time(out, "confirm_seconds", summary->confirm_time);
    put_flag(out, "exhausted", summary->coverage.exhausted);
    put_text(out, "bound", summary->coverage.bound);
    put_flag(out, "interrupted", summary->interrupted);
    put_flag(out, "diverged", summary->diverged);
    put_text(out, "command", summary->command);
    if (summary->error) put_text(out, "error", summary->error);
    if (summary->saved_cause) put_text(out, "saved_cause", summary->saved_cause);
    if (summary->is_of_orders) rf_put_orders_json(out, summary->orders);
    put_coverage(out, summary);
    put_proof(out, &summary->proof);
    fputs(",\n \"outcomes\": [", out);
    for (size_t i = 0; i < summary->outcome_count; i++) {
        fprintf(out, "%s\n  {\"output\": ", i ? "," : "");
        rf_put_json_bytes(out, summary->outcomes[i].output);
        put_count(out, "count", summary->outcomes[i].count);
        put_text(out, "schedule", summary->outcomes[i].schedule);
        fputc('}', out);
    }
    fputs("],\n \"findings\": [", out);
    for (size_t i = 0; i < summary->finding_count; i++) {
        fputs(i ? ",\n  " : "\n  ", out);
        fputc('{', out);
        rf_put_json_members(out, &summary->findings[i]);
        fputc('}', out);
    }
    fputs("]}\n", out);
}
