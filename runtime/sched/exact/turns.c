/* turns.c: finds the turns of loops that only wait.
 *
 * A turn is idle if it leaves the thread and memory as it found them. An execution without it is then possible too,
 * with no more order between threads, so a search need not go on after one.
 *
 * Invariant: leaving such a turn out hides no race. Every turn makes the accesses up to its first step. One that goes
 * on to touch something else may be the only one that does, so the first such turn of each thread does not count as
 * idle. A race has one access in each of two threads, and so shows in an execution with no other such turn.
 *
 * Others can tell that a turn was there only by failing to take a lock that it held. So no graph covers an execution in
 * which an idle turn holds a lock, and a try of that lock fails in anything but a turn that only waits too.
 */
#include "sched/exact/exact.h"

#include "memory/heap.h"
#include "sched/scheduler.h"

enum { LOOPS = 8, LOG = 128 };

struct rf_turns {
    struct loop {
        uintptr_t stack;
        uint64_t effects, position; /* as its latest turn began */
        uint32_t id, held_count;
    } loops[LOOPS];
    struct touch {
        uintptr_t address;
        uint64_t before; /* a write */
        uint8_t size;
        enum { READ, WRITE, STEP, LOCKING } kind;
        bool shown; /* it was a change when another thread could look */
    } log[LOG];
    uint64_t position, changed_at; /* in the log; the second is after the latest change that it does not hold */
    uintptr_t tried;               /* a lock that it failed to take, in a turn that may yet prove to only wait; or 0 */
    uint64_t tried_at;
    uint32_t loop_count;
    bool has_explored; /* see the invariant */
};

enum lock_use { HELD_IDLY = 1, TRIED_IN_EARNEST = 2 };

static RF_WORLD struct {
    struct rf_table uses; /* by address */
    bool has_both;
} tried_locks;

static void note_lock_use(uintptr_t lock, enum lock_use use) {
    uint64_t uses = rf_table_get(&tried_locks.uses, lock) | use;
    rf_table_put(&tried_locks.uses, lock, uses);
    tried_locks.has_both |= uses == (HELD_IDLY | TRIED_IN_EARNEST);
}

static void count_try(struct rf_turns *turns) {
    if (turns->tried) note_lock_use(turns->tried, TRIED_IN_EARNEST);
    turns->tried = 0;
}

void rf_note_failed_try(struct rf_thread *self) {
    struct rf_turns *turns = self->turns;
    if (!turns) return note_lock_use(self->actor.op.address, TRIED_IN_EARNEST);
    count_try(turns);
    turns->tried = self->actor.op.address;
    turns->tried_at = turns->position;
}

/* A thread that could go on has been stopped in mid-turn, and another execution takes it further. */
bool rf_idle_turn_may_be_seen(void) {
    RF_EACH_LIVE_THREAD (thread)
        if (thread->turns && !rf_is_ready(thread)) count_try(thread->turns);
    return tried_locks.has_both;
}

static uint64_t effects_of(const struct rf_thread *self) {
    return (uint64_t)self->spin.hidden_uses << 32 | (self->spin.effects - self->spin.logged_effects);
}

static void note_change(struct rf_turns *turns) {
    turns->changed_at = ++turns->position;
    count_try(turns);
}
static void log_touch(struct rf_turns *turns, struct touch touch) { turns->log[turns->position++ % LOG] = touch; }
static bool differs(const struct touch *write) { return rf_peek((void *)write->address, write->size) != write->before; }

extern const char __data_start[] __attribute__((weak)), _end[] __attribute__((weak));

/* Whether a look at it will not fault, now or later. */
static bool stays_readable(const struct rf_thread *self, uintptr_t address, size_t size) {
    const struct rf_carrier_state *carrier = &self->carrier;
    if (rf_in_zone(address, RF_ZONE_HEAP)) return !rf_heap_first_invalid(address, size, false);
    return (carrier->stack_low <= address && address + size <= carrier->stack_high) ||
           address - carrier->slot_low < carrier->slot_size ||
           (__data_start && (uintptr_t)__data_start <= address && address + size <= (uintptr_t)_end);
}

void rf_note_access_in_turn(struct rf_thread *self, uintptr_t address, size_t size, bool writes, bool is_side) {
    enum { LONGEST = 64 };
    if (!writes) return log_touch(self->turns, (struct touch){address, .kind = READ});
    /* A library's write may be announced after it is done. */
    if (is_side || size > LONGEST || !stays_readable(self, address, size)) return note_change(self->turns);
    for (size_t at = 0, part; at < size; at += part) {
        part = RF_MIN(size - at, (size_t)8);
        log_touch(self->turns, (struct touch){address + at, rf_peek((void *)(address + at), part), part, WRITE, false});
    }
}

