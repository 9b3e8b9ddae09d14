/* storage.c: see storage.h. */
#include "sched/storage.h"

#include "sched/carrier.h"
#include "sched/execution.h"
#include "sched/races.h"
#include "sched/resource.h"
#include "sched/scheduler.h"

void rf_watch_storage(struct rf_thread *self, uintptr_t address, uint32_t site) {
    if (rf_world.watches_pages) rf_use_at(self, rf_resource(RF_PROTECTION, address / RF_PAGE), RF_LOOKS, site);
    struct rf_thread *owner = rf_is_foreign(self, address) ? rf_owner_of_storage(address) : NULL;
    if (!owner) return;
    owner->storage.is_lent = true;
    rf_use_at(self, rf_resource(RF_LIFE, owner->actor.id), RF_LOOKS, site);
}

void rf_check_thread_storage(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site) {
    const struct rf_thread *owner = rf_owner_of_storage(address);
    if (owner && owner != self && owner->life.ended)
        rf_fail_unless_passed(&(struct rf_fault){RF_FAULT_STORAGE, .storage = {address, size, site, writes, owner}},
                              RF_USE_AFTER_FREE, rf_site(site)->id);
}

/* An allocation counts as a write of its block. Once a word has been touched, its shadow does the checking. */
void rf_check_first_touch(struct rf_thread *self, uintptr_t address, bool writes, uint32_t site) {
    struct rf_block block;
    if (!rf_is_untouched(rf_cells(address)) || !rf_heap_find(address, &block)) return;
    if (!block.epoch || !rf_is_here(rf_thread_at(block.allocated.thread)) ||
        rf_knows(&self->view.now, block.allocated.thread, block.epoch)) {
        self->storage.known_start = block.address;
        self->storage.known_end = block.address + block.size;
        return;
    }
    uint64_t byte = rf_bytes_in_word(address, 1);
    uint64_t access =
        rf_cell(self->view.now.epoch, rf_where(&self->calls, site), writes ? RF_PLAIN_WRITE : RF_PLAIN_READ);
    rf_judge_race(&(struct rf_race){address, rf_cell(block.epoch, block.allocated.where, RF_PLAIN_WRITE) | byte,
                                    access | byte, .with_allocation = true});
}

void rf_change_pages(struct rf_thread *self, uintptr_t address, size_t size) {
    if (!rf_world.threaded || !rf_want_point(RF_PROTECTION_POINT)) return;
    /* One step, which conflicts with all, so that the pages need not be one each. */
    rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    for (size_t page = 0; page < RF_MIN((size + RF_PAGE - 1) / RF_PAGE, (size_t)RF_RESOURCES_OF_A_KIND); page++)
        rf_note_use(self, rf_resource(RF_PROTECTION, address / RF_PAGE + page), RF_CHANGES);
}
