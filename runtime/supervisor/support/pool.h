/* pool.h: the supervisor's memory.
 *
 * Invariant: all that a pool gives is zeroed and lasts until the pool is emptied, so messages and parsed files need no
 * owner. Running out of memory ends the process with status 2. Pools use malloc: no worker may call them.
 */
#ifndef RF_SUPERVISOR_SUPPORT_POOL_H
#define RF_SUPERVISOR_SUPPORT_POOL_H

#include "base/util.h"

#include <stdio.h>

struct rf_pool {
    struct rf_pool_block *blocks;
};

struct rf_bytes {
    const char *data;
    size_t size;
};

void *rf_pool_take(struct rf_pool *pool, size_t size);
void *rf_pool_copy(struct rf_pool *pool, const void *bytes, size_t size); /* followed by a null byte */
char *rf_pool_text(struct rf_pool *pool, const char *format, ...) RF_PRINTF(2);
void rf_pool_empty(struct rf_pool *pool);

/* Adds an element to an array that nothing else has grown. */
#define RF_POOL_APPEND(pool, array, count, ...)                                                                        \
    ((array) = (__typeof__(array))rf_pool_grow(pool, (void *)(array), sizeof(__typeof__(*(array))), count),            \
     (array)[count] = (__VA_ARGS__), (void)(count)++)
void *rf_pool_grow(struct rf_pool *pool, void *array, size_t element_size, size_t count);

/* Text that is written through stdio and ends up in a pool. */
struct rf_draft {
    FILE *out;
    char *data;
    size_t size;
};

FILE *rf_draft_open(struct rf_draft *draft);
struct rf_bytes rf_draft_close(struct rf_draft *draft, struct rf_pool *pool);

#endif
