/* resource.h: state that threads share, but that is not the program's memory: the kernel's, libc's, the clock.
 *
 * A resource has a word of shadow, so the race detector sees two threads use it in no set order. That is no finding.
 * It makes both uses steps in later executions, and the search then tries them in either order.
 *
 * Invariant: an operation is either a step that conflicts with all that could tell when it happened, or it uses a
 * resource that those use too. A use comes before any happens-before edge that the operation itself adds.
 */
#ifndef RF_SCHED_RESOURCE_H
#define RF_SCHED_RESOURCE_H

#include "sched/world.h"

/* Points are hashed from these numbers, so new kinds go last. */
enum rf_resource_kind {
    RF_KERNEL,       /* files, descriptors, and whatever else a system call may reach */
    RF_LIBC,         /* its hidden state, keys and exit handlers among it */
    RF_CLOCK,        /* each read moves it on */
    RF_SIGNALS,      /* actions, masks and what is pending */
    RF_LIFE,         /* of a thread, by id: whether it has ended, and whether it can be cancelled */
    RF_ONCE,         /* by address */
    RF_FREE_BLOCKS,  /* by size, while freed blocks come back at once */
    RF_PROTECTION,   /* of a page */
    RF_OUTPUT,       /* see rf_step_at_output */
    RF_ANNOTATED,    /* by address */
    RF_FUTEX_QUEUES, /* only a place to wait at; see sync/futex.c */
};

enum { RF_RESOURCES_OF_A_KIND = 4096 };

/* Resources of a kind may share a word, which only adds steps. */
static inline uintptr_t rf_resource(enum rf_resource_kind kind, uint64_t index) {
    enum { SPAN = (RF_RESOURCES_OF_A_KIND + 1) * 8 };
    return RF_ZONE(RF_ZONE_RESOURCES) + (uintptr_t)kind * SPAN + index % RF_RESOURCES_OF_A_KIND * 8;
}

static inline bool rf_is_resource_of(uintptr_t address, enum rf_resource_kind kind) {
    return address - rf_resource(kind, 0) < rf_resource(1, 0) - rf_resource(0, 0);
}

/* A descriptor's number has a word too, but a race on that is a finding. The second returns -1 for another address. */
#define RF_DESCRIPTOR_WORDS (RF_ZONE(RF_ZONE_RESOURCES) + RF_ZONE_SIZE / 2)
static inline uintptr_t rf_descriptor_word(int fd) { return RF_DESCRIPTOR_WORDS + (uintptr_t)fd * 8; }
static inline int rf_descriptor_at(uintptr_t address) {
    return address - RF_DESCRIPTOR_WORDS < RF_ZONE_SIZE / 2 ? (int)((address - RF_DESCRIPTOR_WORDS) / 8) : -1;
}

/* Two uses conflict unless both only look. */
enum rf_usage { RF_LOOKS = RF_PLAIN_READ, RF_CHANGES = RF_PLAIN_WRITE };

/* From the thread's call, or from a site. It may be a step, so other threads and signal handlers may run in it. */
void rf_use_at(struct rf_thread *self, uintptr_t resource, enum rf_usage usage, uint32_t site);
static inline void rf_use(struct rf_thread *self, uintptr_t resource, enum rf_usage usage) {
    if (rf_is_threaded()) rf_use_at(self, resource, usage, rf_call_site(self));
}

/* For an operation that is an RF_GLOBAL step anyway. */
void rf_note_use(struct rf_thread *self, uintptr_t resource, enum rf_usage usage);

/* The kernel's state and the clock are common to all processes. Each calls this once it is one of several. */
void rf_share_resources(void);

/* For races.c: false if the race is on memory. */
bool rf_learn_from_uses(const struct rf_race *race);

#endif
