/* explanation.h: what experiments have shown about a finding or a test: cause, repair and weakest orders, as data.
 *
 * Invariant: it claims only what was run. A schedule file stores a finding's, so that a replay says the same.
 */
#ifndef RF_SUPERVISOR_REPORT_EXPLANATION_H
#define RF_SUPERVISOR_REPORT_EXPLANATION_H

#include "protocol/probe.h"
#include "supervisor/support/escape.h"

struct rf_ordering {
    struct rf_condition condition;
    const char *first, *then; /* "queue.c:12"; the second is empty for a choice, and both for a step that must come */
    uint32_t operations[2];   /* of the failing execution, or 0 */
};

struct rf_cause {
    const char *text; /* one or two sentences; null if the cause is not known */
    uint64_t after;   /* the steps of the schedule that it takes as given */
    struct rf_ordering *orderings;
    uint32_t count;
};

enum rf_edit_kind { RF_CHANGE_ORDER, RF_CHANGE_FAILURE_ORDER, RF_FENCE_BEFORE, RF_FENCE_AFTER, RF_MAKE_STRONG };

struct rf_source_change {
    const char *file;
    uint32_t line, column;
    uint32_t kind;            /* enum rf_edit_kind */
    uint32_t operation;       /* enum rf_atomic_kind */
    uint32_t written, needed; /* enum rf_order */
    uint32_t is_for_another;  /* failure, which shows once this one is gone */
};

struct rf_repair {
    struct rf_source_change *changes;
    uint32_t count;
    uint32_t is_proved;
    uint32_t leaves_another; /* failure, on which orders have no bearing */
    uint64_t executions;     /* that passed with it */
};

enum rf_remedy {
    RF_REMEDY_UNTRIED,
    RF_REMEDY_UNFINISHED, /* the time ran out */
    RF_REMEDY_NONE,       /* it fails with every order seq_cst */
    RF_REMEDY_ELSEWHERE,  /* it does not, but the user's own orders are not enough */
    RF_REMEDY_NEEDS_LINES,
    RF_REMEDY_FOUND,
    RF_REMEDY_COUNT
};

enum { RF_BY_ORDERS, RF_BY_OTHER_EDITS, RF_REPAIR_SORTS };

struct rf_explanation {
    struct rf_cause cause;
    enum rf_remedy remedy;
    struct rf_repair repairs[RF_REPAIR_SORTS]; /* the second only if it has fewer edits, or the first is empty */
};

/* What a schedule of `rf orders` runs under. */
struct rf_overrides {
    struct rf_override *all;
    uint32_t count;
    const char *note; /* says so in words; or null */
};

/* One operation in the answer of `rf orders`. Each pair is of its order, and a compare-and-swap's on failure. */
struct rf_advice {
    const char *file;
    uint32_t line, column, operation;
    uint8_t written[2], weakest[2];
    bool load_buffering; /* could break it */
    struct rf_weaker {
        uint8_t which, order;
        const char *kind, *schedule; /* of the failure; empty if none was saved */
    } weaker[3];
    uint32_t weaker_count;
};

struct rf_orders {
    struct rf_advice *advice, *unrun; /* in source order; of the second, only the place and operation are known */
    uint32_t count, unrun_count;
    uint64_t executions; /* that passed with all the advice taken */
};

static inline const char *rf_name_of_order(unsigned order) {
    static const char *const names[] = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
    return names[RF_MIN(order, RF_SEQ_CST)];
}

static inline const char *rf_name_of_atomic(unsigned kind) {
    static const char *const names[] = {"load", "store", "update", "compare-and-swap", "compare-and-swap", "fence"};
    return names[RF_MIN(kind, RF_ATOMIC_FENCE)];
}

static inline const char *rf_name_of_remedy(enum rf_remedy remedy) {
    static const char *const names[RF_REMEDY_COUNT] = {"untried",   "unfinished",  "none",
                                                       "elsewhere", "needs-lines", "found"};
    return names[remedy];
}

static inline bool rf_is_cas(unsigned kind) { return kind == RF_ATOMIC_CAS || kind == RF_ATOMIC_WEAK_CAS; }

#endif
