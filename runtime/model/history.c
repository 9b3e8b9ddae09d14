/* history.c: see history.h. The model is that of "Repairing Sequential Consistency in C/C++11" (Lahav, Vafeiadis,
 * Kang, Hur and Dreyer), with the release sequences of C++20. */
#include "model/history.h"
#include "base/approximation.h"
#include "memory/heap.h"
#include "memory/packing.h"
#include "memory/race.h"
#include "model/seq_cst.h"
#include "program/sites.h"

#include <string.h>

/* Ranks leave room for a store to go between two others, this many halvings deep. */
#define RANK_GAP ((uint64_t)1 << 24)

RF_WORLD bool rf_weak_order_used;

static RF_WORLD struct {
    struct rf_stamp flushed, libraries;
    struct rf_view **publishers; /* those whose `published` the libraries have yet to learn */
    uint32_t publisher_count, publisher_capacity;
    uint32_t widest;
    uint64_t last_rank;
    bool keeps_all;
} model = {.widest = 1};

void rf_histories_begin(bool keep_all) { model.keeps_all = keep_all; }

static size_t size_for(uint32_t capacity) { return sizeof(struct rf_history) + capacity * sizeof(struct rf_store *); }

static inline void copy_value(void *to, const void *from, uint32_t size) {
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, size);
}

static inline void *memory_of(const struct rf_history *history) { return (void *)rf_local_address(history->address); }

static inline bool in_memory(const struct rf_history *history, const struct rf_store *store) {
    const void *memory = memory_of(history);
    if (history->size == 4) return !memcmp(memory, store->value, 4);
    return history->size == 8 ? !memcmp(memory, store->value, 8) : !memcmp(memory, store->value, history->size);
}

static void drop_oldest(struct rf_history *history) {
    struct rf_store *store = history->stores[--history->count];
    rf_stamp_clear(&store->released);
    if (store->readers) rf_give_back(store->readers, store->reader_capacity * sizeof *store->readers);
    rf_give_back(store, sizeof *store + history->size);
}

/* The rank of a store that would follow store number `at`. */
static uint64_t rank_after(const struct rf_history *history, uint32_t at) {
    if (!at) return model.last_rank + RANK_GAP;
    return history->stores[at]->rank + (history->stores[at - 1]->rank - history->stores[at]->rank) / 2;
}

static struct rf_store *insert(struct rf_history *history, uint32_t at) {
    struct rf_store *store = rf_borrow(sizeof *store + history->size);
    store->rank = rank_after(history, at);
    if (!at) model.last_rank = store->rank;
    store->number = rf_seq_cst_number();
    copy_value(store->value, memory_of(history), history->size);
    if (history->count == history->capacity) drop_oldest(history);
    for (uint32_t i = history->count++; i > at; i--) history->stores[i] = history->stores[i - 1];
    return history->stores[at] = store;
}

/* Calls `visit` for every other history that shares a byte with this one. */
static void for_overlapping(struct rf_history *history, void (*visit)(struct rf_history *, struct rf_history *)) {
    uintptr_t end = history->address + history->size;
    uintptr_t reach = model.widest <= 8 ? 0 : RF_MIN(model.widest - 1, history->address);
    for (uintptr_t at = rf_align_down(history->address - reach, 8); at < end; at += 8) {
        const struct rf_word *word = rf_word_of(rf_cells(rf_local_address(at)));
        for (struct rf_location *location = word ? word->locations : NULL; location; location = location->next)
            for (struct rf_history *other = location->histories; other; other = other->next)
                if (other != history && other->address < end && history->address < other->address + other->size)
                    visit(history, other);
    }
}

static void mark_overlapped(struct rf_history *a, struct rf_history *b) { a->overlapped = b->overlapped = true; }

static void inherit_release(struct rf_history *history, struct rf_history *other) {
    rf_stamp_join(&history->stores[0]->released, &other->stores[0]->released);
}

/* Memory changed without an atomic operation of this size. If no plain store was seen either, a library did it, maybe
 * with an update of its own, which would continue the release sequence. */
