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

void rf_add_rival(struct rf_pool *pool, struct rf_summary_finding *finding, const struct rf_report_view *view) {
    const struct rf_party *rival = rf_folded_party(view->report);
    if (!rival) return;
    const char *place = rf_report_place(view, rf_user_frame(rival->stack), true);
    for (uint32_t i = 0; i < finding->rival_count; i++)
        if (!strcmp(finding->rivals[i], place)) return;
    RF_POOL_APPEND(pool, finding->rivals, finding->rival_count, copy(pool, place));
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
        const char *label = rf_pool_text(view->pool, "%s %s", rf_report_thread(view, party->thread), party->role);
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
    rf_add_rival(pool, &finding, view);
    return finding;
}

static void put_rivals(FILE *out, const char *name, const struct rf_summary_finding *finding,
                       enum rf_finding_kind kind) {
    fprintf(out, ", \"%s\": [", name);
    for (uint32_t i = 1; finding->verdict.kind == kind && i < finding->rival_count; i++)
        fputs(i > 1 ? ", " : "", out), rf_put_json(out, finding->rivals[i]);
    fputc(']', out);
}

void rf_put_json_members(FILE *out, const struct rf_summary_finding *finding) {
    fprintf(out, "\"kind\": \"%s\"", rf_name_of_finding(finding->verdict.kind));
    rf_put_count_member(out, "execution", finding->execution);
    rf_put_time_member(out, "seconds", finding->time);
    rf_put_text_member(out, "schedule", finding->schedule);
    rf_put_text_member(out, "message", finding->place.label);
    rf_put_text_member(out, "location", finding->location);
    rf_put_text_member(out, "file", finding->place.file);
    rf_put_count_member(out, "line", finding->place.line);
    rf_put_text_member(out, "function", finding->place.function);
    rf_put_text_member(out, "object", finding->object);
    fprintf(out, ", \"signature\": \"%016" PRIx64 "\"", finding->verdict.signature);
    rf_put_count_member(out, "context_switches", finding->switches);
    rf_put_count_member(out, "context_switches_before", finding->switches_before);
    rf_put_count_member(out, "steps_shown", finding->step_count);
    if (finding->explanation) fputs(finding->explanation, out);
    put_rivals(out, "also_races_with", finding, RF_DATA_RACE);
    put_rivals(out, "also_used_at", finding, RF_USE_AFTER_FREE);
    rf_put_flag_member(out, "witnessed", finding->verdict.witnessed);
    rf_put_count_member(out, "stale_reads", finding->stale_reads);
    rf_put_flag_member(out, "weak_memory", finding->weak_memory);
    rf_put_flag_member(out, "rc11_only", finding->rc11_only);
    rf_put_flag_member(out, "needs_delay", finding->needs_delay);
}

static void put_coverage(FILE *out, const struct rf_summary *summary) {
    const struct rf_coverage *coverage = &summary->coverage;
    fprintf(out, ",\n \"coverage\": {\"reads_from_pairs\": %" PRIu64, coverage->pairs);
    rf_put_count_member(out, "reads_from_classes", coverage->classes);
    rf_put_count_member(out, "call_pairs", coverage->call_pairs);
    rf_put_count_member(out, "edges", coverage->edges);
    rf_put_count_member(out, "corpus", coverage->corpus);
    rf_put_count_member(out, "last_new_execution", coverage->last_new);
    rf_put_time_member(out, "last_new_seconds", summary->last_new_time);
    fputc('}', out);
}

static void put_proof(FILE *out, const struct rf_proof_summary *proof) {
    fprintf(out, ",\n \"proof\": {\"graphs\": %" PRIu64, proof->graphs);
    rf_put_count_member(out, "blocked", proof->blocked);
    rf_put_count_member(out, "estimate", proof->estimate);
    rf_put_count_member(out, "resumed", proof->resumed);
    rf_put_flag_member(out, "saved", proof->is_saved);
    rf_put_flag_member(out, "symmetry", proof->has_twins);
    rf_put_text_member(out, "obstacle", proof->obstacle ? proof->obstacle : "");
    fputc('}', out);
}

void rf_render_json(FILE *out, const struct rf_summary *summary) {
    fputs("{\"version\": 1", out);
    rf_put_count_member(out, "executions", summary->executions);
    rf_put_time_member(out, "seconds", summary->time);
    rf_put_count_member(out, "seed", summary->seed);
    rf_put_text_member(out, "isolation", summary->isolation);
    rf_put_flag_member(out, "complete", summary->coverage.complete);
    rf_put_count_member(out, "unconfirmed", summary->unconfirmed);
    rf_put_count_member(out, "suppressed", summary->suppressed);
    rf_put_count_member(out, "finished", summary->finished);
    rf_put_count_member(out, "cut_short", summary->cut_short);
    rf_put_count_member(out, "abandoned", summary->abandoned);
    rf_put_count_member(out, "hurried", summary->hurried);
    rf_put_count_member(out, "steps", summary->steps);
    rf_put_count_member(out, "pass_steps", summary->coverage.length.steps);
    rf_put_count_member(out, "pass_steps_searched", rf_steps_searched(&summary->coverage.length));
    rf_put_count_member(out, "threads", summary->most_threads);
    rf_put_count_member(out, "confirm_executions", summary->confirm_executions);
    rf_put_time_member(out, "confirm_seconds", summary->confirm_time);
    rf_put_flag_member(out, "exhausted", summary->coverage.exhausted);
    rf_put_text_member(out, "bound", summary->coverage.bound);
    rf_put_flag_member(out, "interrupted", summary->interrupted);
    rf_put_flag_member(out, "diverged", summary->diverged);
    rf_put_text_member(out, "command", summary->command);
    if (summary->error) rf_put_text_member(out, "error", summary->error);
    if (summary->saved_cause) rf_put_text_member(out, "saved_cause", summary->saved_cause);
    if (summary->is_of_orders) rf_put_orders_json(out, summary->orders);
    put_coverage(out, summary);
    put_proof(out, &summary->proof);
    fputs(",\n \"outcomes\": [", out);
    for (size_t i = 0; i < summary->outcome_count; i++) {
        fprintf(out, "%s\n  {\"output\": ", i ? "," : "");
        rf_put_json_bytes(out, summary->outcomes[i].output);
        rf_put_count_member(out, "count", summary->outcomes[i].count);
        rf_put_text_member(out, "schedule", summary->outcomes[i].schedule);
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
