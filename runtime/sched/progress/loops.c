/* loops.c: see loops.h. */
#include "sched/progress/loops.h"
#include "memory/sharing.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/long/coast.h"
#include "sched/progress/hangs.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"

#include <string.h>

enum {
    SLOTS = 512,
    MOST_TOUCHES = SLOTS / 2,
    ROUND = 1024,     /* steps in which a waiting loop shows itself */
    EPOCH_STEPS = 61, /* a prime, so that it falls on each step of a loop in turn */
    BUDGETS_A_ROUND = 16,
    BUDGET_STEPS = 2048,  /* what a whole budget of plain accesses costs, in steps */
    LEAST_STEPS = 1 << 25 /* for a verdict at --max-steps */
};

struct rf_loop_watch {
    struct touch {
        uintptr_t address;
        uint64_t value;
        uint32_t site, thread;
        bool used, repeated;
    } touches[SLOTS];
    uint32_t count, turn;
    bool waits; /* in this round a read saw what it had seen before */
    uint64_t clock_reads;
    /* Since the threads last touched something new: */
    uint64_t steps, processor_time;
};

RF_WORLD struct rf_loop_watch *rf_loop_watch;
static RF_WORLD struct {
    struct rf_loop_watch *memory;
    bool ended_it;
} loops;

void rf_watch_loops(void) {
    const struct rf_plan *plan = rf_world.plan;
    if (rf_loop_watch || rf_coasting.on || plan->following || (!plan->loop_limit && !plan->loop_is_hang)) return;
    if (!loops.memory) loops.memory = rf_alloc(sizeof *loops.memory);
    rf_loop_watch = memset(loops.memory, 0, sizeof *loops.memory);
    rf_loop_watch->clock_reads = rf_time.reads;
}

static void note_touch(const struct rf_thread *self, uint32_t site, uintptr_t address, bool reads, uint64_t value) {
    struct rf_loop_watch *watch = rf_loop_watch;
    struct touch *touch = &watch->touches[rf_combine(address + self->actor.id, site) % SLOTS];
    while (touch->used && (touch->address != address || touch->site != site || touch->thread != self->actor.id))
        touch = &watch->touches[(touch - watch->touches + 1) % SLOTS];
    bool repeated = touch->used && reads && touch->value == value;
    watch->waits |= repeated;
    if (!touch->used) watch->steps = watch->processor_time = 0, watch->count++;
    *touch = (struct touch){address, value, site, self->actor.id, true, repeated};
    if (watch->count == MOST_TOUCHES) rf_loop_watch = NULL;
}

void rf_watch_access(struct rf_thread *self, uint32_t site, uintptr_t address, size_t bytes_read, bool ends_budget) {
    if (ends_budget) {
        rf_loop_watch->steps += BUDGET_STEPS;
        rf_loop_watch->turn += ROUND / BUDGETS_A_ROUND;
        /* A search sees one access in a budget, and may always miss the read. */
        rf_loop_watch->waits |= !rf_world.plan->loop_is_hang;
    }
    note_touch(self, site, address, bytes_read, bytes_read ? rf_peek((const void *)address, bytes_read) : 0);
}

void rf_watch_operation(const struct rf_thread *self) {
    const struct rf_event *event = &self->step.event;
    const struct rf_op *op = event->op;
    bool reads =
        op->kind == RF_OP_TRYLOCK ? event->flags & RF_STEP_FAILED : op->address && event->flags & RF_STEP_READS;
    note_touch(self, op->site, op->address ? rf_local_address(op->address) : 0, reads, event->read);
}

static bool may_wait_for_time(const struct rf_loop_watch *watch) {
    return watch->clock_reads != rf_time.reads || rf_some_thread_sleeps_long();
}

static void judge(struct rf_loop_watch *watch) {
    const struct rf_plan *plan = rf_world.plan;
    if (plan->loop_is_hang) {
        uint64_t now = rf_processor_time();
        if (!watch->processor_time) watch->processor_time = now;
        bool at_last_step = rf_world.steps + 4 * ROUND >= rf_world.max_steps && watch->steps >= LEAST_STEPS;
        loops.ended_it = now - watch->processor_time > rf_settings()->timeout || at_last_step;
        if (!loops.ended_it) return;
        if (!rf_host.await_outside(RF_NEVER)) rf_report_hang(RF_ENDLESS_LOOP);
        loops.ended_it = false;
        rf_loop_watch = NULL;
    } else if (watch->steps >= plan->loop_limit && rf_spin.idle < ROUND) { /* a pure spin gets its own verdict */
        loops.ended_it = true;
        rf_give_up();
    }
}

void rf_watch_step(void) {
    struct rf_loop_watch *watch = rf_loop_watch;
    struct rf_thread *self = rf_world.running;
    const struct rf_op *op = &self->actor.op;
    watch->steps++;
    /* Only the first access to a word in each epoch is checked. */
    if (rf_world.plan->loop_is_hang && !self->life.ended &&
        (op->kind == RF_OP_YIELD || watch->turn % EPOCH_STEPS == 0)) {
        rf_next_epoch(&self->view);
        rf_refresh(self);
    }
    if (++watch->turn < ROUND) return;
    watch->turn = 0;
    if (!watch->waits || may_wait_for_time(watch))
        rf_loop_watch = NULL;
    else
        judge(watch);
    watch->waits = false;
}

bool rf_gave_up_in_loop(void) { return loops.ended_it; }

uintptr_t rf_awaited_in_loop(const struct rf_thread *thread) {
    for (size_t i = 0; loops.ended_it && i < SLOTS; i++) {
        const struct touch *touch = &loops.memory->touches[i];
        if (touch->repeated && touch->thread == thread->actor.id) return touch->address;
    }
    return 0;
}
