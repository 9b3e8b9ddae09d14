/* comparisons.c: see comparisons.h. */
#include "search/comparisons.h"

#include "base/arena.h"
#include "base/hash.h"

void rf_comparisons_init(struct rf_comparisons *comparisons, size_t bytes) {
    enum { MOST_LISTED = 4096 };
    rf_counter_map_init(&comparisons->listed, bytes / 2);
    comparisons->capacity = (uint32_t)RF_MIN(bytes / 2 / sizeof *comparisons->list, (size_t)MOST_LISTED);
    comparisons->list = rf_keep(comparisons->capacity * sizeof *comparisons->list);
}

void rf_comparisons_list(struct rf_comparisons *comparisons) {
    for (uint32_t i = 0; i < RF_MIN(rf_sites.module_count, (uint32_t)UINT16_MAX); i++) {
        const struct rf_module *module = rf_sites.modules[i];
        for (uint32_t j = 0; module && j < module->comparison_count && comparisons->count < comparisons->capacity;
             j++) {
            if (!module->nearness[j] || rf_counter_map_count(&comparisons->listed, rf_mix((uint64_t)i << 32 | j)))
                continue;
            comparisons->list[comparisons->count++] = (struct rf_comparison){.index = j, .module = (uint16_t)i};
        }
    }
}

void rf_comparisons_look(struct rf_comparisons *comparisons, uint32_t moment, bool is_first) {
    for (struct rf_comparison *at = comparisons->list; at < comparisons->list + comparisons->count; at++) {
        uint64_t nearness = rf_nearness_of(at);
        if (is_first || nearness != at->seen) at->seen_by = moment;
        at->seen = nearness;
    }
}

struct rf_comparison *rf_comparisons_update(struct rf_comparisons *comparisons, uint64_t *rng) {
    struct rf_comparison *chosen = NULL;
    uint32_t highest = 0;
    for (struct rf_comparison *at = comparisons->list; at < comparisons->list + comparisons->count; at++) {
        uint64_t nearness = at->seen;
        bool is_record = at->best && nearness > at->best;
        at->varies |= nearness && at->best && nearness != at->best;
        if (RF_LIKELY(nearness < at->best || (nearness == at->best && !at->is_wanted))) continue;
        at->best = nearness;
        at->is_wanted = true;
        if (!at->varies && nearness != RF_SIDES_EQUAL) continue;
        /* A record may not come again, and least of all an equality. */
        uint32_t rank =
            (uint32_t)(is_record + (is_record && nearness == RF_SIDES_EQUAL)) << 16 | (uint16_t)rf_random(rng);
        if (rank >= highest) highest = rank, chosen = at;
    }
    if (chosen) chosen->is_wanted = false;
    return chosen;
}
