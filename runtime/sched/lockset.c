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
} locksets;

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

static void note_locks(struct rf_thread *self) {
    struct history *history = history_of(self->actor.id);
    uint64_t locks = 0;
    for (uint32_t i = 0; i < self->actor.held_count; i++)
        locks |= (uint64_t)1 << (self->actor.held[i].address * RF_GOLDEN >> 58);
    if (locks == (history->count ? history->changes[history->count - 1].locks : 0)) return;
    rf_next_epoch(&self->view);
    RF_RESERVE(history->changes, history->count, history->capacity);
    history->changes[history->count++] = (struct change){self->view.now.epoch, locks};
}

static void compare_locks(struct rf_thread *self, const struct rf_race *race) {
    if (!(locks_in(rf_cell_epoch(race->earlier)) & locks_in(self->view.now.epoch))) rf_suspect(race);
}

const struct rf_observer rf_lockset_observer = {.operation = note_locks, .race = compare_locks};
