/* table.h: the pass's growing arrays, its hash map and its hashes.
 *
 * Invariant: nothing iterates over a map, so the output never depends on an address in the compiler.
 */
#ifndef RF_PASS_TABLE_H
#define RF_PASS_TABLE_H

#include "common/words.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define RESERVE(array, more)                                                                                           \
    ((array).items = reserve((array).items, &(array).capacity, (array).count + (more), sizeof *(array).items))
#define PUSH(array, item) (RESERVE(array, 1), (array).items[(array).count++] = (item))

void *reserve(void *items, size_t *capacity, size_t count, size_t item_size);

/* From keys other than 0. */
struct map {
    struct map_entry {
        uint64_t key;
        uint32_t value;
    } *entries;
    size_t count, capacity;
};

/* The key's value, which starts as 0. The pointer holds until the next call. */
uint32_t *map_at(struct map *map, uint64_t key);
void map_clear(struct map *map);

uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, const char *text, size_t length);

#endif