static void show_writes(struct rf_turns *turns) {
    for (uint64_t at = RF_MAX(turns->changed_at + LOG, turns->position) - LOG; at < turns->position; at++) {
        struct touch *touch = &turns->log[at % LOG];
        if (touch->kind == WRITE && !touch->shown) touch->shown = differs(touch);
    }
}

void rf_note_operation_in_turn(struct rf_thread *self) {
    const struct rf_event *event = &self->step.event;
    const struct rf_op *op = event->op;
    struct rf_turns *turns = self->turns;
    bool failed = event->flags & RF_STEP_FAILED;
    bool locks = op->kind >= RF_OP_LOCK && op->kind <= RF_OP_UNLOCK && !failed;
    bool updates = (op->kind == RF_OP_RMW || op->kind == RF_OP_CAS) && !failed;
    bool looks = op->kind == RF_OP_LOAD || op->kind == RF_OP_FENCE || op->kind == RF_OP_YIELD ||
                 (failed && (op->kind == RF_OP_CAS || op->kind == RF_OP_TRYLOCK));
    if (op->global || !(looks || locks || (updates && event->written == event->read && op->size <= 8)))
        return note_change(turns);
    if (!looks) show_writes(turns);
    if (locks || event->is_step)
        log_touch(turns, (struct touch){op->address, .kind = locks ? LOCKING : STEP, .size = event->is_step});
}

static bool is_written_before(const struct rf_turns *turns, uint64_t from, uint64_t at) {
    const struct touch *write = &turns->log[at % LOG];
    for (; from < at; from++) {
        const struct touch *other = &turns->log[from % LOG];
        if (other->kind == WRITE && other->address == write->address && other->size >= write->size) return true;
    }
    return false;
}

/* The steps of the turn that has just ended, or 0 if it was not idle. */
static uint32_t idle_steps(struct rf_thread *self, const struct loop *loop) {
    struct rf_turns *turns = self->turns;
    if (loop->effects != effects_of(self) || turns->changed_at > loop->position ||
        turns->position - loop->position > LOG)
        return 0;
    uint32_t steps = 0;
    uintptr_t first = 0;
    bool explores = false;
    for (uint64_t at = loop->position; at < turns->position; at++) {
        const struct touch *touch = &turns->log[at % LOG];
        bool is_operation = touch->kind >= STEP;
        if (!is_operation && self->carrier.stack_low <= touch->address && touch->address < loop->stack) continue;
        if (touch->kind == LOCKING && (loop->held_count || self->actor.held_count)) return 0;
        if (touch->kind == WRITE && (touch->shown || differs(touch)) && !is_written_before(turns, loop->position, at))
            return 0;
        explores |= steps && touch->address && (!is_operation || touch->address != first);
        if (is_operation && touch->size && !steps++) first = touch->address;
        if (is_operation && !first) first = touch->address;
    }
    if (turns->tried_at >= loop->position) turns->tried = 0;
    if (explores && !turns->has_explored) {
        turns->has_explored = true;
        return 0;
    }
    for (uint64_t at = loop->position; at < turns->position; at++)
        if (turns->log[at % LOG].kind == LOCKING) note_lock_use(turns->log[at % LOG].address, HELD_IDLY);
    if (steps) count_try(turns);
    return steps;
}

void rf_begin_turn(struct rf_thread *self, uint32_t id, uintptr_t stack, bool repeats) {
    if (!self->turns) self->turns = rf_alloc(sizeof *self->turns);
    struct rf_turns *turns = self->turns;
    struct loop *loop = turns->loops, *end = loop + RF_MIN(turns->loop_count, (uint32_t)LOOPS);
    while (loop < end && (loop->id != id || loop->stack != stack)) loop++;
    if (loop == end)
        loop = &turns->loops[turns->loop_count++ % LOOPS];
    else if (repeats && !self->actor.idle_steps)
        self->actor.idle_steps = idle_steps(self, loop);
    *loop = (struct loop){stack, effects_of(self), turns->position, id, self->actor.held_count};
    rf_next_epoch(&self->view); /* so that the first access to each word is seen */
    rf_refresh(self);
}
