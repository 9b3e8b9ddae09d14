/* footprint.h: what a step touches, with the events after it that are no steps, and when two steps commute.
 *
 * Invariant: a footprint may claim too much, never too little.
 */
#ifndef RF_SEARCH_SYSTEMATIC_FOOTPRINT_H
#define RF_SEARCH_SYSTEMATIC_FOOTPRINT_H

#include "sched/chooser.h"

enum { RF_FOOTPRINT_RANGES = 4 };

struct rf_range {
    uintptr_t address;
    uint32_t size;
    bool writes;
    bool releases; /* an unlock or a thread's end that is no step */
    bool acquires; /* a lock or a join, which cannot be ready at once with a release that it waits for */
};

struct rf_footprint {
    struct rf_range ranges[RF_FOOTPRINT_RANGES];
    uint8_t count;
    bool global;
};

enum rf_dependence {
    RF_INDEPENDENT,
    RF_ORDERED, /* the later step waits for the earlier */
    RF_RACING,  /* the other order may be possible, and differ */
};

void rf_footprint_add(struct rf_footprint *footprint, const struct rf_op *op, bool is_step);
enum rf_dependence rf_dependence(const struct rf_footprint *earlier, const struct rf_footprint *later);

#endif
