/* campaign.h: the state of one `rf run`, shared by the files that run it.
 *
 * Invariant: all workers are on one rung of the isolation ladder, and move down together. The summary's counts are
 * those of the workers that are gone (`past`) plus those of the open channels.
 */
#ifndef RF_SUPERVISOR_CAMPAIGN_H
#define RF_SUPERVISOR_CAMPAIGN_H

#include "supervisor/client.h"
#include "supervisor/formats/shared_corpus.h"
#include "supervisor/formats/suppressions.h"
#include "supervisor/proof/ledger.h"
#include "supervisor/rerun.h"

/* What the supervisor keeps about each worker of the search. */
struct rf_seat {
    size_t fed;         /* how much of the backlog it has had */
    uint32_t *outcomes; /* the summary's index for each of its own */
    uint32_t outcome_count;
};

struct rf_progress {
    uint64_t line_at, stats_at; /* when the next is due */
    struct rf_draft stats;
    bool has_estimated; /* a proof, aloud */
};

/* An execution that was given up. */
struct rf_unended {
    struct rf_unended_facts facts;
    uint64_t execution;
    const char *last_place;
    struct rf_pool pool; /* of the schedule, until it is followed or dropped */
    struct rf_schedule schedule;
    bool followed;
};

struct rf_campaign {
    struct rf_task task;
    struct rf_suppressions suppressions;
    struct rf_shared_corpus corpus;
    struct rf_schedule_file from;

    enum rf_isolation isolation;
    unsigned generation, count; /* of workers */
    struct rf_child *children;
    struct rf_seat *seats;
    struct rf_corpus_entry *backlog; /* what was known when this generation began */
    size_t backlog_count;
    struct {
        uint64_t executions, finished, passed, skipped, cut_short, abandoned, hurried, steps;
    } past;

    struct rf_unended *unended;
    size_t unended_count;
    uint64_t longest_time, following_time; /* of an execution that ended; spent on those that did not */
    const char *doubt;                     /* the first thing that keeps the campaign from passing, or null */
    bool doubt_needs_time;                 /* and all of them come from its shortness */
    struct {
        const char *reason;
        uint64_t made_up_at; /* when as many executions again have run */
    } lost_worker;

    uint64_t *settled;  /* keys of the findings that were reported or suppressed, and of suppressed sites */
    uint64_t *narrowed; /* signatures, once for each calling context in which one was suppressed */
    uint32_t settled_count, narrowed_count;
    bool may_hide_findings;                      /* a suppressed finding's key may stand for others too */
    uint64_t stopping_at, abandoned_at, save_at; /* 0 until then */
    uint64_t judging_since;                      /* the latest finding */
    bool over;
    bool honest; /* a fast clock has misled once, and is no longer used */
    struct rf_progress progress;
    struct rf_ledger ledger;
};

/* supervisor.c. Both return null or a message. */
const char *rf_resolve_options(struct rf_options *options);
const char *rf_load_suppressions(struct rf_campaign *campaign, const char *path);
bool rf_prepare_campaign(struct rf_campaign *campaign); /* whose task is open, and has its command */

/* worker_pool.c */
bool rf_worker_pool_start(struct rf_campaign *campaign);
void rf_worker_pool_update(struct rf_campaign *campaign); /* passes entries on, and brings the summary up to date */
void rf_worker_pool_retire(struct rf_campaign *campaign);
void rf_worker_pool_note_outcome(struct rf_campaign *campaign, unsigned index);

/* confirm.c */
enum rf_judgement {
    RF_JUDGED_REPORTED,
    RF_JUDGED_KNOWN, /* or suppressed */
    RF_JUDGED_UNCONFIRMED,
    RF_JUDGED_HURRIED, /* it needs a fast clock */
};
enum rf_judgement rf_judge_finding(struct rf_campaign *campaign, const struct rf_schedule *found);
enum rf_judgement rf_judge_replay(struct rf_campaign *campaign, struct rf_rerun *rerun); /* that ended in a finding */

/* Whether the last finding ends the campaign. A check that needs a delay may hide a worse fault. */
bool rf_is_enough(const struct rf_campaign *campaign);

/* settled.c */
bool rf_is_known_finding(const struct rf_campaign *campaign, const struct rf_verdict *verdict, bool delayed);
void rf_settle_finding(struct rf_campaign *campaign, const struct rf_verdict *verdict, bool needs_delay);
void rf_settle_suppressed(struct rf_campaign *campaign, const struct rf_report *report);
void rf_pass_from_now(struct rf_task *task, const struct rf_verdict *verdict);
/* For a worker that waits with this finding: what it is to pass from now on. */
void rf_tell_of_settled(const struct rf_campaign *campaign, const struct rf_schedule *found,
                        struct rf_channel *channel);

/* delay.c, of a schedule that has just been replayed. */
bool rf_needs_delay(struct rf_campaign *campaign, const struct rf_schedule *schedule);

/* hurry.c: whether a finding under a fast clock holds up under an honest one. If not, the clock stays honest from now
 * on, and `honest` has the finding that came instead, or none. */
bool rf_holds_up(struct rf_campaign *campaign, const struct rf_schedule *found, struct rf_pool *pool,
                 struct rf_schedule *honest);

/* unended.c. Following returns whether it has reported a finding. */
void rf_note_unended(struct rf_campaign *campaign, const struct rf_child *child);
bool rf_is_time_to_follow(const struct rf_campaign *campaign);
bool rf_follow_unended(struct rf_campaign *campaign);
void rf_drop_unended(struct rf_campaign *campaign);

/* verdict.c */
RF_PRINTF(2) void rf_doubt(struct rf_campaign *campaign, const char *format, ...);
void rf_doubt_for_time(struct rf_campaign *campaign, const char *doubt);
void rf_gather_evidence(struct rf_campaign *campaign, const struct rf_channel *channel);
bool rf_would_pass(struct rf_campaign *campaign);
void rf_conclude(struct rf_campaign *campaign);

/* progress.c */
void rf_progress_begin(struct rf_campaign *campaign);
void rf_progress_tick(struct rf_campaign *campaign);
void rf_progress_end(struct rf_campaign *campaign);

#endif