static void restart(struct rf_history *history) {
    struct rf_stamp released = {0};
    if (!history->overwritten) {
        history->changed_unseen |= history->count;
        if (history->count) rf_stamp_copy(&released, &history->stores[0]->released);
        rf_stamp_join(&released, &model.libraries);
    }
    while (history->count) drop_oldest(history);
    insert(history, 0)->released = released;
    history->overwritten = false;
    history->number = rf_next_object_number();
}

static RF_NOINLINE struct rf_history *grow(struct rf_location *location, struct rf_history *history) {
    struct rf_history **link = &location->histories, *larger = rf_borrow(size_for(4 * history->capacity));
    while (*link != history) link = &(*link)->next;
    memcpy(larger, history, size_for(history->capacity));
    larger->capacity *= 4;
    rf_give_back(history, size_for(history->capacity));
    return *link = larger;
}

static void note_plain_stores(struct rf_word *word) {
    for (struct rf_location *location = word->locations; location; location = location->next)
        for (struct rf_history *history = location->histories; history; history = history->next)
            if (rf_bytes_in_word(history->address, history->size) & word->overwritten_bytes)
                history->overwritten = true;
    word->overwritten_bytes = 0;
}

struct rf_history *rf_history(struct rf_location *location, uint32_t size) {
    if (RF_UNLIKELY(location->word->overwritten_bytes)) note_plain_stores(location->word);
    struct rf_history *history = location->histories;
    while (history && history->size != size) history = history->next;
    if (!history) {
        history = rf_borrow(size_for(RF_HISTORY_DEPTH));
        history->capacity = RF_HISTORY_DEPTH;
        history->next = location->histories;
        history->address = location->address;
        history->size = size;
        location->histories = history;
        model.widest = RF_MAX(model.widest, size);
        restart(history);
        for_overlapping(history, mark_overlapped);
    } else if (history->overwritten || !in_memory(history, history->stores[0])) {
        restart(history);
    } else if (RF_UNLIKELY(model.keeps_all) && history->count + 1 >= history->capacity) {
        history = grow(location, history);
    }
    if (RF_UNLIKELY(history->overlapped)) for_overlapping(history, inherit_release);
    return history;
}

/* libstdc++ looks for sleepers without the fence that it needs. That is no fault of the program's. */
static bool counts_library_sleepers(uintptr_t address) {
    size_t offset, size;
    const char *name = rf_heap_owns(address) ? NULL : rf_global_name(address, &offset, &size, NULL);
    return name && rf_begins_with(name, "std::__detail::__waiter_pool");
}

RF_INLINE bool is_known(const struct rf_store *store, const struct rf_view *view) {
    if (rf_knows(&view->now, store->thread, store->epoch)) return true;
    for (uint32_t i = store->reader_count; i-- > 0;)
        if (rf_knows(&view->now, store->readers[i].thread, store->readers[i].epoch)) return true;
    return false;
}

static bool is_floor(const struct rf_history *history, const struct rf_store *store, const struct rf_view *view,
                     uint64_t visible_since) {
    return store->time < visible_since || is_known(store, view) ||
           (rf_knows(&model.flushed, store->thread, store->epoch) &&
            counts_library_sleepers(rf_local_address(history->address)));
}

const struct rf_store *rf_latest_known(const struct rf_history *history, const struct rf_view *view) {
    uint32_t at = 0;
    while (at + 1 < history->count && !is_known(history->stores[at], view)) at++;
    return history->stores[at];
}

uint32_t rf_history_span(const struct rf_history *history, const struct rf_view *view, uint64_t visible_since) {
    uint32_t span = 1;
    while (span < history->count && !is_floor(history, history->stores[span - 1], view, visible_since)) span++;
    if (span == history->capacity) rf_approximate("the stores that are remembered for an atomic");
    if (span == 1 || !history->overlapped) return span;
    rf_approximate("atomics of different sizes that overlap");
    return 1;
}

