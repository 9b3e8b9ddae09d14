/* search.h: the choosers that a worker can run. Each is made before the first execution, from rf_keep. */
#ifndef RF_SEARCH_SEARCH_H
#define RF_SEARCH_SEARCH_H

#include "base/arena.h"
#include "protocol/probe.h"
#include "protocol/proof.h"
#include "protocol/settings.h"
#include "sched/chooser.h"

/* How a search reaches the campaign around it. */
struct rf_search_link {
    struct rf_coverage *coverage; /* kept current by the search */
    bool (*receive)(struct rf_corpus_entry *entry);
    void (*publish)(const struct rf_corpus_entry *entry);
    /* For `interactive`: shows text to the user, then reads a line; false at the end of input. */
    bool (*prompt)(const char *text, char *line, size_t size);
    /* For `interactive`: has this execution's schedule saved when it ends, finding or not. */
    void (*save)(void);
    /* For long executions: whether the clock may run fast, and whether the campaign is over. */
    bool (*may_hurry)(void), (*is_stopping)(void);
    uint64_t (*overhead)(uint64_t steps); /* the work that isolation and carrier add to such an execution */
    /* For a proof, which there is none of without a desk; see protocol/proof.h. */
    void (*report_proof)(void);
    struct rf_proof_desk *proof;
    struct rf_arena proof_room;
};

/* The strategy that the settings name, with feedback and a corpus. Both arguments outlive it. */
struct rf_chooser rf_search_create(const struct rf_settings *settings, const struct rf_search_link *link);

/* The same, but it searches a long execution in parts. */
struct rf_chooser rf_campaign_create(const struct rf_settings *settings, const struct rf_search_link *link);

/* Follows a schedule once. Where a pick is not on offer, or the schedule runs out, it goes on as closely as it can,
 * fairly and with few switches; the outcome's digest shows whether it had to. */
struct rf_chooser rf_replay_create(const struct rf_schedule *schedule);

/* The same for one schedule after another, none of which has more threads, turns or answers than `room`. */
struct rf_chooser rf_replay_with_room(const struct rf_schedule *room);
void rf_replay_load(void *state, const struct rf_schedule *schedule);

/* Serves requests. It calls `await` for each, and `show` with a schedule that the request asks for. */
struct rf_chooser rf_probe_create(struct rf_probe_exchange *exchange, struct rf_file_names *files, void (*await)(void),
                                  void (*show)(const struct rf_schedule *schedule));

/* Looks for a simpler schedule with the same signature, within a budget of steps, and for a race one that is
 * witnessed. Calls `improved` with each better schedule, which is valid during the call. */
struct rf_chooser rf_shrink_create(const struct rf_settings *settings, const struct rf_schedule *schedule,
                                   void (*improved)(const struct rf_schedule *schedule));

/* The same for a schedule that has stretches. */
struct rf_chooser rf_deep_shrink_create(const struct rf_settings *settings, const struct rf_schedule *schedule,
                                        void (*improved)(const struct rf_schedule *schedule));

/* For a schedule whose clock ran fast: looks for a finding where it has its own, under an honest clock, in one pass.
 * Calls `found` with the first, or else with the pass if it comes to its end. */
struct rf_chooser rf_unhurry_create(const struct rf_settings *settings, const struct rf_schedule *schedule,
                                    void (*found)(const struct rf_schedule *schedule));

#endif
