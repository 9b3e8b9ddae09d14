/* counter_map.c: growth of a counter map.
 *
 * Invariant: the generation of n slots lies at memory[n], so generations never overlap; at most half of one is used.
 */
#include "search/counter_map.h"

#include "base/arena.h"

#include <string.h>

enum { FIRST_SLOTS = 128, MOST_SLOTS = 1 << 28 };

static void start_generation(struct rf_counter_map *map, uint32_t slots) {
    map->slots = map->memory + slots;
    map->mask = slots - 1;
    memset(map->slots, 0, slots * sizeof *map->slots);
}

void rf_counter_map_init(struct rf_counter_map *map, size_t bytes) {
    size_t slots = FIRST_SLOTS;
    while (slots < MOST_SLOTS && 4 * slots * sizeof(struct rf_counter) <= bytes) slots *= 2;
    map->memory = rf_keep(2 * slots * sizeof(struct rf_counter));
    map->largest_mask = (uint32_t)slots - 1;
    rf_counter_map_clear(map);
}

void rf_counter_map_clear(struct rf_counter_map *map) {
    map->count = 0;
    start_generation(map, FIRST_SLOTS);
}

uint32_t *rf_counter_map_insert(struct rf_counter_map *map, uint64_t hash) {
    if (rf_counter_map_is_full(map)) {
        map->overflow = RF_COUNTER_MAP_FULL;
        return &map->overflow;
    }
    if (map->count > map->mask / 2) {
        const struct rf_counter *old = map->slots;
        uint32_t slots = map->mask + 1;
        start_generation(map, 2 * slots);
        for (uint32_t i = 0; i < slots; i++)
            if (old[i].key) *rf_counter_map_probe(map, old[i].key) = old[i];
    }
    struct rf_counter *slot = rf_counter_map_probe(map, hash);
    slot->key = rf_counter_map_key(hash);
    map->count++;
    return &slot->value;
}
