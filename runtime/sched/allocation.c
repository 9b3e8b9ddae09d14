/* allocation.c: see allocation.h. */
#include "sched/allocation.h"

#include "memory/sharing.h"
#include "sched/access.h"
#include "sched/choice.h"
#include "sched/exact/exact.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/handler.h"
#include "sched/heap/leaks.h"
#include "sched/heap/settled.h"
#include "sched/long/coast.h"
#include "sched/resource.h"
#include "sched/scheduler.h"

#include <dlfcn.h>

static RF_PROCESS struct {
    enum { UNDECIDED, QUARANTINE, AT_ONCE } policy;
    bool keeps_to_thread;   /* as in glibc's caches, a block comes back only to the thread that freed it */
    uint64_t freed_classes; /* a bit for each */
    struct rf_stamp *frees; /* by class: a free happens before the allocation that reuses its block */
    struct rf_stamp *takes; /* by class, in an exact execution: all allocations */
} reuse;

static RF_PROCESS struct {
    uint32_t site;
    bool allocates;
} latest;

/* libc and the runtime allocate too, the latter differently on each carrier. */
static bool is_program_allocating(const struct rf_thread *self) {
    uint32_t site = rf_own_call_site(self);
    if (site != latest.site) {
        latest.site = site;
        latest.allocates = rf_name_is_among(
            rf_site_callee(site),
            "malloc calloc realloc reallocarray aligned_alloc posix_memalign memalign strdup strndup operator*");
    }
    return latest.allocates;
}

static void *take_freed(struct rf_thread *self, size_t size, size_t alignment, struct rf_origin origin) {
    unsigned class = rf_size_class(size);
    if (class == RF_NO_CLASS) return NULL;
    if (reuse.policy == UNDECIDED && reuse.freed_classes >> class & 1 && is_program_allocating(self)) {
        reuse.policy = QUARANTINE;
        rf_learn_for_later(RF_HEAP_REUSE_POINT);
    }
    if (rf_is_exact() && !rf_is_point(RF_HEAP_REUSE_POINT) && is_program_allocating(self)) {
        if (!reuse.takes) reuse.takes = rf_alloc(RF_SIZE_CLASSES * sizeof *reuse.takes);
        rf_release(&self->view, &reuse.takes[class]);
        rf_refresh(self);
    }
    if (reuse.policy != AT_ONCE || !is_program_allocating(self)) return NULL;
    rf_use(self, rf_resource(RF_FREE_BLOCKS, class), RF_CHANGES);
    if (rf_heap_would_pass_on(class, self->actor.id)) {
        if (reuse.keeps_to_thread) return NULL;
        rf_learn_for_later(RF_THREAD_CACHE_POINT);
    }
    void *block = rf_heap_reuse(size, alignment, origin);
    if (!block) return NULL;
    rf_acquire_by_chance(&self->view, &reuse.frees[class]);
    rf_note_chance(self, RF_ADDRESS_REUSED);
    return block;
}

void *rf_allocate(struct rf_thread *self, size_t size, size_t alignment) {
    if (rf_watches_unsafe_calls(self) && is_program_allocating(self)) rf_enter_unsafe_call(self);
    rf_world.toil += RF_ALLOCATION_WORK;
    self->spin.hidden_uses++;
    struct rf_origin origin = {self->actor.id, rf_where(&self->calls, rf_call_site(self))};
    if (rf_watches_heap()) rf_check_limits(self, size);
    void *block = rf_world.threaded ? take_freed(self, size, alignment, origin) : NULL;
    if (!block) block = rf_heap_allocate(size, alignment, origin);
    if (RF_UNLIKELY(rf_settings()->leaks) && block) rf_label_block(self, (uintptr_t)block);
    return block;
}

void rf_claim(struct rf_thread *self, uintptr_t address, size_t size) {
    rf_heap_claim(address, rf_world.threaded ? self->view.now.epoch : 0);
    self->leaks.unclaimed--;
    self->storage.known_start = address;
    self->storage.known_end = address + size;
}

/* Before the program frees a block. */
static bool comes_back_at_once(struct rf_thread *self, const struct rf_block *block) {
    unsigned class = rf_size_class(block->size);
    if (class == RF_NO_CLASS || !rf_in_zone(block->address, RF_ZONE_HEAP)) return false;
    reuse.freed_classes |= (uint64_t)1 << class;
    /* A graph is run in one order, and in another the allocation may come second. */
    if (reuse.takes && !rf_stamp_covers(&self->view.now, &reuse.takes[class])) rf_learn_for_later(RF_HEAP_REUSE_POINT);
    if (reuse.policy == UNDECIDED && rf_is_point(RF_HEAP_REUSE_POINT)) {
        uint32_t answer = rf_ask_among(self, RF_ASK_REUSE, rf_is_point(RF_THREAD_CACHE_POINT) ? 3 : 2);
        reuse.policy = answer ? AT_ONCE : QUARANTINE;
        reuse.keeps_to_thread = answer == 2;
        if (reuse.policy == AT_ONCE) reuse.frees = rf_alloc(RF_SIZE_CLASSES * sizeof *reuse.frees);
    }
    return reuse.policy == AT_ONCE;
}

