/* history.h: the stores to one atomic object that a load may still read, by the rules of RC11.
 *
 * Invariant: stores are kept in modification order, and memory holds the last. A thread may read, or write just after,
 * any store from its floor on: the latest one whose write, or a read of it, happened before. Dropping the oldest store
 * only raises floors, which loses behaviours and never adds one. The seq_cst rule is in seq_cst.h.
 */
#ifndef RF_MODEL_HISTORY_H
#define RF_MODEL_HISTORY_H

#include "memory/sharing.h"
#include "model/location.h"
#include "rf/abi.h"

enum { RF_HISTORY_DEPTH = 12 };

struct rf_store {
    uint64_t rank;  /* rises with modification order */
    uint64_t event; /* 0 for a value that no atomic operation stored */
    uint64_t time;
    uint64_t number;        /* among the execution's atomic operations */
    uint32_t thread, epoch; /* of the write; epoch 0 if all know it */
    uint32_t operation;     /* its number among all operations, or 0 */
    uint32_t reader_count, reader_capacity;
    bool is_update, seq_cst;  /* an update follows the store that it read, with nothing between */
    struct rf_stamp released; /* by the heads of the release sequences that it is in */
    struct rf_reader {
        uint32_t thread, epoch;
    } *readers;
    _Alignas(8) unsigned char value[];
};

struct rf_history {
    struct rf_history *next; /* at the same address, with another size */
    uintptr_t address;       /* the world's */
    uint32_t size, count, capacity;
    uint32_t number;           /* see rf_next_object_number; it changes when the history starts afresh */
    bool overlapped;           /* by an atomic of another size or address, so only its last store counts */
    bool overwritten;          /* by a plain store since its last atomic operation */
    bool changed_unseen;       /* ever, by code that is not instrumented */
    struct rf_store *stores[]; /* newest first */
};

/* One atomic operation, while it is being done. */
struct rf_atomic {
    struct rf_view *view;
    struct rf_history *history;
    enum rf_order order;
    bool reads, writes;
    bool is_tso, is_barrier; /* see rf_graph_event */
    uint32_t at;             /* the store that it reads, or follows, counted from the newest */
};

/* Whether histories grow, in place of dropping their oldest stores. */
void rf_histories_begin(bool keep_all);

/* The history of `size` bytes at a location, started afresh if memory no longer holds its last store. */
struct rf_history *rf_history(struct rf_location *location, uint32_t size);

/* How many stores, from the newest, lie at or above the thread's floor. One made before `visible_since` is a floor
 * for everyone. */
uint32_t rf_history_span(const struct rf_history *history, const struct rf_view *view, uint64_t visible_since);

/* The floor by happens-before alone. */
const struct rf_store *rf_latest_known(const struct rf_history *history, const struct rf_view *view);

/* Whether an operation within the span keeps the execution consistent. At the newest store it always does. */
bool rf_atomic_is_consistent(const struct rf_atomic *atomic);

/* Of one that is consistent: whether the stronger seq_cst rule of C++20 allows it too. */
bool rf_atomic_suits_cxx20(const struct rf_atomic *atomic);

/* Does the operation in the model, up to the point where its access is checked for races. */
void rf_atomic_acquire(const struct rf_atomic *atomic);

/* Does the rest. A write takes its value from memory and is returned; memory then holds the last store again. */
struct rf_store *rf_atomic_commit(const struct rf_atomic *atomic);

/* The release of a write that takes the place of the newest store, which no load may then miss. */
void rf_release_in_place(const struct rf_atomic *atomic);

void rf_fence(struct rf_view *view, enum rf_order order);

/* What an acquire fence and a release fence do to happens-before, for either side of a locked instruction. */
void rf_order_relaxed_reads(struct rf_view *view);
void rf_order_relaxed_writes(struct rf_view *view);

/* The kernel's full barrier before it looks at a futex: a seq_cst fence that neither acquires nor releases. */
void rf_kernel_barrier(struct rf_view *view);

/* Code that was not instrumented synchronizes out of sight, so entering or leaving it acquires and releases. It does
 * not acquire the release that the thread has glimpsed. The first returns whether the thread learned anything. */
bool rf_library_acquire(struct rf_view *view);
void rf_library_release(struct rf_view *view);

/* Until some operation is weaker than seq_cst, a stale read only repeats another interleaving. */
extern bool rf_weak_order_used;
static inline bool rf_weak_order_seen(void) { return rf_weak_order_used; }

void rf_history_free(struct rf_location *location);
void rf_pass_histories(struct rf_location *location); /* see memory/packing.h */

static inline bool rf_order_acquires(enum rf_order order) { return order != RF_RELAXED && order != RF_RELEASE; }
static inline bool rf_order_releases(enum rf_order order) { return order >= RF_RELEASE; }

/* What the operation learns from the store that it reads, if it reads. */
RF_INLINE void rf_acquire_from(const struct rf_atomic *atomic, const struct rf_store *store) {
    struct rf_view *view = atomic->view;
    rf_weak_order_used |= atomic->order != RF_SEQ_CST;
    if (!atomic->reads || rf_stamp_is_empty(&store->released)) return;
    if (rf_order_acquires(atomic->order)) {
        rf_acquire(view, &store->released);
    } else {
        rf_stamp_join(&view->acquirable, &store->released);
        rf_stamp_copy(&view->glimpsed, &store->released);
        view->glimpsed_at = rf_local_address(atomic->history->address);
    }
}

#endif
