/* orders.h: the atomic operations of the user's source, and the memory orders that take the place of theirs.
 *
 * Invariant: a key is made of source positions, the kind of operation and the orders written. So it covers every copy
 * that inlining and templates have made, as an edit would, and it is the same in any folder.
 */
#ifndef RF_PROTOCOL_ORDERS_H
#define RF_PROTOCOL_ORDERS_H

#include "base/hash.h"
#include "base/util.h"
#include "rf/abi.h"

enum { RF_MAX_ORDER_USES = 2048, RF_MAX_COMPILED_ORDERS = 8192, RF_ORDER_FRAMES = 5 };

/* Paths, one after another. The last byte stays 0, and so does the first, which is the unknown file. */
struct rf_file_names {
    uint32_t size;
    char text[256 << 10];
};

struct rf_position {
    uint32_t file; /* an offset in the names */
    uint32_t line, column;
};

static inline uint32_t rf_name_file(struct rf_file_names *names, const char *path) {
    uint32_t at = 1;
    for (; at < names->size; at += strlen(names->text + at) + 1)
        if (!strcmp(names->text + at, path)) return at;
    size_t size = strlen(path) + 1;
    if (at + size >= sizeof names->text) return 0;
    memcpy(names->text + at, path, size);
    names->size = at + size;
    return at;
}

static inline uint64_t rf_position_key(const char *path, uint32_t line, uint32_t column) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return rf_combine(rf_hash_bytes(name, strlen(name)), (uint64_t)line << 32 | column);
}

struct rf_override {
    uint64_t key;
    uint8_t order, failure_order;      /* enum rf_order */
    uint8_t fence_before, fence_after; /* none if relaxed */
    uint8_t is_strong;                 /* a weak compare-and-swap no longer is */
};

typedef uint64_t rf_use_set[RF_MAX_ORDER_USES / 64];
static inline void rf_add_use(rf_use_set set, uint32_t use) { set[use / 64] |= UINT64_C(1) << use % 64; }
static inline bool rf_has_use(const rf_use_set set, uint32_t use) { return set[use / 64] >> use % 64 & 1; }

/* An operation with its nearest callers, any of which may be where the order is written. */
struct rf_order_use {
    struct rf_position frames[RF_ORDER_FRAMES];
    uint64_t keys[RF_ORDER_FRAMES]; /* of the frames up to each */
    uint8_t depth;
    uint8_t kind, order, failure_order;
    uint32_t generation; /* of the overrides that gave: */
    struct rf_override override;
};

/* What load buffering could do to a use that writes, and what one that reads has read. */
struct rf_order_relations {
    rf_use_set follows; /* reads that its thread made before it */
    rf_use_set passes;  /* those that nothing orders before it, with the dropped fences between */
    rf_use_set sources; /* writes of other threads */
};

struct rf_order_table {
    /* From the supervisor. */
    bool is_on;
    bool all_seq_cst; /* even in the standard libraries */
    bool wants_compiled, wants_relations;
    uint32_t generation; /* above 0, and raised with each change */
    uint32_t override_count;
    struct rf_override overrides[RF_MAX_ORDER_USES];

    /* From the worker. */
    uint32_t use_count, compiled_count;
    uint8_t has_overflowed, lacks_lines;
    struct rf_order_use uses[RF_MAX_ORDER_USES];
    struct rf_compiled_order {
        struct rf_position position;
        uint32_t kind;
    } compiled[RF_MAX_COMPILED_ORDERS]; /* whether they have run or not */
    struct rf_file_names files;
    struct rf_known_place {
        uint64_t place;
        uint32_t use; /* 1 + its number, or 0 if the operation is not the user's */
    } known[1 << 13];
    struct rf_order_relations relations[RF_MAX_ORDER_USES];
};

#endif
