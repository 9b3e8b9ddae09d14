/* confirm.c: from what the search saw to a report.
 *
 * Invariant: a finding is reported only if a fresh process on kernel threads shows it again, its schedule is saved
 * before the report is printed, and one fault is reported once.
 */
#include "supervisor/explain/explain.h"

#include <inttypes.h>

static bool is_of_timing(const struct rf_summary_finding *finding) {
    return finding->needs_delay && rf_is_failed_check(finding->verdict.kind);
}

bool rf_is_enough(const struct rf_campaign *campaign) {
    const struct rf_summary *summary = &campaign->task.summary;
    const struct rf_summary_finding *last = &summary->findings[summary->finding_count - 1];
    if (campaign->task.options.client && last->verdict.kind == RF_TIMEOUT) return true; /* each costs --timeout */
    return !campaign->task.options.keep_going && !is_of_timing(last);
}

/* A traced run on kernel threads is much slower than the search was, but one that strays may never end. */
static bool shows_again(struct rf_task *task, struct rf_rerun *rerun, const struct rf_schedule *schedule,
                        enum rf_finding_kind kind) {
    uint64_t typical = task->summary.time / RF_MAX(task->summary.executions, 1U);
    uint64_t patience = 60 * RF_ONE_SECOND + 4 * task->options.settings.timeout + 200 * typical;
    if (schedule->stretch_count) patience += 20 * task->summary.time;
    rf_rerun_close(rerun);
    task->summary.confirm_executions++;
    return rf_rerun_replay(task, rerun, schedule, patience) && rerun->view.report->verdict.kind == kind;
}

static bool is_suppressed_by_program(struct rf_campaign *campaign, const struct rf_report *report) {
    struct rf_suppressions own;
    const char *error = rf_suppressions_parse(&campaign->task.pool, rf_bytes_of(report->suppressions), &own);
    if (error) rf_console_say("in the program's __lsan_default_suppressions, %s", error);
    return rf_suppressions_match(&own, report);
}

/* What the plugin exempts in pass/prepare/patches.c, and GCC does not. */
static bool is_race_of_cxx_library(struct rf_campaign *campaign, const struct rf_report *report) {
    static const char rules[] = "race_top:^std::ctype<char>::narrow(\nrace_top:^std::basic_ios<*>::fill(\n"
                                "race_top:^std::_Sp_atomic<";
    struct rf_suppressions parsed;
    return report->verdict.kind == RF_DATA_RACE &&
           !rf_suppressions_parse(&campaign->task.pool, rf_bytes_of(rules), &parsed) &&
           rf_suppressions_match(&parsed, report);
}

static bool is_unwanted(struct rf_campaign *campaign, const struct rf_rerun *rerun) {
    const struct rf_report *report = rerun->view.report;
    const struct rf_client *client = campaign->task.options.client;
    bool delayed = rerun->schedule.delayed;
    struct rf_summary *summary = &campaign->task.summary;
    if (rf_is_known_finding(campaign, &report->verdict, delayed) || is_race_of_cxx_library(campaign, report))
        return true;
    uint64_t identity = rf_fault_identity(report);
    bool suppressed =
        rf_suppressions_match(&campaign->suppressions, report) || is_suppressed_by_program(campaign, report);
    summary->has_seen_end |=
        suppressed && (rf_is_failed_check(report->verdict.kind) || report->verdict.kind == RF_LEAK);
    if (suppressed) rf_settle_suppressed(campaign, report);
    for (size_t i = 0; !suppressed && i < summary->finding_count; i++) {
        struct rf_summary_finding *known = &summary->findings[i];
        if (known->identity != identity || (!delayed && is_of_timing(known))) continue;
        rf_add_rival(&campaign->task.pool, known, &rerun->view);
        return true;
    }
    return suppressed || (client && client->knows(&report->verdict, report, delayed));
}

/* The same check has now failed without a delay. */
static void withdraw(struct rf_summary *summary, uint64_t identity) {
    size_t kept = 0;
    for (size_t i = 0; i < summary->finding_count; i++)
        if (summary->findings[i].identity != identity) summary->findings[kept++] = summary->findings[i];
    summary->finding_count = kept;
}

static void report(struct rf_task *task, struct rf_rerun *rerun, const struct rf_schedule *found) {
    const struct rf_report *facts = rerun->view.report;
    const char *kind = rf_name_of_finding(facts->verdict.kind);
    rerun->schedule.verdict = facts->verdict;
    task->explanation = &rerun->view.explanation;
    rerun->schedule.needs_delay = rerun->view.needs_delay;
    const char *scene = task->options.scene;
    if (!rerun->child.channel->used_scene) task->options.scene = NULL;
    const char *path = rf_task_save(task, &rerun->schedule, rerun->child.channel->read_input, kind,
                                    facts->verdict.signature, facts->message);
    task->options.scene = scene;
    task->explanation = NULL;
    const char *command = rf_pool_text(&rerun->pool, "rf replay %s", rf_shell_path(&rerun->pool, path));
    rf_rerun_present(task, rerun, path, *path ? command : NULL)->switches_before = rf_schedule_switches(found);
    if (task->options.client) task->options.client->found(&task->summary, &rerun->view);
}

static enum rf_judgement report_if_wanted(struct rf_campaign *campaign, struct rf_rerun *rerun,
                                          const struct rf_schedule *found) {
    if (is_unwanted(campaign, rerun)) return RF_JUDGED_KNOWN;
    rerun->schedule.abstract = found->abstract;
    rf_explain(campaign, rerun, rf_later_by(campaign->judging_since, campaign->task.options.shrink));
    rerun->view.needs_delay = rf_needs_delay(campaign, &rerun->schedule);
    withdraw(&campaign->task.summary, rf_fault_identity(rerun->view.report));
    report(&campaign->task, rerun, found);
    return RF_JUDGED_REPORTED;
}