/* The operation as the seq_cst rule sees it, but for what it acquires. */
static struct rf_graph_event graph_event(const struct rf_atomic *atomic) {
    const struct rf_history *history = atomic->history;
    struct rf_graph_event event = {
        .address = history->overlapped ? rf_align_down(history->address, 8) : history->address,
        .position = atomic->writes ? 2 * rank_after(history, atomic->at) : 2 * history->stores[atomic->at]->rank + 1,
        .overtakes = UINT64_MAX,
        .seq_cst = atomic->order == RF_SEQ_CST,
        .is_tso = atomic->is_tso,
        .is_barrier = atomic->is_barrier,
    };
    for (uint32_t i = 0; i < atomic->at; i++) event.overtakes = RF_MIN(event.overtakes, history->stores[i]->number);
    return event;
}

static bool is_ordered(const struct rf_atomic *atomic, enum rf_seq_cst_rule rule) {
    const struct rf_store *store = atomic->history->stores[atomic->at];
    struct rf_graph_event event = graph_event(atomic);
    return rf_seq_cst_allows(atomic->view, &event,
                             atomic->reads && rf_order_acquires(atomic->order) ? &store->released : NULL, rule);
}

bool rf_atomic_suits_cxx20(const struct rf_atomic *atomic) { return is_ordered(atomic, RF_RULE_CXX20); }

bool rf_atomic_is_consistent(const struct rf_atomic *atomic) {
    if (!atomic->at) return true;
    const struct rf_store *store = atomic->history->stores[atomic->at], *next = atomic->history->stores[atomic->at - 1];
    if (atomic->writes && next->is_update) return false;
    if (atomic->writes && next->rank - store->rank < 2) {
        rf_approximate("the stores that fit between two others");
        return false;
    }
    return is_ordered(atomic, RF_RULE_RC11);
}

static void note_reader(struct rf_store *store, const struct rf_stamp *reader) {
    enum { RECENT = 8 }; /* further back, a thread's repeated entry costs less than finding it */
    if (rf_knows(reader, store->thread, store->epoch)) return;
    uint32_t count = store->reader_count, searched = count == store->reader_capacity ? count : RF_MIN(count, RECENT);
    for (uint32_t i = count - searched; i < count; i++)
        if (store->readers[i].thread == reader->thread) return;
    RF_RESERVE(store->readers, store->reader_count, store->reader_capacity);
    store->readers[store->reader_count++] = (struct rf_reader){reader->thread, reader->epoch};
}

void rf_atomic_acquire(const struct rf_atomic *atomic) {
    struct rf_view *view = atomic->view;
    struct rf_store *store = atomic->history->stores[atomic->at];
    struct rf_graph_event event = graph_event(atomic);
    rf_seq_cst_open(view, &event);
    rf_acquire_from(atomic, store);
    if (atomic->reads && !atomic->writes) note_reader(store, &view->now);
}

/* Else a program that makes thread after thread would keep a clock for each. */
static void supersede_ended_publishers(const struct rf_view *view) {
    for (; model.publisher_count; model.publisher_count--) {
        struct rf_view *last = model.publishers[model.publisher_count - 1];
        if (!rf_stamp_is_empty(&last->now) || !rf_stamp_covers(&view->now, &last->published)) return;
        rf_stamp_clear(&last->published);
    }
}

static void publish(struct rf_view *view) {
    if (rf_stamp_is_empty(&view->published)) {
        supersede_ended_publishers(view);
        RF_RESERVE(model.publishers, model.publisher_count, model.publisher_capacity);
        model.publishers[model.publisher_count++] = view;
    }
    rf_stamp_copy(&view->published, &view->now);
    rf_next_epoch(view);
}

struct rf_store *rf_atomic_commit(const struct rf_atomic *atomic) {
    struct rf_view *view = atomic->view;
    struct rf_history *history = atomic->history;
    struct rf_store *store = NULL;
    if (atomic->writes) {
        struct rf_stamp released = {0};
        if (atomic->reads) rf_stamp_copy(&released, &history->stores[atomic->at]->released);
        rf_stamp_join(&released, rf_order_releases(atomic->order) ? &view->now : &view->fenced);
        store = insert(history, atomic->at);
        store->thread = view->now.thread;
        store->epoch = view->now.epoch;
        store->is_update = atomic->reads;
        store->seq_cst = atomic->order == RF_SEQ_CST;
        store->released = released;
        if (rf_order_releases(atomic->order)) publish(view);
    }
    rf_seq_cst_close(view);
    if (atomic->at) copy_value(memory_of(history), history->stores[0]->value, history->size);
    return store;
}

