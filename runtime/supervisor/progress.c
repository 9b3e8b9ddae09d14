/* progress.c: what a campaign tells its user on the way and at the end, other than findings.
 *
 * Invariant: a campaign without a finding says what it explored, and that this is no proof unless it was complete.
 */
#include "supervisor/campaign.h"

#include <inttypes.h>
#include <stdlib.h>

static struct rf_figure seconds(uint64_t time) {
    struct rf_figure figure;
    snprintf(figure.text, sizeof figure.text, "%" PRIu64 ".%03u s", time / RF_ONE_SECOND,
             (unsigned)(time / RF_ONE_MS % 1000));
    return figure;
}

static struct rf_figure rate(const struct rf_summary *summary) {
    return rf_grouped((uint64_t)((double)summary->executions * (double)RF_ONE_SECOND / (double)(summary->time + 1)));
}

/* To two digits. */
static struct rf_figure roughly(uint64_t number) {
    uint64_t unit = 1;
    while (number / unit >= 100) unit *= 10;
    return rf_grouped((number / unit + (number % unit > unit / 2)) * unit);
}

/* At the rate that the proof has had in this campaign. */
static struct rf_figure time_left(const struct rf_summary *summary) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1}, {"min", 60}, {"h", 3600}, {"days", 86400}, {"years", 31557600}};
    const struct rf_proof_summary *proof = &summary->proof;
    double left = (double)(proof->estimate - proof->executions) / (double)(proof->executions - proof->resumed + 1) *
                  (double)summary->time / (double)RF_ONE_SECOND;
    size_t unit = RF_COUNT(units) - 1;
    while (unit && left < 2 * units[unit].seconds) unit--;
    struct rf_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.25s %s",
             roughly((uint64_t)RF_MIN(left / units[unit].seconds + 1, 1e18)).text, units[unit].name);
    return figure;
}

static bool is_proving(const struct rf_campaign *campaign) {
    const struct rf_proof_summary *proof = &campaign->task.summary.proof;
    return proof->estimate && !proof->is_done &&
           (proof->fits || campaign->task.options.settings.strategy == RF_STRATEGY_SYSTEMATIC);
}

static void put_stats(FILE *out, const struct rf_summary *summary) {
    const struct rf_coverage *coverage = &summary->coverage;
    const uint64_t columns[] = {summary->executions,  summary->steps,  coverage->pairs,  coverage->classes,
                                coverage->call_pairs, coverage->edges, coverage->corpus, summary->finding_count};
    rf_put_seconds(out, summary->time);
    for (size_t i = 0; i < RF_COUNT(columns); i++) fprintf(out, ",%" PRIu64, columns[i]);
    fputc('\n', out);
}

void rf_progress_begin(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    size_t entries = rf_shared_corpus_count(&campaign->corpus);
    rf_console_say("testing %s with --seed=%" PRIu64 "%s", task->summary.command, task->summary.seed,
                   entries ? rf_pool_text(&task->pool, ", resuming from %s", task->options.out) : "");
    campaign->progress.line_at = rf_console_is_live() ? RF_ONE_SECOND / 4 : 5 * RF_ONE_SECOND;
    if (task->options.stats)
        fputs("seconds,executions,steps,reads_from_pairs,reads_from_classes,call_pairs,edges,corpus,findings\n",
              rf_draft_open(&campaign->progress.stats));
}

/* Log lines and rows of figures thin out, so that their number grows with the logarithm of the time. */
void rf_progress_tick(struct rf_campaign *campaign) {
    const struct rf_summary *summary = &campaign->task.summary;
    struct rf_progress *progress = &campaign->progress;
    if (campaign->task.options.client) *campaign->task.options.client->executions = summary->executions;
    if (progress->stats.out && summary->time >= progress->stats_at) {
        put_stats(progress->stats.out, summary);
        progress->stats_at = summary->time + summary->time / 20;
    }
    if (is_proving(campaign) && !progress->has_estimated && summary->time >= RF_ONE_SECOND / 2) {
        progress->has_estimated = true;
        rf_console_say("a proof takes about %s executions; about %s left", roughly(summary->proof.estimate).text,
                       time_left(summary).text);
    }
    if (summary->time < progress->line_at || campaign->task.options.settings.strategy == RF_STRATEGY_INTERACTIVE)
        return;
    progress->line_at =
        summary->time + (rf_console_is_live() ? RF_ONE_SECOND / 8 : RF_MIN(summary->time, 300 * RF_ONE_SECOND));
    char line[256], state[128];
    if (is_proving(campaign))
        snprintf(state, sizeof state, "proof at %.0f%% of about %s, %s left",
                 99.0 * (double)summary->proof.executions / (double)summary->proof.estimate,
                 roughly(summary->proof.estimate).text, time_left(summary).text);
    else
        snprintf(state, sizeof state, "%s classes, last new %" PRIu64 " s ago",
                 rf_grouped(summary->coverage.classes).text, (summary->time - summary->last_new_time) / RF_ONE_SECOND);
    snprintf(line, sizeof line, "%" PRIu64 " s, %s execution%s (%s/s), %s", summary->time / RF_ONE_SECOND,
             rf_grouped(summary->executions).text, rf_plural(summary->executions), rate(summary).text, state);
    rf_console_progress(line);
}

