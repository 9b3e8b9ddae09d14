/* quick.h: short cuts for the commonest operations of a stretch. They announce nothing and keep no history.
 *
 * Invariant: a short cut leaves all that bears on the rest of the execution as the usual way would, since a replay
 * takes the usual way while it traces. Where that is not plain, it declines before it has changed anything.
 */
#ifndef RF_SCHED_LONG_QUICK_H
#define RF_SCHED_LONG_QUICK_H

#include "memory/race.h"
#include "model/history.h"
#include "sched/access.h"
#include "sched/long/coast.h"
#include "sched/storage.h"

RF_INLINE bool rf_is_ordinary(const struct rf_word *word) {
    return !word->racy_bytes && !word->overwritten_bytes && !rf_world.store_pending && !rf_world.watches_pages;
}

/* The location, if it is known and nothing about it or the thread needs care. */
RF_INLINE struct rf_location *rf_quick_location(const struct rf_thread *self, uintptr_t address) {
    const uint64_t *cells = rf_cached_cells(address);
    const struct rf_word *word = cells ? rf_word_of(cells) : NULL;
    if (!word || !rf_is_ordinary(word) || rf_is_foreign(self, address)) return NULL;
    struct rf_location *location = word->locations;
    while (location && location->address != (address | rf_sharing.space)) location = location->next;
    return location;
}

RF_INLINE uint64_t rf_place_of(const struct rf_thread *self, uint32_t site) {
    return rf_combine(self->calls.top->context, rf_site(site)->id);
}

/* Takes the thread's next step, at a place that it has lately been, unless there is more to it than counting. */
RF_INLINE bool rf_count_step(struct rf_thread *self) {
    uint64_t then = rf_time.now + rf_step_duration();
    if (!rf_burst_has_room() || self->run.starter || self->run.signalled || self->cancel.pending ||
        (rf_time.first && rf_time.first->deadline <= then))
        return false;
    rf_time.now = then;
    rf_charge_step(self);
    return true;
}

RF_INLINE bool rf_quick_step(struct rf_thread *self, uint64_t place) {
    return rf_was_lately_at(self, place) && rf_count_step(self);
}

/* A call into code that rf cannot see. */
static inline bool rf_quick_call(struct rf_thread *self, uint32_t site) {
    if (rf_world.store_pending || !rf_quick_step(self, rf_place_of(self, site))) return false;
    rf_renew_budget();
    rf_world.operations++;
    rf_refresh(self);
    return true;
}

/* Checks and records the access, of at most a word, that an operation makes. Freeing memory forgets its locations, so
 * these bytes are still the program's. Returns its cell. */
RF_INLINE uint64_t rf_quick_access(struct rf_thread *self, struct rf_word *word, uintptr_t address, size_t size,
                                   enum rf_access_class class, uint32_t site) {
    rf_renew_budget();
    rf_world.operations++;
    uint64_t cell =
        rf_cell(self->view.now.epoch, rf_where(&self->calls, site), class) | rf_bytes_in_word(address, size);
    const struct rf_cell_list *list = &word->lists[class];
    if (!list->count || list->cells[list->count - 1] != cell) rf_record_in_word(&self->view, word, address, cell);
    return cell;
}

/* A loop of loads and relaxed writes teaches the model nothing after its first turn. A *run* is such operations with no
 * other between them, and each is remembered for the rest of its run. */
enum { RF_REPEATS = 32 };
struct rf_repeats {
    uint64_t run, run_reaches; /* readings of rf_activity: at its start, and after its latest operation */
    struct rf_repeat {
        uint64_t run, context, cell;
        uintptr_t address;
        uint32_t how, site;
        const struct rf_word *word;
        struct rf_history *history;
        const struct rf_cell_list *list;
    } *latest; /* RF_REPEATS of them, from the first run on */
};
extern struct rf_repeats rf_repeats;

static inline uint64_t rf_activity(void) { return rf_world.steps + rf_world.operations + rf_locations_forgotten; }

static inline struct rf_repeat *rf_repeat_at(uintptr_t address, uint32_t site) {
    return &rf_repeats.latest[(address / 8 + address / 64 + site) % RF_REPEATS];
}

