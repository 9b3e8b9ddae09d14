/* calls.c: the tree of stacks that a traced execution has seen. Node 0 is the empty stack. */
#include "program/calls.h"
#include "base/arena.h"
#include "base/table.h"

enum { MAX_NODES = 1 << RF_SITE_BITS, KEPT_FOR_BARE_SITES = MAX_NODES / 4 };

RF_WORKER bool rf_keeps_stacks;

static RF_WORLD struct {
    struct rf_where_node *nodes;
    uint32_t count, capacity;
    struct rf_table known;
} stacks = {.count = 1};

void rf_calls_inherit(struct rf_calls *calls, const struct rf_calls *parents) {
    size_t size = parents->footing_capacity * sizeof *parents->footings;
    *calls = *parents;
    if (size) calls->footings = memcpy(rf_borrow(size), parents->footings, size);
}

const struct rf_where_node *rf_where_node(uint32_t where) { return &stacks.nodes[where]; }

static uint32_t intern(uint32_t site, uint32_t callers) {
    if (!site) return callers;
    uint64_t key = (uint64_t)callers << 32 | site;
    uint32_t where = (uint32_t)rf_table_get(&stacks.known, key);
    if (where) return where;
    if (callers && stacks.count >= MAX_NODES - KEPT_FOR_BARE_SITES) return intern(site, 0);
    if (stacks.count == MAX_NODES) return 0;
    RF_RESERVE(stacks.nodes, stacks.count, stacks.capacity);
    stacks.nodes[stacks.count] = (struct rf_where_node){site, callers};
    rf_table_put(&stacks.known, key, stacks.count);
    return stacks.count++;
}

uint32_t rf_intern_where(const struct rf_calls *calls, uint32_t site) {
    if (!site) return 0;
    struct rf_call *frame = calls->top;
    while (frame > calls->root && !frame->callers) frame--;
    for (; frame < calls->top; frame++) frame[1].callers = intern(frame->site, frame->callers);
    return intern(site, frame->callers);
}

uint32_t rf_sites_of_stack(const struct rf_calls *calls, uint32_t site, uint32_t *sites, uint32_t most) {
    uint32_t count = 0;
    for (const struct rf_call *frame = calls ? calls->top : NULL;; site = (--frame)->site) {
        for (; site && count < most; site = rf_site_inlined_at(site)) sites[count++] = site;
        if (!frame || frame == calls->root || count == most) return count;
    }
}
