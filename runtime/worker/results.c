/* results.c: see results.h. */
#include "worker/results.h"

#include "arch/glibc.h"
#include "arch/machine.h"
#include "os/io/descriptors.h"
#include "sched/checks/checks.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/orders/overrides.h"
#include "sched/progress/hangs.h"
#include "sched/tree/tree.h"
#include "search/stops.h"
#include "worker/link.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>

enum { LONGEST_OUTCOME = 1 << 20, REMARK_SIZE = 80, SLACK_BEATS = 50 };

static RF_WORKER struct results {
    uint64_t beats_before, steps_before; /* the branch that it is in */
    bool save_requested, outcomes_overflowed;
    uint64_t outcome_hashes[RF_MAX_OUTCOMES];
} *results;

void rf_results_init(void) { results = rf_keep(sizeof *results); }
void rf_request_save(void) { results->save_requested = true; }

void rf_results_begin(void) { rf_channel->first_beat = rf_channel->heartbeat - results->beats_before; }
static uint64_t beats(void) { return rf_channel->heartbeat - rf_channel->first_beat; }
bool rf_is_far_longer(void) { return beats() > 2 * rf_channel->longest_beats + SLACK_BEATS; }

void rf_results_branch(void) {
    uint64_t before = beats();
    rf_results_init();
    results->beats_before = before;
    results->steps_before = rf_steps_taken();
    rf_results_begin();
}

void rf_results_resume(uint64_t heartbeat) { rf_channel->first_beat += rf_channel->heartbeat - heartbeat; }

bool rf_is_ignored(uint64_t signature) {
    for (uint32_t i = 0; i < rf_channel->ignored_count; i++)
        if (rf_channel->ignored[i] == signature) return true;
    return false;
}

/* The end of a long output is given as a hash, so that two that differ only there stay two. */
static size_t read_output(char *text) {
    uint64_t hash = 0, more = 0;
    for (long part; (part = rf_syscall(SYS_pread64, 1, text, LONGEST_OUTCOME, LONGEST_OUTCOME + more)) > 0;) {
        hash = rf_combine(hash, rf_hash_bytes(text, (size_t)part));
        more += (uint64_t)part;
    }
    long size = rf_syscall(SYS_pread64, 1, text, LONGEST_OUTCOME, 0);
    if (more && size > 0)
        size += snprintf(text + size, REMARK_SIZE, "\n[and %" PRIu64 " more bytes, with the hash %016" PRIx64 "]\n",
                         more, hash);
    return (size_t)RF_MAX(size, 0);
}

static void note_outcome(const struct rf_outcome *outcome) {
    rf_channel->found_arena = rf_found_room;
    char *text = rf_arena_take(&rf_channel->found_arena, LONGEST_OUTCOME + REMARK_SIZE);
    size_t size = read_output(text);
    rf_syscall(SYS_ftruncate, 1, 0);
    if (outcome->ending != RF_ENDED_NORMALLY) return;
    uint64_t hash = rf_hash_bytes(text, size);
    uint32_t at = 0;
    while (at < rf_channel->outcome_count && results->outcome_hashes[at] != hash) at++;
    if (at == RF_MAX_OUTCOMES) {
        (void)snprintf(rf_channel->message, sizeof rf_channel->message, "only the first %d distinct outputs are listed",
                       RF_MAX_OUTCOMES);
        if (!results->outcomes_overflowed) rf_worker_send(RF_MESSAGE_NOTICE);
        results->outcomes_overflowed = true;
        return;
    }
    rf_channel->outcome_runs[at]++;
    if (at < rf_channel->outcome_count) return;
    results->outcome_hashes[rf_channel->outcome_count++] = hash;
    rf_show_schedule(outcome->schedule, rf_channel->found_arena);
    rf_channel->text = text;
    rf_channel->text_size = size;
    rf_worker_send(RF_MESSAGE_OUTCOME);
}