static int compare_outcomes(const void *a, const void *b) {
    const struct rf_summary_outcome *first = a, *second = b;
    return strcmp(first->output.data, second->output.data);
}

static void list_outcomes(struct rf_task *task) {
    struct rf_summary *summary = &task->summary;
    qsort(summary->outcomes, summary->outcome_count, sizeof *summary->outcomes, compare_outcomes);
    rf_console_say("%zu distinct output%s:", summary->outcome_count, rf_plural(summary->outcome_count));
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    for (size_t i = 0; i < summary->outcome_count; i++) {
        const struct rf_summary_outcome *outcome = &summary->outcomes[i];
        fprintf(out, "  %s time%s, as in ", rf_grouped(outcome->count).text, rf_plural(outcome->count));
        rf_put_plain(out, rf_bytes_of(outcome->schedule));
        fputs(outcome->output.size ? "\n" : "\n    (no output)\n", out);
        rf_render_output(out, outcome->output, 0);
    }
    rf_console_write(rf_draft_close(&draft, &task->pool));
}

static void tell_rivals(struct rf_task *task, const struct rf_summary_finding *finding) {
    enum { MOST_NAMED = 20 };
    const char *text = "";
    for (uint32_t i = 1; i < RF_MIN(finding->rival_count, MOST_NAMED + 1U); i++)
        text = rf_pool_text(&task->pool, "%s%s%s", text, i > 1 ? ", " : "", finding->rivals[i]);
    if (finding->rival_count > MOST_NAMED + 1)
        text = rf_pool_text(&task->pool, "%s and %u more", text, finding->rival_count - MOST_NAMED - 1);
    if (!*text) return;
    if (finding->verdict.kind == RF_DATA_RACE)
        rf_console_say("the access that races with %s also races with %s", finding->rivals[0], text);
    else
        rf_console_say("the freed memory that is used at %s is also used at %s", finding->rivals[0], text);
}

static void tell_exceptions(const struct rf_campaign *campaign) {
    const struct rf_summary *summary = &campaign->task.summary;
    for (size_t i = 0; campaign->task.options.unused_suppressions && i < campaign->suppressions.count; i++) {
        const struct rf_suppression *rule = &campaign->suppressions.rules[i];
        if (!rule->used)
            rf_console_say("unused suppression at %s:%u: %s:%s", campaign->task.options.suppressions, rule->line,
                           rule->type, rule->pattern);
    }
    if (summary->suppressed)
        rf_console_say("%" PRIu64 " finding%s suppressed", summary->suppressed, rf_plural(summary->suppressed));
    if (campaign->doubt) rf_console_say("besides, %s", campaign->doubt);
    if (summary->given_up > summary->cut_short && !summary->finding_count)
        rf_console_say("%s execution%s given up as far longer than the rest; those that were run on did end",
                       rf_grouped(summary->given_up).text, rf_plural(summary->given_up));
    if (summary->threads_in_child) rf_console_say("a child process started threads, which were not tested");
    if (summary->cut_short && summary->finished)
        rf_console_say("%s execution%s cut short at --max-steps=%" PRIu64, rf_grouped(summary->cut_short).text,
                       rf_plural(summary->cut_short), campaign->task.options.settings.max_steps);
}

static void tell_length(const struct rf_summary *summary) {
    const struct rf_length *length = &summary->coverage.length;
    if (!summary->abandoned) return;
    char hurried[64] = "";
    if (summary->hurried)
        snprintf(hurried, sizeof hurried, ", %s of them under a fast clock", rf_grouped(summary->hurried).text);
    rf_console_say("%s execution%s abandoned at a horizon, and %s ran to the end%s",
                   rf_grouped(summary->abandoned).text, rf_plural(summary->abandoned),
                   rf_grouped(summary->finished).text, hurried);
    if (length->wholes)
        rf_console_say("a run has up to %s steps, and %s execution%s searched all of one",
                       rf_grouped(length->steps).text, rf_grouped(length->wholes).text, rf_plural(length->wholes));
    else if (length->steps && !length->is_short)
        rf_console_say(
            "of a run's %s steps%s, %s (%.3g%%) were searched, from %s place%s; the rest was checked in few orders",
            rf_grouped(length->steps).text, summary->finished ? "" : " and more",
            rf_grouped(rf_steps_searched(length)).text,
            100.0 * (double)rf_steps_searched(length) / (double)length->steps, rf_grouped(length->places).text,
            rf_plural(length->places));
}

