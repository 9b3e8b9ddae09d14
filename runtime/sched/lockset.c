/* lockset.c: lockset analysis, as an observer. Locks order nothing in such an execution (rf_acquire_by_chance), and two
 * accesses that then race are suspects unless they held a lock in common.
 *
 * Invariant: a thread begins a new epoch whenever its locks change, so an access's epoch tells which it held.
 */
#include "sched/races.h"

/* By thread, each in order of epochs. A lock is one bit. */
static RF_WORLD struct {
    struct history {
        struct change {
            uint32_t epoch;
            uint64_t locks;
        } *changes;
        uint32_t count, capacity;
    } *of_thread;
    uint32_t capacity;
    struct recent_access {
        uint64_t key, context;
    } *recent; /* a cache, since a shadow cell has no room for a calling context */
} locksets;

enum { RECENT_ACCESSES = 1 << 12 };

static uint64_t key_of(uint32_t thread, uint32_t site, uintptr_t address) {
    return rf_combine((uint64_t)thread << 32 | site, address / 8);
}

static struct recent_access *recent_access(uint64_t key) {
    if (!locksets.recent) locksets.recent = rf_alloc(RECENT_ACCESSES * sizeof *locksets.recent);
    return &locksets.recent[key % RECENT_ACCESSES];
}

static void note_access(const struct rf_thread *self, uint32_t site, uintptr_t address, size_t size) {
    (void)size;
    uint64_t key = key_of(self->actor.id, site, address);
    *recent_access(key) = (struct recent_access){key, self->calls.top->context};
}

static struct history *history_of(uint32_t thread) {
    RF_RESERVE(locksets.of_thread, thread, locksets.capacity);
    return &locksets.of_thread[thread];
}

static uint64_t locks_in(uint32_t epoch) {
    const struct history *history = history_of(rf_epoch_owner(epoch));
    uint32_t low = 0, high = history->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (history->changes[middle].epoch <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? history->changes[low - 1].locks : 0;
}

static void note_operation(struct rf_thread *self) {
    struct history *history = history_of(self->actor.id);
    uint64_t key = key_of(self->actor.id, self->actor.op.site, self->actor.op.address);
    *recent_access(key) = (struct recent_access){key, self->actor.context};
    uint64_t locks = 0;
    for (uint32_t i = 0; i < self->actor.held_count; i++)
        locks |= (uint64_t)1 << (self->actor.held[i].address * RF_GOLDEN >> 58);
    if (locks == (history->count ? history->changes[history->count - 1].locks : 0)) return;
    rf_next_epoch(&self->view);
    RF_RESERVE(history->changes, history->count, history->capacity);
    history->changes[history->count++] = (struct change){self->view.now.epoch, locks};
}

static void compare_locks(struct rf_thread *self, const struct rf_race *race) {
    uint32_t epoch = rf_cell_epoch(race->earlier);
    if (locks_in(epoch) & locks_in(self->view.now.epoch)) return;
    uint64_t key = key_of(rf_epoch_owner(epoch), rf_cell_where(race->earlier), race->address);
    rf_suspect(race, recent_access(key)->key == key ? recent_access(key)->context : 0);
}

const struct rf_observer rf_lockset_observer = {
    .operation = note_operation, .access = note_access, .race = compare_locks};
