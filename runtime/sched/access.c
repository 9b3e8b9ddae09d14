/* access.c: plain accesses and frees. One is a step only at a site that has been seen to race. */
#include "sched/access.h"
#include "memory/race.h"
#include "sched/exact/exact.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/handler.h"
#include "sched/long/coast.h"
#include "sched/progress/loops.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/storage.h"

static bool is_plain(const struct rf_op *op) {
    return op->kind <= RF_OP_WRITE || op->kind == RF_OP_FREE || op->kind == RF_OP_DESTROY;
}

void rf_meet_rivals(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    if (rf_settings()->races == RF_RACES_OFF) return;
    for (uint32_t i = 0; i < rf_ready_count(); i++) {
        struct rf_thread *other = rf_ready_thread(i);
        if (other != self && rf_ops_conflict(op, &other->actor.op) && (is_plain(op) || is_plain(&other->actor.op)))
            other->step.met = self->step.where;
    }
}

void rf_step_among_rivals(struct rf_thread *self) {
    rf_world.plain_waiting++;
    rf_step(self);
    rf_world.plain_waiting--;
    rf_meet_rivals(self);
}

/* A search for another fault, as in a replay, passes over those of side accesses. */
static bool may_fault(const struct rf_site *site) {
    if (RF_LIKELY(!rf_is_side(site))) return true;
    uint64_t wanted = rf_world.plan ? rf_world.plan->only_race : 0;
    return site->kind != RF_SITE_SPECULATIVE && (!wanted || wanted == rf_signature(RF_USE_AFTER_FREE, site->id) ||
                                                 wanted == rf_signature(RF_HEAP_OVERFLOW, site->id));
}

/* False if the bytes are not the program's, and that is passed over. */
static bool check_storage(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site) {
    if (!may_fault(rf_site(site)) && rf_heap_owns(address) && rf_heap_first_invalid(address, size, writes))
        return false;
    if (rf_site(site)->kind != RF_SITE_SPECULATIVE) rf_check_storage(self, address, size, writes, site);
    return true;
}

static void check(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site) {
    enum { SUSPICIOUS = 1 << 24 };
    if (!check_storage(self, address, size, writes, site)) return;
    if (RF_UNLIKELY(size > SUSPICIOUS) &&
        !rf_heap_owns(address)) /* a wild length must crash before its shadow fills memory */
        for (size_t at = 0; at < size; at += SUSPICIOUS / 16) (void)*(volatile const char *)(address + at);
    if (RF_UNLIKELY(self->handler.running)) rf_note_handler_access(self, address, size);
    uint32_t where = rf_where(&self->calls, site);
    if (RF_UNLIKELY(rf_is_side(rf_site(site))))
        rf_record_side_access(&self->view, address, size, writes, where, rf_is_exempt(rf_site(site)));
    else if (rf_record_access(&self->view, address, size, writes ? RF_PLAIN_WRITE : RF_PLAIN_READ, where))
        rf_learn_point(rf_site(site)->id);
}

static RF_NOINLINE void access_as_step(struct rf_thread *self, uintptr_t address, size_t size, bool writes,
                                       uint32_t site) {
    rf_prepare(self, writes ? RF_OP_WRITE : RF_OP_READ, site, address, size, writes ? RF_WRITES : RF_READS);
    rf_step_among_rivals(self);
    if (rf_heap_owns(address) && may_fault(rf_site(site))) rf_check_heap(address, size, writes, site);
    uint64_t value = rf_peek((const void *)address, size);
    if (!writes) {
        self->step.event.flags |= RF_STEP_READS;
        self->step.event.read = value;
    }
    check(self, address, size, writes, site);
    self->step.met = 0;
    if (writes) {
        self->step.event.flags |= RF_STEP_WRITES;
        self->step.event.overwritten = value;
        rf_world.store_pending = true;
    } else {
        rf_done(self);
    }
}

/* A thread that goes so long without a step may be spinning on a plain variable, which no race has yet revealed. */
static RF_NOINLINE void yield_after_budget(struct rf_thread *self, uintptr_t address, size_t size, uint32_t site) {
    rf_advance_to(rf_time.now + RF_ACCESS_BUDGET / 4); /* the least that so many take, so that others' sleeps end */
    rf_prepare(self, RF_OP_YIELD, site, 0, 0, 0);
    rf_step(self);
    if (rf_heap_owns(address) && may_fault(rf_site(site))) rf_check_heap(address, size, false, site);
    self->step.event.flags |= RF_STEP_READS;
    self->step.event.read = rf_peek((const void *)address, size) + address;
    rf_done(self);
}

/* An exempt function may spin too. Its accesses have a larger budget of their own, and others' yields stay in place. */
static bool is_exempt_budget_spent(void) {
    enum { EXEMPT_BUDGET = 16 * RF_ACCESS_BUDGET };
    static RF_WORLD struct {
        uint64_t step;
        uint32_t count;
    } since;
    since.count = since.step == rf_world.steps ? since.count + 1 : 0;
    since.step = rf_world.steps;
    return since.count >= EXEMPT_BUDGET;
}