static void explain_unconfirmed(struct rf_campaign *campaign, const struct rf_rerun *rerun, enum rf_finding_kind kind) {
    struct rf_task *task = &campaign->task;
    const char *instead = rerun->trouble;
    if (!instead && rerun->view.report->verdict.kind == RF_NO_FINDING) instead = "it ended normally";
    if (!instead) instead = rerun->view.report->message;
    task->summary.unconfirmed++;
    if (rerun->trouble && rf_console_interrupts())
        return rf_doubt(campaign, "interrupted before a possible %s in execution %" PRIu64 " had been confirmed",
                        rf_name_of_finding(kind), task->summary.executions);
    const char *what =
        rf_pool_text(&task->pool, "a possible %s in execution %" PRIu64 " did not show again in a fresh process: %s",
                     rf_name_of_finding(kind), task->summary.executions, instead);
    rf_console_say("%s", what);
    rf_doubt(campaign, "%s; the program may depend on something outside it, such as a file or another process", what);
}

/* A replay that fails in another way has failed all the same. */
static bool shows_another(struct rf_task *task, struct rf_rerun *rerun, struct rf_pool *scratch) {
    struct rf_schedule other;
    return !rerun->trouble && rf_received_schedule(&rerun->child, scratch, &other) &&
           other.verdict.kind != RF_NO_FINDING && !other.hurried &&
           shows_again(task, rerun, &other, other.verdict.kind);
}

static enum rf_judgement judge(struct rf_campaign *campaign, struct rf_rerun *rerun, struct rf_pool *scratch,
                               const struct rf_schedule *found, struct rf_schedule *honest) {
    struct rf_task *task = &campaign->task;
    enum rf_finding_kind kind = found->verdict.kind;

    /* Shrinking is wasted on what will not be reported. */
    bool may_be_unwanted = campaign->suppressions.count || task->summary.finding_count ||
                           (task->options.client && task->options.client->has_findings);
    bool shown = may_be_unwanted && shows_again(task, rerun, found, kind);
    if (shown && is_unwanted(campaign, rerun)) return RF_JUDGED_KNOWN;

    if (found->hurried) {
        rf_rerun_close(rerun);
        shown = false;
        if (!rf_holds_up(campaign, found, scratch, honest)) return RF_JUDGED_HURRIED;
    }

    /* Each execution of a timeout would cost --timeout. */
    if (task->options.shrink && kind != RF_TIMEOUT && !rf_console_interrupts()) {
        struct rf_schedule shrunk;
        if (rf_console_is_live()) rf_console_progress("shrinking a failing schedule");
        rf_rerun_close(rerun);
        shown = rf_rerun_shrink(task, campaign->isolation, found, scratch, &shrunk) &&
                shows_again(task, rerun, &shrunk, kind) &&
                !rf_suppressions_match(&campaign->suppressions, rerun->view.report); /* other calls may lead there */
    }
    if (shown || shows_again(task, rerun, found, kind)) return report_if_wanted(campaign, rerun, found);
    if (shows_another(task, rerun, scratch) && report_if_wanted(campaign, rerun, found) == RF_JUDGED_REPORTED)
        return RF_JUDGED_REPORTED;
    explain_unconfirmed(campaign, rerun, kind);
    return RF_JUDGED_UNCONFIRMED;
}

enum rf_judgement rf_judge_finding(struct rf_campaign *campaign, const struct rf_schedule *found) {
    const struct rf_client *client = campaign->task.options.client;
    if (rf_is_known_finding(campaign, &found->verdict, found->delayed)) return RF_JUDGED_KNOWN;
    if (client && !found->hurried && client->knows(&found->verdict, NULL, found->delayed)) {
        rf_settle_finding(campaign, &found->verdict, found->delayed);
        return RF_JUDGED_KNOWN;
    }
    struct rf_pool scratch = {0};
    struct rf_rerun rerun = {0};
    uint64_t began = campaign->judging_since = rf_console_clock();
    struct rf_schedule honest = {0};
    enum rf_judgement judgement = judge(campaign, &rerun, &scratch, found, &honest);
    if (judgement == RF_JUDGED_UNCONFIRMED) {
        rf_pass_from_now(&campaign->task, &found->verdict);
    } else if (judgement != RF_JUDGED_HURRIED) {
        bool needs_delay = judgement == RF_JUDGED_REPORTED ? rerun.view.needs_delay : rerun.schedule.delayed;
        rf_settle_finding(campaign, &found->verdict, needs_delay && found->delayed);
        rf_settle_finding(campaign, &rerun.view.report->verdict, needs_delay);
    }
    rf_rerun_close(&rerun);
    campaign->task.summary.confirm_time += rf_console_clock() - began;
    if (judgement == RF_JUDGED_HURRIED && honest.verdict.kind != RF_NO_FINDING)
        judgement = rf_judge_finding(campaign, &honest);
    rf_pool_empty(&scratch);
    return judgement;
}

/* A timeout is not shrunk, and showing it once more would only cost --timeout. */
enum rf_judgement rf_judge_replay(struct rf_campaign *campaign, struct rf_rerun *rerun) {
    struct rf_schedule found = rerun->schedule;
    found.verdict = rerun->view.report->verdict;
    if (found.verdict.kind == RF_TIMEOUT && !found.hurried) return report_if_wanted(campaign, rerun, &found);
    rf_child_close(&rerun->child);
    return rf_judge_finding(campaign, &found);
}
