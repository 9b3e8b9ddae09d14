/* packing.h: turns blocks that resemble those before them into few bytes, and back.
 *
 * One walk over a structure serves both ways: it passes each block, which is either encoded and left as it is, or
 * decoded into new memory. A decoded link only says whether there is a block to pass next.
 *
 * Invariant: unpacking passes the same kinds and sizes, in the same order, as packing did.
 */
#ifndef RF_MEMORY_PACKING_H
#define RF_MEMORY_PACKING_H

#include "memory/clock.h"

/* A block is predicted from earlier ones of its kind. */
enum rf_packed_kind {
    RF_PACKED_CELLS,
    RF_PACKED_WORD,
    RF_PACKED_SIDE_LISTS,
    RF_PACKED_LIST, /* and the next three, by class */
    RF_PACKED_LOCATION = RF_PACKED_LIST + 4,
    RF_PACKED_CAPACITY,
    RF_PACKED_HISTORY,
    RF_PACKED_STORE, /* the oldest, and the next three */
    RF_PACKED_READERS = RF_PACKED_STORE + 4,
    RF_PACKED_KINDS
};

struct rf_packed;

/* Packs, if `packed` is null, and then ends with the result. Unpacking uses it up. */
void rf_packing_begin(struct rf_packed *packed);
struct rf_packed *rf_packing_end(void);
bool rf_is_packing(void);

/* A bit for each word that is a link, which the walk sets anew. The last bit stands for all later words too. */
#define RF_LINK(type, member) ((uint64_t)1 << offsetof(struct type, member) / sizeof(uint64_t))

/* Memory that stays where it is. The size counts in whole words, for which there must be room. */
void rf_pass_bytes(enum rf_packed_kind kind, void *bytes, size_t size, uint64_t links);

/* Memory of rf_borrow's, or null. Returns where it is now. */
void *rf_pass_block(enum rf_packed_kind kind, void *block, size_t size, uint64_t links);

/* For each stamp in a block that was passed. The packed copy has a reference of its own, which unpacking hands on. */
static inline void rf_pass_stamp(const struct rf_stamp *stamp) {
    if (rf_is_packing()) rf_clock_share(stamp->clock);
}

#endif