void rf_forget_frees(void) {
    reuse.takes = NULL;
    if (reuse.frees) reuse.frees = rf_alloc(RF_SIZE_CLASSES * sizeof *reuse.frees);
}

static bool find_live_block(uintptr_t address, struct rf_block *block, bool *found) {
    *found = rf_heap_find(address, block);
    return *found && block->address == address && !block->is_freed;
}

static void begin_release(struct rf_thread *self, uint32_t site, uintptr_t address, size_t size) {
    rf_prepare(self, RF_OP_FREE, site, address, size, RF_WRITES);
    rf_step_among_rivals(self);
}

/* Giving memory back writes all of it. */
static void end_release(struct rf_thread *self, uint32_t where, uintptr_t address, size_t size, bool is_step) {
    rf_check_last_write(&self->view, address, size, where);
    if (is_step)
        rf_done(self);
    else if (!rf_coasting.untraced)
        RF_OBSERVE(free, self, where, address);
}

/* Shared memory stays for other processes, so its unmapping is checked and not recorded. */
static void check_shared_access(void *unmapping, uintptr_t word, uint64_t cell) {
    uint32_t epoch = rf_cell_epoch(cell), owner = rf_epoch_owner(epoch);
    const struct rf_thread *self = rf_running(), *other = rf_thread_at(owner);
    if (other == self || !rf_is_here(other) || rf_knows(&self->view.now, owner, epoch) || !rf_is_only_mapping(word))
        return;
    rf_on_race(&(struct rf_race){word + (unsigned)__builtin_ctzl(cell), cell, *(uint64_t *)unmapping, false});
}

void rf_check_unmapping(struct rf_thread *self, uintptr_t address, size_t size) {
    uint32_t site = rf_own_call_site(self);
    if (!rf_world.threaded || rf_site(site)->kind != RF_SITE_CALL_UNMAP) return;
    bool is_step = rf_is_point(rf_site(site)->id);
    if (is_step) begin_release(self, site, address, size);
    uint32_t where = rf_where(&self->calls, site);
    uint64_t unmapping = rf_cell(self->view.now.epoch, where, RF_PLAIN_WRITE) | RF_CELL_BYTES;
    rf_each_shared_access(address, address + size, check_shared_access, &unmapping);
    end_release(self, where, address, size, is_step);
}

void rf_free(struct rf_thread *self, uintptr_t address) {
    uint32_t site = rf_call_site(self);
    /* A library that frees has synchronized in its own way. */
    bool judged = rf_world.threaded && rf_site(site)->kind == RF_SITE_CALL_FREE && !rf_called_by_library(self);
    bool is_step = judged && rf_is_point(rf_site(site)->id), found;
    struct rf_block block;
    rf_settle(self);
    self->spin.hidden_uses++;
    if (rf_watches_unsafe_calls(self) && rf_site(site)->kind == RF_SITE_CALL_FREE) rf_enter_unsafe_call(self);
    if (judged && rf_is_exact()) rf_note_access_for_twins(self, 0, 0);
    bool live = find_live_block(address, &block, &found), at_once = live && judged && comes_back_at_once(self, &block);
    if (at_once) {
        rf_use(self, rf_resource(RF_FREE_BLOCKS, rf_size_class(block.size)), RF_CHANGES);
        live = find_live_block(address, &block, &found);
    }
    if (live && is_step) {
        begin_release(self, site, address, RF_MAX(block.size, 1));
        live = find_live_block(address, &block, &found);
    }
    if (!live) rf_report_bad_free(self, address, found ? &block : NULL);
    if (rf_in_zone(address, RF_ZONE_LARGE)) rf_check_residency();
    if (RF_UNLIKELY(rf_settings()->leaks) && rf_is_old(&block)) rf_note_freeing(address);
    uint32_t where = rf_where(&self->calls, site);
    if (judged) end_release(self, where, address, block.size, is_step);
    rf_shadow_forget(address, block.size);
    struct rf_origin origin = {self->actor.id, where};
    if (!at_once) {
        rf_heap_free(&block, origin);
        return;
    }
    rf_heap_set_aside(&block, origin);
    rf_release(&self->view, &reuse.frees[rf_size_class(block.size)]);
    rf_refresh(self);
}

void rf_check_foreign_free(struct rf_thread *self, uintptr_t address) {
    struct dl_find_object file;
    const struct rf_thread *main = rf_world.all.threads[0];
    if (rf_in_zone(address, RF_ZONE_STACKS) ||
        (main->carrier.stack_low <= address && address < main->carrier.stack_high) ||
        !_dl_find_object((void *)address, &file))
        rf_report_bad_free(self, address, NULL);
}