void rf_release_in_place(const struct rf_atomic *atomic) {
    struct rf_view *view = atomic->view;
    struct rf_stamp *released = &atomic->history->stores[0]->released;
    if (!atomic->reads) rf_stamp_clear(released);
    if (rf_order_releases(atomic->order)) {
        rf_stamp_join(released, &view->now);
        publish(view);
    } else if (!rf_stamp_is_empty(&view->fenced)) {
        rf_stamp_join(released, &view->fenced);
    }
}

void rf_order_relaxed_reads(struct rf_view *view) {
    rf_acquire(view, &view->acquirable);
    rf_stamp_clear(&view->acquirable);
}

void rf_order_relaxed_writes(struct rf_view *view) {
    rf_stamp_copy(&view->fenced, &view->now);
    publish(view);
}

void rf_fence(struct rf_view *view, enum rf_order order) {
    rf_seq_cst_open(view, &(struct rf_graph_event){.overtakes = UINT64_MAX, .seq_cst = order == RF_SEQ_CST});
    if (rf_order_acquires(order)) rf_order_relaxed_reads(view);
    if (rf_order_releases(order)) rf_order_relaxed_writes(view);
    rf_seq_cst_close(view);
}

void rf_kernel_barrier(struct rf_view *view) {
    rf_seq_cst_open(view, &(struct rf_graph_event){.overtakes = UINT64_MAX, .seq_cst = true});
    rf_release(view, &model.flushed);
    rf_seq_cst_close(view);
}

/* A library may also read the program's own atomics, such as a reference count that inline code has lowered. */
bool rf_library_acquire(struct rf_view *view) {
    for (uint32_t i = model.publisher_count; i-- > 0;) {
        struct rf_stamp *published = &model.publishers[i]->published;
        if (model.publishers[i] != view && rf_stamp_covers(&view->glimpsed, published)) continue;
        rf_stamp_join(&model.libraries, published);
        rf_stamp_clear(published);
        model.publishers[i] = model.publishers[--model.publisher_count];
    }
    bool learns = !rf_stamp_covers(&view->now, &model.libraries);
    rf_acquire(view, &model.libraries);
    return learns;
}

void rf_library_release(struct rf_view *view) { rf_release(view, &model.libraries); }

void rf_history_free(struct rf_location *location) {
    for (struct rf_history *history = location->histories, *next; history; history = next) {
        next = history->next;
        while (history->count) drop_oldest(history);
        rf_give_back(history, size_for(history->capacity));
    }
}

void rf_pass_histories(struct rf_location *location) {
    for (struct rf_history **link = &location->histories; *link; link = &(*link)->next) {
        uint64_t capacity = rf_is_packing() ? (*link)->capacity : 0;
        rf_pass_bytes(RF_PACKED_CAPACITY, &capacity, sizeof capacity, 0);
        struct rf_history *history = *link = rf_pass_block(RF_PACKED_HISTORY, *link, size_for(capacity),
                                                           RF_LINK(rf_history, next) | -RF_LINK(rf_history, stores));
        for (struct rf_store **at = history->stores; at < history->stores + history->count; at++) {
            enum rf_packed_kind kind =
                RF_MIN(RF_PACKED_STORE + (history->stores + history->count - 1 - at), RF_PACKED_READERS - 1);
            struct rf_store *store = *at =
                rf_pass_block(kind, *at, sizeof **at + history->size, RF_LINK(rf_store, readers));
            rf_pass_stamp(&store->released);
            store->readers =
                rf_pass_block(RF_PACKED_READERS, store->readers, store->reader_capacity * sizeof *store->readers, 0);
        }
    }
}