void rf_offer_to_debugger(void) {
    if (!rf_channel->debugger || rf_here()->number != rf_channel->debugged_space) return;
    rf_syscall(SYS_prctl, PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    rf_channel->debugged_pid = rf_here()->real_pid;
    rf_worker_send(RF_MESSAGE_ATTACH);
    rf_syscall(SYS_prctl, PR_SET_PTRACER, 0);
}

static void stop_for_debugger(void *unused) {
    (void)unused;
    if (rf_here()->number == rf_channel->debugged_space)
        rf_syscall(SYS_tgkill, rf_syscall(SYS_getpid), rf_syscall(SYS_gettid), SIGTRAP);
}

void rf_show_fault(bool is_final) {
    if (rf_channel->job != RF_JOB_REPLAY) return;
    /* What the program printed last is often still in the buffer, and says the most. */
    size_t size;
    const char *unflushed = rf_stream_unflushed(stdout, &size);
    if (is_final && rf_stream_descriptor(stdout) == 1 && rf_descriptor(1).kind == RF_FD_OUTPUT && size)
        rf_syscall(SYS_write, 1, unflushed, size);
    if (rf_channel->debugger && is_final) rf_visit_all(stop_for_debugger, NULL, 0);
    if (rf_channel->debugger && !is_final) stop_for_debugger(NULL);
}

static _Noreturn void conclude_replay(const struct rf_outcome *outcome) {
    rf_show_schedule(outcome->schedule, rf_channel->found_arena);
    rf_worker_finish();
}

/* By the end of an execution the program has loaded its libraries. A search that would pass for want of anything to
 * look at is refused. */
void rf_check_first_execution(const struct rf_outcome *outcome) {
    if (outcome->ending != RF_ENDED_NORMALLY) return;
    if (rf_site_numbers.count == 1 && !rf_sites.module_count)
        rf_worker_refuse(
            "the program has rf's runtime, but none of its code is instrumented; compile it with rf-cc or rf-c++, "
            "or add -fpass-plugin");
    if (*rf_channel->settings.stop_at && !rf_sites.layout && !rf_any_site_matches(rf_channel->settings.stop_at))
        rf_worker_refuse(
            "--stop-at matches no function of the program; check the names, and build with -g if they are inlined");
}

static void note_last_place(const struct rf_thread *thread) {
    uint32_t site = thread->actor.op.site;
    const char *function = rf_site_place(site).function;
    const char *file = basename(rf_site_place(site).file);
    if (site)
        (void)snprintf(rf_channel->last_place, sizeof rf_channel->last_place, "; T%u was last in %.120s, at %.80s:%u",
                       thread->actor.id, function, file, rf_site_place(site).line);
}

/* A chooser drops executions that others cover, and the campaign's end cuts off one that is as long as the rest. */
static bool may_never_end(const struct rf_outcome *outcome) {
    if (outcome->cut) return outcome->is_first_cut;
    return outcome->ending == RF_ENDED_ABANDONED && !outcome->dropped && (!rf_is_giving_up() || rf_is_far_longer());
}

static void send_unended(const struct rf_outcome *outcome) {
    rf_channel->unended = (struct rf_unended_facts){.steps = outcome->steps,
                                                    .place = outcome->place,
                                                    .site = rf_site(rf_running()->actor.op.site)->id,
                                                    .counted_steps = outcome->counted_steps,
                                                    .is_first_cut = outcome->is_first_cut,
                                                    .has_sleeper = rf_some_thread_sleeps_long()};
    rf_show_schedule(outcome->schedule, rf_found_room);
    rf_worker_send(RF_MESSAGE_UNENDED);
}

void rf_send_results(const struct rf_outcome *outcome) {
    /* A failure under a fast clock may be the clock's doing. */
    bool hurried = outcome->schedule->hurried, abandoned = outcome->ending == RF_ENDED_ABANDONED;
    bool ended = hurried ? outcome->ending == RF_ENDED_NORMALLY : !abandoned;
    rf_channel->stuck = false;
    rf_count(&rf_channel->steps, outcome->steps - results->steps_before);
    rf_count(&rf_channel->finished, ended);
    rf_count(&rf_channel->passed, outcome->ending == RF_ENDED_NORMALLY);
    rf_count(&rf_channel->skipped, outcome->ending == RF_ENDED_NORMALLY && rf_has_skipped());
    rf_count(&rf_channel->hurried, ended && hurried);
    rf_count(&rf_channel->abandoned, outcome->cut);
    rf_count(&rf_channel->cut_short, abandoned && outcome->counted_steps >= rf_channel->settings.max_steps);
    if (ended) rf_channel->longest_beats = RF_MAX(rf_channel->longest_beats, beats());
    if (abandoned && !outcome->dropped && !outcome->cut) note_last_place(rf_running());
    rf_channel->most_threads = RF_MAX(rf_channel->most_threads, rf_thread_count());
    if (!rf_channel->instrumented_threads) rf_channel->instrumented_threads = rf_threads_are_instrumented();
    if (rf_channel->job == RF_JOB_REPLAY) conclude_replay(outcome);
    if (rf_channel->job != RF_JOB_SEARCH && rf_channel->job != RF_JOB_TRIALS) return;
    if (rf_order_table) rf_list_compiled_orders();

    if (rf_channel->settings.outcomes) note_outcome(outcome);
    if (results->save_requested) {
        results->save_requested = false;
        rf_show_schedule(outcome->schedule, rf_found_room);
        rf_worker_send(RF_MESSAGE_SAVE);
    }
    if (may_never_end(outcome)) send_unended(outcome);
    const struct rf_verdict *verdict = &outcome->schedule->verdict;
    uint64_t key = rf_finding_key(verdict, outcome->schedule->delayed);
    if (outcome->ending == RF_ENDED_IN_FINDING && !rf_is_ignored(verdict->signature) && !rf_is_ignored(key) &&
        !rf_is_ignored(rf_context_key(verdict))) {
        if (rf_channel->ignored_count == RF_MAX_IGNORED) rf_worker_finish();
        rf_channel->ignored[rf_channel->ignored_count++] = key;
        rf_show_schedule(outcome->schedule, rf_found_room);
        rf_worker_send(RF_MESSAGE_FINDING);
    }
}