/* The access came this far only since its shadow was not in the cache, which may differ in a replay. */
static bool is_repeated(const struct rf_thread *self, uintptr_t address, size_t size) {
    return address % 8 + size <= 8 &&
           rf_cells_cover(rf_cells(address), self->view.now.epoch, rf_bytes_in_word(address, size) | RF_CELL_WRITE);
}

void rf_access(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site) {
    if (RF_UNLIKELY(address < RF_PAGE || !size)) return; /* the access itself will fault */
    if (RF_UNLIKELY(self->ignoring) && !rf_is_as_format_1()) site = rf_exempt_copy(site);
    rf_world.toil += RF_CHECK_WORK + size;
    rf_approach(self, address, site);
    if (RF_UNLIKELY(rf_is_point(rf_site(site)->id))) {
        access_as_step(self, address, size, writes, site);
        return;
    }
    if (self->sequel.steps != self->actor.steps + 1) self->sequel = (struct rf_sequel){site, self->actor.steps + 1};
    bool is_side = rf_is_side(rf_site(site)), by_library = rf_site(site)->kind == RF_SITE_LIBRARY_ACCESS;
    bool yields = is_side ? !by_library && is_exempt_budget_spent() : rf_fast.budget <= 0;
    if (RF_UNLIKELY(yields)) yield_after_budget(self, address, size, site);
    if (writes && !by_library &&
        address - self->carrier.stack_low >= self->carrier.stack_high - self->carrier.stack_low &&
        !(rf_coasting.on && is_repeated(self, address, size)))
        rf_note_write(self);
    if (rf_is_exact()) rf_note_access_exactly(self, address, size, writes, is_side);
    if (!rf_coasting.untraced) RF_OBSERVE(access, self, site, address, size);
    check(self, address, size, writes, site);
    if (RF_UNLIKELY(rf_loop_watch)) rf_watch_access(self, site, address, writes ? 0 : size, yields);
}

void rf_loosen_sequel(const struct rf_thread *thread) {
    if (thread->sequel.steps == thread->actor.steps + 1) rf_learn_for_later(rf_site(thread->sequel.site)->id);
}

/* A waiter that sees a relaxed store and leaves is ordered after nothing, and safe; so is a wake-up that comes late. */
static bool is_synchronized_on(const struct rf_word *word) {
    return word && (word->locations || word->lists[RF_ATOMIC_READ].count || word->lists[RF_ATOMIC_WRITE].count);
}

void rf_end_local(struct rf_thread *self, uintptr_t address, size_t size, uint32_t site) {
    if (rf_world.plan->lockset) return; /* its candidates must be made to meet, and this is never a step */
    if (rf_is_exact()) rf_note_access_for_twins(self, 0, 0);
    uint32_t where = 0;
    for (uintptr_t end = address + rf_checked_part_of_local(self, size); address < end; address = (address | 7) + 1) {
        const uint64_t *cells = rf_cells(address);
        if (rf_cells_cover(cells, self->view.now.epoch, rf_bytes_in_word(address, end - address) | RF_CELL_WRITE) ||
            is_synchronized_on(rf_word_of(cells)))
            continue;
        if (!where) where = rf_where(&self->calls, site);
        rf_record_access(&self->view, address, RF_MIN(end, (address | 7) + 1) - address, RF_PLAIN_WRITE, where);
    }
}

void rf_acquire_at(struct rf_thread *self, const volatile void *address) {
    rf_acquire(&self->view, &rf_location((uintptr_t)address)->released);
    self->view.busy = true;
}

void rf_release_at(struct rf_thread *self, const volatile void *address) {
    rf_release(&self->view, &rf_location((uintptr_t)address)->released);
    self->view.busy = true;
    rf_refresh(self);
}

/* In an execution graph, happens-before must not depend on the order in which threads happened to run. */
static void use_annotated(struct rf_thread *self, const void *address, enum rf_usage usage) {
    if (rf_is_exact()) rf_use(self, rf_resource(RF_ANNOTATED, (uintptr_t)address / 8), usage);
}

void rf_annotate_acquire(struct rf_thread *self, const void *address, bool as_reader) {
    use_annotated(self, address, RF_LOOKS);
    if (!as_reader) rf_acquire(&self->view, &rf_location((uintptr_t)address)->released_by_readers);
    rf_acquire_at(self, address);
}

void rf_annotate_release(struct rf_thread *self, const void *address, bool as_reader) {
    use_annotated(self, address, RF_CHANGES);
    if (!as_reader) return rf_release_at(self, address);
    rf_release(&self->view, &rf_location((uintptr_t)address)->released_by_readers);
    self->view.busy = true;
    rf_refresh(self);
}