static void tell_proof(const struct rf_campaign *campaign) {
    const struct rf_summary *summary = &campaign->task.summary;
    const struct rf_proof_summary *proof = &summary->proof;
    if (proof->is_done)
        rf_console_say("ran %s execution graph%s, and %s that blocked%s", rf_grouped(proof->graphs).text,
                       rf_plural(proof->graphs), rf_grouped(proof->blocked).text,
                       proof->has_twins ? "; identical threads counted once" : "");
    else if (is_proving(campaign))
        rf_console_say("the proof has run %s of about %s executions, with about %s left%s",
                       rf_grouped(proof->executions).text, roughly(proof->estimate).text, time_left(summary).text,
                       proof->is_saved ? "; run the same command to go on" : "");
    else if (proof->estimate)
        rf_console_say("a proof would take about %s executions; --strategy=systematic makes one",
                       roughly(proof->estimate).text);
    else if (proof->obstacle && campaign->task.options.settings.strategy == RF_STRATEGY_SYSTEMATIC)
        rf_console_say("schedules were enumerated, since no execution graph covers %s", proof->obstacle);
}

static void tell_verdict(const struct rf_campaign *campaign) {
    const struct rf_summary *summary = &campaign->task.summary;
    const struct rf_coverage *coverage = &summary->coverage;
    if (summary->passed && summary->skipped == summary->passed) rf_console_say("every execution skipped a case");
    if (summary->most_threads > 1 || summary->executions > 1) tell_proof(campaign);
    if (summary->most_threads == 1 && summary->executions > 1) rf_console_say("the program never started a thread");
    if (summary->most_threads == 1 && summary->executions == 1 && coverage->complete)
        rf_console_say("the program never started a thread, so there was no other schedule to try");
    else if (coverage->complete)
        rf_console_say("the search is complete: it covered every schedule of this program and input, under %s",
                       campaign->task.options.settings.model == RF_MODEL_SC ? "sequential consistency"
                                                                            : "RC11, which has no load buffering");
    else if (coverage->exhausted)
        rf_console_say("the search ran out of schedules%s%s; this is no proof that others pass",
                       *coverage->bound ? " within its bound: " : "", coverage->bound);
    else
        rf_console_say("this is no proof: schedules that were not tried may still fail");
    if (campaign->task.options.settings.uninstrumented)
        rf_console_say("uninstrumented: threads switched only at library and system calls; rf cannot see data races, "
                       "atomics, weak memory, or a bad access outside such calls unless it crashes");
}

void rf_progress_end(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    const struct rf_summary *summary = &task->summary;
    const struct rf_coverage *coverage = &summary->coverage;
    if (campaign->progress.stats.out) {
        put_stats(campaign->progress.stats.out, summary);
        rf_task_store(task, task->options.stats, rf_draft_close(&campaign->progress.stats, &task->pool));
    }
    if (summary->outcome_count) list_outcomes(task);
    if (summary->error && !summary->finding_count) return tell_length(summary);

    for (size_t i = 0; i < summary->finding_count; i++) tell_rivals(task, &summary->findings[i]);
    tell_exceptions(campaign);
    rf_console_say("%s%s finding%s in %s execution%s, %s (%s/s, %s, seed %" PRIu64 ")",
                   summary->interrupted ? "interrupted; " : "",
                   summary->finding_count ? rf_grouped(summary->finding_count).text : "no",
                   summary->finding_count > 1 ? "s" : "", rf_grouped(summary->executions).text,
                   rf_plural(summary->executions), seconds(summary->time).text, rate(summary).text, summary->isolation,
                   summary->seed);
    if (summary->finding_count && !task->options.keep_going) return;
    if (summary->most_threads != 1)
        rf_console_say("explored: reads-from pairs %s, their classes %s, call pairs %s, edges %s; last new %s ago, in "
                       "execution %s",
                       rf_grouped(coverage->pairs).text, rf_grouped(coverage->classes).text,
                       rf_grouped(coverage->call_pairs).text, rf_grouped(coverage->edges).text,
                       seconds(summary->time - summary->last_new_time).text, rf_grouped(coverage->last_new).text);
    tell_length(summary);
    if (!summary->finding_count) tell_verdict(campaign);
}
