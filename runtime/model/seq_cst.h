/* seq_cst.h: RC11's rule that the partial order on seq_cst operations and fences has no cycle, and x86's
 * rule that its global order has none.
 *
 * Invariant: an operation that reads or follows the newest store has no edge to an earlier one, so it cannot close a
 * cycle and is only logged. One that overtakes a store is checked against the log, and is refused if a cycle could
 * pass through operations that the log no longer holds.
 */
#ifndef RF_MODEL_SEQ_CST_H
#define RF_MODEL_SEQ_CST_H

#include "memory/clock.h"

struct rf_graph_event {
    uintptr_t address;  /* 0 for a fence */
    uint64_t position;  /* in coherence order: twice a write's rank, and one more for a read of it */
    uint64_t overtakes; /* the number of the earliest store that it goes before, or UINT64_MAX */
    bool seq_cst;
    bool is_tso;     /* it comes from assembly or a volatile access, and keeps total store order */
    bool is_barrier; /* an access that x86 makes by a locked instruction */
};

void rf_seq_cst_init(void); /* in each process */

/* The length of the log, in operations. Without one, no operation may overtake. */
enum rf_seq_cst_log { RF_NO_LOG, RF_SHORT_LOG = 64, RF_LONG_LOG = 2048 };
void rf_seq_cst_begin(enum rf_seq_cst_log length);

/* Before the second process: the log moves into the world's memory. */
void rf_seq_cst_share(void);

/* The number of the open operation, or else of the next. */
uint64_t rf_seq_cst_number(void);

/* Around every atomic operation and fence. */
void rf_seq_cst_open(const struct rf_view *view, const struct rf_graph_event *event);
void rf_seq_cst_close(struct rf_view *view);

/* C++20 orders two seq_cst accesses by all of coherence, also where that passes through a weaker access. */
enum rf_seq_cst_rule { RF_RULE_RC11, RF_RULE_CXX20 };

/* Whether the thread may do this operation next, acquiring `acquired` unless that is null. */
bool rf_seq_cst_allows(const struct rf_view *view, const struct rf_graph_event *event, const struct rf_stamp *acquired,
                       enum rf_seq_cst_rule rule);

#endif
