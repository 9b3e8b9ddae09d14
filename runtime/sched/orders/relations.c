/* relations.c: which writes could pass which reads of their thread, on hardware that buffers loads.
 *
 * Invariant: a write passes a read of another object unless the read acquires, the write releases, or a fence lies
 * between. Locks and dependencies are not counted, so it may list a pair that they order.
 */
#include "model/history.h"
#include "sched/orders/overrides.h"
#include "sched/world.h"

enum { MOST_LOOSE = 32 };

struct reads {
    rf_use_set made;
    struct loose {
        uint32_t use;
        uintptr_t address;
    } loose[MOST_LOOSE]; /* the latest relaxed reads and dropped fences, in a ring */
    uint32_t loose_count;
};

static RF_WORLD struct {
    struct rf_table reads;   /* by 1 + a thread's number */
    struct rf_table writers; /* by address: the thread, and 1 + the use */
} seen;

static void loosen(struct reads *reads, uint32_t use, uintptr_t address) {
    for (uint32_t i = 0; i < RF_MIN(reads->loose_count, (uint32_t)MOST_LOOSE); i++)
        if (reads->loose[i].use == use && reads->loose[i].address == address) return;
    reads->loose[reads->loose_count++ % MOST_LOOSE] = (struct loose){use, address};
}

static void note_write(const struct rf_order_use *use, const struct reads *reads, struct rf_order_relations *relations,
                       uintptr_t address) {
    for (uint32_t i = 0; i <= rf_order_table->use_count / 64 && i < RF_COUNT(reads->made); i++)
        relations->follows[i] |= reads->made[i];
    if (rf_order_releases(use->override.order)) return;
    for (uint32_t i = 0; i < RF_MIN(reads->loose_count, (uint32_t)MOST_LOOSE); i++)
        if (reads->loose[i].address != address) rf_add_use(relations->passes, reads->loose[i].use);
}

void rf_note_passing(const struct rf_order_use *use, uintptr_t address) {
    if (!rf_order_table->wants_relations) return;
    uint32_t number = (uint32_t)(use - rf_order_table->uses), thread = rf_running()->actor.id;
    struct rf_order_relations *relations = &rf_order_table->relations[number];
    struct reads *reads = (struct reads *)rf_table_get(&seen.reads, thread + 1);
    if (!reads) rf_table_put(&seen.reads, thread + 1, (uintptr_t)(reads = rf_alloc(sizeof *reads)));
    if (use->kind == RF_ATOMIC_FENCE) {
        if (use->override.order != RF_RELAXED) reads->loose_count = 0;
        if (reads->loose_count) loosen(reads, number, 0);
        return;
    }
    uint64_t writer = rf_table_get(&seen.writers, address);
    if (use->kind != RF_ATOMIC_LOAD) {
        note_write(use, reads, relations, address);
        rf_table_put(&seen.writers, address, (uint64_t)thread << 32 | (number + 1));
    }
    if (use->kind == RF_ATOMIC_STORE) return;
    if (writer && writer >> 32 != thread) rf_add_use(relations->sources, (uint32_t)writer - 1);
    rf_add_use(reads->made, number);
    if (!rf_order_acquires(use->override.order)) loosen(reads, number, address);
}
