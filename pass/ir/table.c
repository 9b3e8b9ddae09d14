/* table.c: implements table.h. A map is at most half full, so a probe always ends. */
#include "ir/table.h"

#include <stdio.h>
#include <stdlib.h>

static void *allocated(void *memory) {
    if (memory) return memory;
    fputs("rf: the compiler is out of memory\n", stderr);
    abort();
}

void *reserve(void *items, size_t *capacity, size_t count, size_t item_size) {
    if (count <= *capacity) return items;
    *capacity = 2 * count + 16;
    return allocated(reallocarray(items, *capacity, item_size));
}

static struct map_entry *probe(const struct map *map, uint64_t key) {
    size_t mask = map->capacity - 1, at = hash_number(0, key) & mask;
    while (map->entries[at].key && map->entries[at].key != key) at = (at + 1) & mask;
    return &map->entries[at];
}

uint32_t *map_at(struct map *map, uint64_t key) {
    if (2 * map->count >= map->capacity) {
        struct map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 64;
        map->entries = allocated(calloc(map->capacity, sizeof *map->entries));
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key) *probe(map, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    struct map_entry *entry = probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

void map_clear(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}

/* SplitMix64's finalizer. Saved schedules hold these hashes, so changing it makes them stale. */
uint64_t hash_number(uint64_t hash, uint64_t number) {
    uint64_t x = (hash << 23 | hash >> 41) + number + 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

uint64_t hash_text(uint64_t hash, const char *text, size_t length) {
    for (size_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text + at, length - at < 8 ? length - at : 8);
        hash = hash_number(hash, word);
    }
    return hash_number(hash, length);
}