/* In place of rf_quick_atomic, for an operation that this run has had. */
RF_INLINE bool rf_repeat_atomic(struct rf_thread *self, uintptr_t address, size_t size, const void *expected,
                                uint32_t how, uint32_t site, struct rf_history **written) {
    if (rf_repeats.run_reaches != rf_activity()) return false;
    const struct rf_repeat *repeat = rf_repeat_at(address, site);
    if (repeat->run != rf_repeats.run || repeat->address != address || repeat->how != how || repeat->site != site ||
        rf_cell_epoch(repeat->cell) != self->view.now.epoch || repeat->context != self->calls.top->context ||
        !rf_is_ordinary(repeat->word))
        return false;
    uint64_t value = rf_peek((const void *)address, size), *last = &repeat->list->cells[repeat->list->count - 1];
    if (!rf_differ_in_place_only(*last, repeat->cell) || value != rf_peek(repeat->history->stores[0]->value, size) ||
        (expected && value != rf_peek(expected, size)) || !rf_count_step(self))
        return false;
    rf_renew_budget();
    rf_world.operations++;
    rf_repeats.run_reaches += 2;
    *last = repeat->cell;
    if ((how & 0xff) != RF_ATOMIC_LOAD) *written = repeat->history;
    return true;
}

/* The operation has just been made, and would change nothing but its value if it were made again. */
RF_INLINE void rf_remember(const struct rf_thread *self, const struct rf_location *location, uintptr_t address,
                           uint32_t how, uint32_t site, uint64_t cell) {
    uint64_t activity = rf_activity();
    if (!rf_repeats.latest) rf_repeats.latest = rf_process_alloc(RF_REPEATS * sizeof *rf_repeats.latest);
    if (rf_repeats.run_reaches + 2 != activity) rf_repeats.run = activity;
    rf_repeats.run_reaches = activity;
    *rf_repeat_at(address, site) = (struct rf_repeat){rf_repeats.run,
                                                      self->calls.top->context,
                                                      cell,
                                                      address,
                                                      how,
                                                      site,
                                                      location->word,
                                                      location->histories,
                                                      &location->word->lists[rf_cell_class(cell)]};
}

/* In place of rf_atomic_begin. If it has not declined, it sets `*written` to what rf_quick_end needs, or null. */
RF_INLINE bool rf_quick_atomic(struct rf_thread *self, uintptr_t address, size_t size, const void *expected,
                               uint32_t how, uint32_t site, struct rf_history **written) {
    struct rf_location *location = rf_quick_location(self, address);
    struct rf_history *history = location ? location->histories : NULL;
    if (!history || history->size != size || address % 8 + size > 8 || history->overlapped || history->overwritten)
        return false;
    struct rf_store *store = history->stores[0];
    uint64_t value = rf_peek((const void *)address, size);
    if (value != rf_peek(store->value, size) || !rf_quick_step(self, rf_place_of(self, site))) return false;

    enum rf_atomic_kind kind = how & 0xff;
    bool fails = kind >= RF_ATOMIC_CAS && value != rf_peek(expected, size);
    struct rf_atomic atomic = {&self->view, history, RF_MIN(how >> (fails ? 16 : 8) & 0xff, RF_SEQ_CST),
                               .reads = kind != RF_ATOMIC_STORE, .writes = kind != RF_ATOMIC_LOAD && !fails};
    rf_acquire_from(&atomic, store);
    uint64_t cell =
        rf_quick_access(self, location->word, address, size, atomic.writes ? RF_ATOMIC_WRITE : RF_ATOMIC_READ, site);
    *written = atomic.writes ? history : NULL;
    bool releases = atomic.writes && (rf_order_releases(atomic.order) || !rf_stamp_is_empty(&self->view.fenced));
    bool glimpses = atomic.reads && !rf_order_acquires(atomic.order) && !rf_stamp_is_empty(&store->released);
    /* A relaxed update outside any fence leaves the release sequence as it is. */
    if (releases || !atomic.reads) rf_release_in_place(&atomic);
    if (releases) rf_refresh(self);
    if (!releases && !glimpses && !fails) rf_remember(self, location, address, how, site, cell);
    return true;
}

static inline void rf_quick_end(struct rf_thread *self, struct rf_history *written) {
    uint64_t value = rf_peek((const void *)rf_local_address(written->address), written->size);
    if (value == rf_peek(written->stores[0]->value, written->size)) return;
    memcpy(written->stores[0]->value, &value, sizeof value); /* there is room for a word */
    rf_note_effect(self);
}

#endif
