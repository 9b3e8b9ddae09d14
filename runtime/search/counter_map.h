/* counter_map.h: a map from hashes to 32-bit values, for what a search remembers.
 *
 * Invariant: a counter map touches memory in proportion to its content, and never more than it was given. It keeps 32
 * bits of a key, so two keys can share a value; a search then merely takes something new for something seen.
 */
#ifndef RF_SEARCH_COUNTER_MAP_H
#define RF_SEARCH_COUNTER_MAP_H

#include "base/util.h"

struct rf_counter {
    uint32_t key, value;
};

struct rf_counter_map {
    struct rf_counter *slots, *memory;
    uint32_t mask, count, largest_mask;
    uint32_t overflow;
};

/* The value of every key that came too late for a full counter map. */
#define RF_COUNTER_MAP_FULL UINT32_MAX

void rf_counter_map_init(struct rf_counter_map *map, size_t bytes);
void rf_counter_map_clear(struct rf_counter_map *map);
uint32_t *rf_counter_map_insert(struct rf_counter_map *map, uint64_t hash);

static inline bool rf_counter_map_is_full(const struct rf_counter_map *map) {
    return map->count > map->largest_mask / 2;
}

static inline uint32_t rf_counter_map_key(uint64_t hash) { return (uint32_t)hash ? (uint32_t)hash : 1; }

/* The key's slot, or the empty one where it belongs. */
static inline struct rf_counter *rf_counter_map_probe(const struct rf_counter_map *map, uint64_t hash) {
    uint32_t key = rf_counter_map_key(hash), at = key & map->mask;
    while (map->slots[at].key != key && map->slots[at].key) at = (at + 1) & map->mask;
    return &map->slots[at];
}

/* 0 for a missing key. */
static inline uint32_t rf_counter_map_get(const struct rf_counter_map *map, uint64_t hash) {
    return rf_counter_map_probe(map, hash)->value;
}

/* Adds a missing key with the value 0. The pointer lasts until the next addition. */
static inline uint32_t *rf_counter_map_at(struct rf_counter_map *map, uint64_t hash) {
    struct rf_counter *slot = rf_counter_map_probe(map, hash);
    return RF_LIKELY(slot->key) ? &slot->value : rf_counter_map_insert(map, hash);
}

/* Counts one more sight of a key, and returns the earlier ones. */
static inline uint32_t rf_counter_map_count(struct rf_counter_map *map, uint64_t hash) {
    uint32_t *value = rf_counter_map_at(map, hash), before = *value;
    *value += before != RF_COUNTER_MAP_FULL;
    return before;
}

#endif
