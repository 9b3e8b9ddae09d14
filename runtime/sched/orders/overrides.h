/* overrides.h: runs the user's atomic operations with other memory orders than the source has.
 *
 * Invariant: an execution under overrides is one of the program as it would be after those edits, given that the
 * compiler made the same code. Without a table nothing here runs.
 */
#ifndef RF_SCHED_ORDERS_OVERRIDES_H
#define RF_SCHED_ORDERS_OVERRIDES_H

#include "protocol/orders.h"

extern struct rf_order_table *rf_order_table; /* or null */

/* Of the running thread's operation, whose RF_ATOMIC_HOW it changes. Null unless that is the user's. */
struct rf_order_use *rf_override(uint32_t *how, uint32_t site);
uint32_t rf_override_fence(uint32_t order, uint32_t site);

/* relations.c. The operation has got its turn. */
void rf_note_passing(const struct rf_order_use *use, uintptr_t address);

/* origins.c. The sites of the user's frames, if the operation is one that they have written. Returns how many. */
uint32_t rf_origin_of_atomic(const uint32_t *sites, uint32_t count, uint32_t origin[RF_ORDER_FRAMES]);
struct rf_position rf_position_of(struct rf_file_names *files, uint32_t site);
void rf_list_compiled_orders(void);

#endif
