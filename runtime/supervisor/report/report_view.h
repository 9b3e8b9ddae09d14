/* report_view.h: a report as a person reads it: whose code a frame is, what a step did, and which steps matter.
 *
 * Invariant: text, HTML and SARIF say the same, because all of them take it from here.
 */
#ifndef RF_SUPERVISOR_REPORT_REPORT_VIEW_H
#define RF_SUPERVISOR_REPORT_REPORT_VIEW_H

#include "protocol/finding.h"
#include "supervisor/report/explanation.h"

enum { RF_DEEPEST_STACK = 512, RF_STEPS_SHOWN = 20 };

#define RF_EACH_FRAME(frame, stack)                                                                                    \
    for (size_t depth = 0, once = 1; once; once = 0)                                                                   \
        for (const struct rf_frame *(frame) = (stack); (frame) && depth < RF_DEEPEST_STACK;                            \
             (frame) = (frame)->caller, depth++)

struct rf_report_view {
    struct rf_pool *pool;
    const struct rf_report *report;
    const char *folder;     /* paths inside it are shown relative to it */
    struct rf_bytes output; /* the program's last */
    uint64_t output_omitted;
    const char *replay_command; /* or null */
    bool needs_delay;
    struct rf_explanation explanation;

    /* Set by rf_report_select. */
    const char *link; /* what fails to order a race, in a sentence or two; or empty */
    uint32_t link_steps[2], link_count;
    bool *matters;      /* for each step */
    uint32_t *times;    /* for each step: how often a spin loop made it, or 0 where it is a repeat */
    bool *note_matters; /* for each note, if there are steps */
    uint32_t steps_shown, stale_reads, stale_steps;
    bool rc11_only; /* some stale step is */
    bool x86_only;  /* there are stale steps, and all are of assembly or volatile accesses */

    struct rf_source *sources;
};

/* selection.c */
void rf_report_select(struct rf_report_view *view);

/* missing_link.c, for that. */
void rf_find_missing_link(struct rf_report_view *view);

/* repair_words.c */
const char *rf_report_change(struct rf_pool *pool,
                             const struct rf_source_change *change); /* "make the load acquire, not ..." */
const char *rf_report_check(struct rf_pool *pool, const struct rf_repair *repair); /* "proved: ..." */
const char *rf_report_remedy(const struct rf_report_view *view);                   /* where orders repair nothing */

bool rf_is_system_frame(const struct rf_frame *frame);

/* The innermost frame in the user's own code, or else the innermost; null for an empty stack. */
const struct rf_frame *rf_user_frame(const struct rf_frame *stack);

/* Inside that frame, the innermost with a line in an installed library other than the standard ones; or null. */
const struct rf_frame *rf_library_frame(const struct rf_frame *stack);

/* Where the finding is; null if nothing says. */
const struct rf_frame *rf_finding_frame(const struct rf_report *report);

/* The party whose place does not tell one fault from another, or null: the use of a block that has been freed, or the
 * access that races with a wide one. */
const struct rf_party *rf_folded_party(const struct rf_report *report);

/* Equal for two reports of one fault, such as the read and the write of `n++` racing with another `n++`, one
 * copy of a structure racing with the stores to two of its members, or two uses after one free. */
uint64_t rf_fault_identity(const struct rf_report *report);

/* "src/queue.c:41", or with `brief` "queue.c:41"; "libc.so.6+0x1234" without a source; empty for null. */
const char *rf_report_place(const struct rf_report_view *view, const struct rf_frame *frame, bool brief);
const char *rf_report_thread(const struct rf_report_view *view, uint32_t thread); /* "T1", "T0 (main)" */
const char *rf_report_action(const struct rf_report_view *view,
                             const struct rf_traced_step *step); /* "load x = 1, acquire" */
const char *rf_report_remark(const struct rf_report_view *view,
                             const struct rf_traced_step *step); /* "stale", or empty */
const char *rf_report_caveat(const struct rf_report_view *view); /* of a race or a delay; or empty */

/* Threads that have the same part, stack and origin, as a pool's idle ones do, are shown once. */
bool rf_repeats_earlier_party(const struct rf_report *report, uint32_t index);
/* Those of a party that repeats none: "T1", "Each of T1 to T8 and T10". Adds their number to `count`. */
const char *rf_report_party_threads(const struct rf_report_view *view, uint32_t index, uint32_t *count);

/* "T1's store to flag at queue.c:12" */
const char *rf_report_mention(struct rf_report_view *view, const struct rf_traced_step *step);

/* The index of an operation's step, or RF_NONE. */
uint32_t rf_step_of_operation(const struct rf_report *report, uint32_t operation);

/* Steps are numbered from 1, the dropped ones included. */
static inline unsigned long long rf_step_number(const struct rf_report *report, uint32_t index) {
    return report->steps_dropped + index + 1;
}

/* sources.c. A line of a source file as it is now; `data` is null if there is none. */
struct rf_bytes rf_source_line(struct rf_report_view *view, const char *file, uint32_t line);

/* render_text.c */
void rf_render_report(FILE *out, struct rf_report_view *view, bool colour);
void rf_render_trace(FILE *out, struct rf_report_view *view, bool colour);
void rf_render_output(FILE *out, struct rf_bytes output, uint64_t omitted);

/* render_calls.c: the calls to an object, as a table and as two members of a JSON object. Both may write nothing. */
void rf_render_calls(FILE *out, const struct rf_report_view *view);
void rf_put_calls_json(FILE *out, const struct rf_report *report);

/* render_html.c */
void rf_render_html(FILE *out, struct rf_report_view *view);

#endif
