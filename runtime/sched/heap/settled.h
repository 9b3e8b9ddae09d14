/* settled.h: blocks that predate the executions and that no execution lets go of, which the leak check can pass over.
 *
 * Each has a witness: a word that points to it, in a global or in a block that was settled before it. Checking the
 * witnesses on the pages that an execution has written is far cheaper than marking a large heap again.
 *
 * Invariant: while no witness has changed and no settled block has been freed, every settled block can be reached.
 */
#ifndef RF_SCHED_HEAP_SETTLED_H
#define RF_SCHED_HEAP_SETTLED_H

#include "memory/heap.h"

struct rf_reach;

/* The lowest bit of a block's context says that it was allocated in an execution. */
static inline bool rf_is_old(const struct rf_block *block) { return !(block->context & 1); }

void rf_settled_init(void);
bool rf_is_settled(uintptr_t block);
void rf_note_freeing(uintptr_t block);

/* At the check: the number of settled blocks, which it settles anew if this execution has disturbed them. */
size_t rf_settle_blocks(void);

/* Marks what the settled blocks point to: all, or those that have led to other blocks before. */
void rf_mark_from_settled(struct rf_reach *reach, bool from_all);

#endif
