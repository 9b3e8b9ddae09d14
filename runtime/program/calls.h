/* calls.h: each thread's call stack, as the instrumentation reports it.
 *
 * Invariant: the frames lie outside the program's stack, so a longjmp or exception that skips some leaves nothing
 * dangling; the next function to leave or resume puts `top` right.
 *
 * A "where" fits in RF_SITE_BITS. In the search it is just a site. In a traced execution it stands for a site with its
 * whole stack, which is how a report shows the stack of an access made long before.
 */
#ifndef RF_PROGRAM_CALLS_H
#define RF_PROGRAM_CALLS_H

#include "base/hash.h"
#include "program/sites.h"

struct rf_call {
    uint32_t site; /* first, for instrumented code to store: the call in progress */
    uint32_t function;
    uint64_t context; /* hash of the callers' sites */
    uint32_t callers; /* traced: the where of the call that made this frame, once known */
    bool in_library;  /* the call in progress is into code that synchronizes out of sight */
    bool under_lock;  /* ... or at least holds a lock of its own while it calls back */
};

enum { RF_MAX_CALLS = 4096 }; /* deeper frames are left out of stacks */

struct rf_calls {
    struct rf_call *top, *root; /* the root is the thread itself */
    /* By depth, for the frames of functions whose site is lazy: where on the stack their hooks' return address lies. */
    struct rf_footing {
        const char *const *at_entry, *const *at_call;
        const char *return_address; /* of the latest call that has left such code */
    } *footings;
    uint32_t footing_capacity;
};

static inline void rf_calls_init(struct rf_calls *calls, struct rf_call *storage, uint64_t context) {
    calls->top = calls->root = storage;
    *storage = (struct rf_call){.context = context};
}

/* For the thread of a forked process, whose frames are at the same addresses. */
void rf_calls_inherit(struct rf_calls *calls, const struct rf_calls *parents);

/* Whether a where stands for a whole stack. */
extern bool rf_keeps_stacks;

struct rf_where_node {
    uint32_t site, callers;
};
const struct rf_where_node *rf_where_node(uint32_t where);
uint32_t rf_intern_where(const struct rf_calls *calls, uint32_t site);

/* The site and those of the calls around it, inlined or not, from the inside. Without `calls`, only the inlined. */
uint32_t rf_sites_of_stack(const struct rf_calls *calls, uint32_t site, uint32_t *sites, uint32_t most);

static inline uint32_t rf_where(const struct rf_calls *calls, uint32_t site) {
    return RF_UNLIKELY(rf_keeps_stacks) ? rf_intern_where(calls, site) : site;
}

static inline uint32_t rf_where_site(uint32_t where) {
    return RF_UNLIKELY(rf_keeps_stacks) && where ? rf_where_node(where)->site : where;
}

static inline uint64_t rf_where_id(uint32_t where) { return rf_site(rf_where_site(where))->id; }

#endif
