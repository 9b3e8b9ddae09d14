/* slice.c: one campaign over one test, in a copy of rf test's process that tells nobody but its file of results.
 *
 * Invariant: a fault that the suite knew when the slice began is noted as a sighting, and not shrunk or reported again.
 */
#include "protocol/files.h"
#include "supervisor/suite/suite.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/files.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static const struct rf_suite *whole;
static const struct rf_slice *slice;
static struct rf_suite part;

/* Tests differ in their threads and in how they come to a fault, but not in the lines at which it happens. */
static uint64_t identity_of(const struct rf_report *report) {
    enum { MOST_PLACES = 32 };
    uint64_t places[MOST_PLACES], sum = 0;
    size_t count = 0;
    if (report->verdict.kind == RF_DATA_RACE || rf_folded_party(report)) return rf_fault_identity(report);
    for (uint32_t i = 0; i < report->party_count && count < MOST_PLACES; i++) {
        const struct rf_frame *frame = rf_user_frame(report->parties[i].stack);
        if (!frame || !frame->line) continue;
        size_t same = 0;
        places[count] = rf_combine(rf_path_key(frame->file), frame->line);
        while (places[same] != places[count]) same++;
        if (same == count) sum += places[count++];
    }
    if (!count || report->verdict.kind == RF_EXIT_STATUS)
        sum += rf_combine(report->verdict.signature, rf_path_key(slice->test->name));
    return rf_combine(report->verdict.kind, sum);
}

static void sight(const struct rf_verdict *verdict, bool needs_delay, uint64_t identity, const char *schedule) {
    struct rf_suite_sighting sighting = {{*verdict, needs_delay}, identity, rf_pool_text(part.pool, "%s", schedule)};
    RF_POOL_APPEND(part.pool, part.tests->sightings, part.tests->sighting_count, sighting);
}

/* A race's signature is its two sites, so it needs no replay to be known. 0 if no test of the program has had it. */
static uint64_t identity_by_signature(const struct rf_verdict *verdict) {
    if (verdict->kind != RF_DATA_RACE) return 0;
    for (const struct rf_suite_test *test = whole->tests; test < whole->tests + whole->test_count; test++)
        for (size_t i = 0; !strcmp(test->launch->program, slice->test->launch->program) && i < test->sighting_count;
             i++)
            if (test->sightings[i].seen.verdict.signature == verdict->signature) return test->sightings[i].identity;
    return 0;
}

static bool knows(const struct rf_verdict *verdict, const struct rf_report *report, bool delayed) {
    const struct rf_suite_finding *known =
        rf_suite_finding_of(whole, report ? identity_of(report) : identity_by_signature(verdict));
    if (!known || (rf_is_of_timing(known) && !delayed)) return false;
    sight(verdict, delayed, known->identity, "");
    return true;
}

static void found(const struct rf_summary *summary, struct rf_report_view *view) {
    struct rf_pool *pool = part.pool;
    struct rf_summary_finding facts = summary->findings[summary->finding_count - 1];
    struct rf_suite_finding finding = {
        .identity = facts.identity = identity_of(view->report),
        .kind = facts.verdict.kind,
        .needs_delay = facts.needs_delay,
        .message = rf_pool_text(pool, "%s", facts.place.label),
        .location = rf_pool_text(pool, "%s", facts.location),
        .schedule = rf_pool_text(pool, "%s", facts.schedule),
        .text = rf_pool_text(pool, "%s", facts.text),
        .page = "",
    };
    facts.execution += slice->test->tally.executions;
    facts.time += slice->test->tally.time;
    struct rf_draft draft;
    rf_put_json_members(rf_draft_open(&draft), &facts);
    finding.json = rf_draft_close(&draft, pool).data;
    rf_put_sarif_members(rf_draft_open(&draft), summary->folder, &facts);
    finding.sarif = rf_draft_close(&draft, pool).data;
    if (*facts.schedule) {
        finding.page =
            rf_pool_text(pool, "%.*s.html", (int)(strrchr(facts.schedule, '.') - facts.schedule), facts.schedule);
        rf_render_html(rf_draft_open(&draft), view);
        if (rf_store_file(finding.page, rf_draft_close(&draft, view->pool))) finding.page = "";
    }
    rf_suite_add_finding(&part, &finding);
    sight(&facts.verdict, facts.needs_delay, finding.identity, facts.schedule);
    rf_store_results(&part, slice->results); /* in case the slice is cut off */
}

