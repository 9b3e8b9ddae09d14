/* cause.h: what the files share that find a failure's cause.
 *
 * Invariant: conditions are enough if every execution that is steered by them, and is random otherwise, fails.
 */
#ifndef RF_SUPERVISOR_EXPLAIN_CAUSE_H
#define RF_SUPERVISOR_EXPLAIN_CAUSE_H

#include "supervisor/explain/explain.h"

struct rf_moment {
    struct rf_probed_event event; /* its `step` is 0 unless the failing execution took it */
    const char *place;            /* "queue.c:12", or empty */
};

/* `then` is RF_NONE for an answer. */
struct rf_premise {
    uint32_t first, then;
};

struct rf_inquiry {
    struct rf_lab *lab;
    struct rf_report_view *view;
    struct rf_schedule schedule;
    /* Those of the failing execution in order, and then others that its threads may come to. */
    struct rf_moment *moments;
    uint32_t moment_count;
    uint64_t after; /* steps that every experiment takes as they were */
    uint32_t runs;  /* of one test */
    bool is_over;   /* an experiment gave no result */

    struct rf_premise *premises;
    uint32_t count;
    struct rf_probe_reply keeping, breaking;
};

static inline bool rf_is_answer(const struct rf_moment *moment) { return moment->event.answer.answer; }

static inline struct rf_condition rf_condition_of(const struct rf_inquiry *inquiry, struct rf_premise premise) {
    const struct rf_probed_event *first = &inquiry->moments[premise.first].event;
    return premise.then == RF_NONE
               ? first->answer
               : (struct rf_condition){first->key, .then = inquiry->moments[premise.then].event.key};
}

/* premises.c */
bool rf_gather_moments(struct rf_inquiry *inquiry, uint64_t from_step);
bool rf_moments_conflict(const struct rf_moment *a, const struct rf_moment *b);

/* All that held in the failing execution, the least telling first. Returns how many of them only fix its switches. */
uint32_t rf_list_premises(struct rf_inquiry *inquiry);

/* cause_words.c */
struct rf_cause rf_word_cause(const struct rf_inquiry *inquiry);

#endif
