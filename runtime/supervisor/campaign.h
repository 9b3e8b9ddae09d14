/* campaign.h: the state of one `rf run`, shared by the files that run it.
 *
 * Invariant: all workers are on one rung of the isolation ladder, and move down together. The summary's counts are
 * those of the workers that are gone (`past`) plus those of the open channels.
 */
#ifndef RF_SUPERVISOR_CAMPAIGN_H
#define RF_SUPERVISOR_CAMPAIGN_H

#include "supervisor/formats/shared_corpus.h"
#include "supervisor/formats/suppressions.h"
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
        uint64_t executions, finished, cut_short, steps;
    } past;

    uint64_t *settled; /* signatures that were reported or suppressed */
    uint32_t settled_count;
    uint64_t stopping_at, abandoned_at, save_at; /* 0 until then */
    bool over;
    struct rf_progress progress;
};

/* supervisor.c. Returns null or a message. */
const char *rf_load_suppressions(struct rf_campaign *campaign, const char *path);

/* worker_pool.c */
bool rf_worker_pool_start(struct rf_campaign *campaign);
void rf_worker_pool_update(struct rf_campaign *campaign); /* passes entries on, and brings the summary up to date */
void rf_worker_pool_retire(struct rf_campaign *campaign);
void rf_worker_pool_note_outcome(struct rf_campaign *campaign, unsigned index);

/* confirm.c */
enum rf_judgement { RF_JUDGED_REPORTED, RF_JUDGED_KNOWN /* or suppressed */, RF_JUDGED_UNCONFIRMED };
enum rf_judgement rf_judge_finding(struct rf_campaign *campaign, const struct rf_schedule *found);

/* progress.c */
void rf_progress_begin(struct rf_campaign *campaign);
void rf_progress_tick(struct rf_campaign *campaign);
void rf_progress_end(struct rf_campaign *campaign);

#endif