static void ended(const struct rf_summary *summary) {
    const struct rf_coverage *coverage = &summary->coverage;
    struct rf_suite_test *test = part.tests;
    unsigned own_threads = summary->has_processes ? slice->test->own_threads : 0;
    test->tally = (struct rf_tally){
        .slices = 1,
        .executions = summary->executions,
        .finished = summary->finished,
        .passed = summary->passed,
        .skipped = summary->skipped,
        .time = summary->time,
        .suppressed = summary->suppressed,
        .unconfirmed = summary->unconfirmed,
        .has_seen_end = summary->has_seen_end,
        .threads = summary->most_threads - (summary->most_threads > own_threads ? own_threads : 0),
        .complete = coverage->complete,
        .exhausted = coverage->exhausted,
        .coverage = coverage->pairs + coverage->call_pairs + coverage->edges,
        .classes = coverage->classes,
        .honest = summary->honest,
        .fixed_port = summary->error && strstr(summary->error, RF_FIXED_PORT),
    };
    test->error = rf_pool_text(part.pool, "%s", summary->error ? summary->error : "");
    test->needs_time = summary->needs_time;
    part.interrupted = summary->interrupted;
    rf_store_results(&part, slice->results);
}

static struct rf_options options_of(struct rf_pool *pool, const struct rf_client *client) {
    const struct rf_suite_test *test = slice->test;
    struct rf_options options = test->options;
    options.out = rf_test_folder(whole, pool, test);
    options.json = options.junit = options.sarif = options.html = NULL;
    options.time = slice->time;
    options.jobs = slice->jobs;
    options.shrink = slice->shrink;
    options.from = slice->from;
    options.min_executions = 0;
    options.keep_going = true;
    options.client = client;
    options.scene = options.settings.files == RF_FILES_UNDO ? test->launch->scene : NULL;
    options.settings.seed = (uint32_t)rf_combine(rf_combine(whole->seed, rf_path_key(test->name)), test->tally.slices);
    options.settings.ends_first = !test->tally.finished;
    options.settings.shares_ports = whole->options.jobs > 1 && !test->tally.fixed_port;
    if (options.settings.runs != RF_UNLIMITED)
        options.settings.runs -= RF_MIN(test->tally.executions, options.settings.runs - 1);
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (row->verbs & RF_VERB_STORED) rf_option_fix(&options, row->name);
    rf_option_fix(&options, "time");
    rf_option_fix(&options, "seed");
    return options;
}

void rf_run_slice(const struct rf_suite *suite, const struct rf_slice *own) {
    const struct rf_suite_test *test = own->test;
    struct rf_pool pool = {0};
    struct rf_suite_test result = {
        .name = test->name, .group = "", .expected = "", .error = "rf's campaign was cut off"};
    whole = suite, slice = own;
    part = (struct rf_suite){.pool = &pool,
                             .command = "",
                             .folder = "",
                             .failure = "",
                             .shard = 1,
                             .shard_count = 1,
                             .tests = &result,
                             .test_count = 1};

    setpgid(0, 0); /* Ctrl-C comes through the suite */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int descriptor = 0; nothing >= 0 && descriptor <= STDERR_FILENO; descriptor++) dup2(nothing, descriptor);

    struct rf_sighting *sightings = rf_pool_take(&pool, (test->sighting_count + 1) * sizeof *sightings);
    for (size_t i = 0; i < test->sighting_count; i++) sightings[i] = test->sightings[i].seen;
    struct rf_client client = {.input.data = "",
                               .sightings = sightings,
                               .sighting_count = test->sighting_count,
                               .grace = own->grace,
                               .patience = own->patience,
                               .has_findings = suite->finding_count,
                               .honest = test->tally.honest,
                               .executions = own->executions,
                               .knows = knows,
                               .found = found,
                               .ended = ended};
    const char *input = rf_pool_text(&pool, "%s/%s.input", suite->record.folder, test->launch->id);
    if (!access(input, F_OK) && rf_load_file(&pool, input, RF_LARGEST_COPY, &client.input)) {
        result.error = "its standard input is over 256 MB; have it open so large an input by name";
        _exit(rf_store_results(&part, own->results) != 0);
    }
    struct rf_options options = options_of(&pool, &client);
    _exit(rf_supervise_campaign(
        &options,
        &(struct rf_command){.name = test->launch->program, .argv = test->argv, .folder = test->launch->folder}));
}
