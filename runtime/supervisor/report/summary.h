/* summary.h: what a campaign or a replay came to, as data and in the forms that CI systems read.
 *
 * Invariant: a summary points into no worker's memory. Times are nanoseconds; a string is null only where it says so.
 */
#ifndef RF_SUPERVISOR_REPORT_SUMMARY_H
#define RF_SUPERVISOR_REPORT_SUMMARY_H

#include "protocol/settings.h"
#include "supervisor/report/source_code.h"

struct rf_place {
    const char *label; /* what happened here */
    const char *function, *file;
    uint32_t line, thread;
};

struct rf_summary_finding {
    struct rf_verdict verdict;
    uint64_t identity; /* see rf_fault_identity */
    uint64_t execution, time;
    const char *schedule, *location, *object;
    const char *text;      /* the report, without colour */
    struct rf_place place; /* its label is the message */
    struct rf_place *parties, *steps;
    const char *explanation; /* its cause and repair, as members of a JSON object; or null */
    struct rf_fix {
        const char *description;
        struct rf_edit *edits;
        uint32_t count;
    } fixes[RF_REPAIR_SORTS];
    const char **rivals; /* the places of its rf_folded_party, the reported one first */
    uint32_t party_count, step_count, rival_count;
    uint32_t switches, switches_before, stale_reads;
    bool weak_memory, rc11_only, needs_delay;
};

struct rf_summary_outcome {
    struct rf_bytes output;
    uint64_t count;
    const char *schedule;
};

/* Of the search over execution graphs, since it last began again. */
struct rf_proof_summary {
    uint64_t graphs, blocked;
    uint64_t executions, estimate; /* so far; in all, or 0 */
    uint64_t resumed;              /* executions of earlier campaigns, which are among those */
    const char *obstacle;          /* that ended it, or null */
    bool is_done, fits, is_saved, has_twins;
};

struct rf_summary {
    const char *command, *folder, *isolation;
    const char *last_place; /* a clause on where an unfinished execution was, or null */
    const char *error;      /* why rf could not do its job, or null */
    uint64_t seed, time;
    uint64_t executions, finished, cut_short, steps;
    uint64_t passed, skipped;                  /* ended normally; and of those, skipped a case */
    uint64_t abandoned, hurried;               /* cut at a horizon; finished under a fast clock */
    uint64_t confirm_executions, confirm_time; /* of shrinking and confirming, which the above leave out */
    uint64_t unconfirmed, suppressed, given_up;
    uint32_t most_threads;
    bool interrupted, diverged, threads_in_child, instrumented_threads, has_processes;
    bool has_seen_end; /* some execution has passed, or come to a suppressed verdict on its end */
    bool honest;       /* a fast clock has misled it */
    bool needs_time;   /* the error may go away in a longer campaign */
    struct rf_coverage coverage;
    struct rf_proof_summary proof;
    uint64_t last_new_time;
    const char *saved_cause;        /* under --from, what became of it; or null */
    bool is_of_orders;              /* the command */
    const struct rf_orders *orders; /* its answer, or null */
    struct rf_summary_finding *findings;
    struct rf_summary_outcome *outcomes;
    size_t finding_count, outcome_count;
};

#define RF_ALL_SUPPRESSED                                                                                              \
    "every execution ended at a suppressed finding, so nothing behind that was checked; raise --time or --runs if it " \
    "is a race, and else fix it"

/* All that the view knows, copied into `pool`. */
struct rf_summary_finding rf_summarize_report(struct rf_pool *pool, struct rf_report_view *view);

/* Notes the place of another report with the finding's identity. */
void rf_add_rival(struct rf_pool *pool, struct rf_summary_finding *finding, const struct rf_report_view *view);

/* render_orders.c */
void rf_render_orders(FILE *out, const struct rf_summary *summary, bool colour);
void rf_put_orders_json(FILE *out, const struct rf_orders *orders);
void rf_put_explanation_json(FILE *out, const struct rf_report_view *view);

void rf_render_json(FILE *out, const struct rf_summary *summary);
void rf_render_junit(FILE *out, const struct rf_summary *summary);
void rf_render_sarif(FILE *out, const struct rf_summary *summary);

/* Their parts, of which a suite makes its own. Members of an object come without its braces. */
void rf_put_json_members(FILE *out, const struct rf_summary_finding *finding);
void rf_put_sarif_members(FILE *out, const char *folder, const struct rf_summary_finding *finding); /* but the level */
void rf_open_sarif(FILE *out, const char *folder, const char *error); /* up to the results, which "]}]}" ends */
void rf_put_xml_attribute(FILE *out, const char *name, const char *value);
void rf_put_junit_time(FILE *out, uint64_t nanoseconds);

#endif
