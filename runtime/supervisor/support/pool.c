/* pool.c: see pool.h. Each allocation is a block of its own, so that a sanitizer sees its bounds. */
#include "supervisor/support/pool.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rf_pool_block {
    struct rf_pool_block *next;
    max_align_t bytes[];
};

static _Noreturn void exhausted(void) {
    fputs("rf: out of memory; raise the limit that `ulimit -v` shows\n", stderr);
    _exit(2);
}

void *rf_pool_take(struct rf_pool *pool, size_t size) {
    struct rf_pool_block *block = calloc(1, sizeof *block + size);
    if (!block) exhausted();
    block->next = pool->blocks;
    pool->blocks = block;
    return block->bytes;
}

void *rf_pool_copy(struct rf_pool *pool, const void *bytes, size_t size) {
    void *copy = rf_pool_take(pool, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *rf_pool_text(struct rf_pool *pool, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) exhausted();
    char *copy = rf_pool_copy(pool, text, (size_t)size);
    free(text);
    return copy;
}

void rf_pool_empty(struct rf_pool *pool) {
    while (pool->blocks) {
        struct rf_pool_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
}

/* The capacity is the count rounded up to a power of two. */
void *rf_pool_grow(struct rf_pool *pool, void *array, size_t element_size, size_t count) {
    if (count & (count - 1)) return array;
    void *grown = rf_pool_take(pool, (count ? 2 * count : 1) * element_size);
    return count ? memcpy(grown, array, count * element_size) : grown;
}

FILE *rf_draft_open(struct rf_draft *draft) {
    draft->out = open_memstream(&draft->data, &draft->size);
    if (!draft->out) exhausted();
    return draft->out;
}

struct rf_bytes rf_draft_close(struct rf_draft *draft, struct rf_pool *pool) {
    if (ferror(draft->out) || fclose(draft->out)) exhausted();
    struct rf_bytes text = {rf_pool_copy(pool, draft->data, draft->size), draft->size};
    free(draft->data);
    return text;
}
