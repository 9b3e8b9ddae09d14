/* regions.h: the state that snapshot.c and loose_pages.c share. It all lies in the worker zone, outside the snapshot.
 */
#ifndef RF_OS_REGIONS_H
#define RF_OS_REGIONS_H

#include "base/arena.h"

/* A mapping as the snapshot found it, or a part of one. */
struct rf_region {
    uintptr_t start, end;
    int protection;
    bool is_private; /* and not among what is always copied */
    bool is_tracked; /* private and writable, so protected until it is written */
    bool is_anonymous;
    /* A bit for each page, or null while none would be set. */
    uint8_t *dirty;
    uint8_t *loose; /* the program has mapped or protected it in its own way */
    uint8_t *zero;  /* it is known to have been all zero */
};

static inline bool rf_page_bit(const struct rf_region *region, const uint8_t *bits, uintptr_t page) {
    size_t number = (page - region->start) / RF_PAGE;
    return bits && bits[number / 8] >> number % 8 & 1;
}

static inline void rf_flip_page_bit(const struct rf_region *region, uint8_t **bits, uintptr_t page) {
    size_t number = (page - region->start) / RF_PAGE;
    if (!*bits) *bits = rf_worker_alloc((region->end - region->start) / RF_PAGE / 8 + 1);
    (*bits)[number / 8] ^= 1 << number % 8;
}

/* snapshot.c. The first region that ends after an address, or the end of all; null if there is no snapshot. */
struct rf_region *rf_region_from(uintptr_t address);
struct rf_region *rf_regions_end(void);
void rf_save_page(struct rf_region *region, uintptr_t page); /* it is readable and not yet dirty */

struct rf_loose_runs {
    struct rf_loose_run *first, *spare;
} *rf_loose_runs(void);

/* loose_pages.c: before the saved pages are copied back, and after. */
void rf_reopen_loose_pages(void);
void rf_fasten_loose_pages(void);

#endif
