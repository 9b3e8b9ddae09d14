/* trace.c: see trace.h. This keeps the steps. */
#include "diagnose/trace.h"
#include "diagnose/accesses.h"
#include "diagnose/names.h"
#include "memory/sharing.h"
#include "sched/long/coast.h"
#include "sched/scheduler.h"

enum { STEPS_KEPT = 1 << 18, WIDEST_SCALAR = 16 };

struct traced {
    struct rf_traced_step step; /* until the end, its `source` and `missed` are 1 + a step's number, or 0 */
    uint32_t where;
    uint32_t operations; /* that had been done */
    bool is_operation;   /* the last of those */
    uintptr_t address;   /* of its object, or 0 */
};

static RF_WORLD struct {
    struct rf_report *report;
    struct rf_arena *arena;
    struct traced *steps; /* the latest STEPS_KEPT, in a ring */
    uint32_t length, step_capacity;
    uint32_t most, shown; /* unless 0: the length that it stays at, and 1 + the steps that the report has */
    struct traced passed; /* the access that raced and was no step, if its `where` is set */
    uint32_t passed_at;
    struct rf_table wide; /* by where */
} trace;

static struct traced *append(const struct rf_thread *self, enum rf_op_kind kind, uint32_t where, size_t size) {
    trace.length -= trace.most && trace.length == trace.most;
    RF_RESERVE(trace.steps, trace.length % STEPS_KEPT, trace.step_capacity);
    struct traced *traced = &trace.steps[trace.length++ % STEPS_KEPT];
    *traced = (struct traced){
        {.thread = self->actor.id, .kind = (uint8_t)kind, .size = (uint32_t)size, .object = rf_empty_text()},
        where,
        .operations = rf_operations_done()};
    return traced;
}

uint32_t rf_trace_length(void) { return trace.length; }
void rf_trace_enough(void) { trace.most = trace.length + STEPS_KEPT / 64; }

void rf_trace_cut(uint32_t length) {
    if (trace.length - length < STEPS_KEPT / 2) trace.shown = length + 1;
}

/* 1 + the number of an operation's step, or 0 if the trace does not hold it. */
static uint32_t step_of(uint32_t operation) {
    uint32_t low = trace.length - RF_MIN(trace.length, STEPS_KEPT), high = trace.length;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (trace.steps[middle % STEPS_KEPT].operations < operation)
            low = middle + 1;
        else
            high = middle;
    }
    const struct traced *found = &trace.steps[low % STEPS_KEPT];
    return low < trace.length && found->is_operation && found->operations == operation ? low + 1 : 0;
}

/* The search links a step to whatever last touched its object. A reader wants only what the step depends on. */
static uint32_t source_of(struct rf_thread *self) {
    uint32_t waker = self->step.waker;
    enum rf_op_kind kind = self->actor.op.kind;
    if (kind == RF_OP_WAKE) self->step.waker = 0;
    if (kind == RF_OP_WAKE && waker) return waker;
    bool independent = kind == RF_OP_NOTIFY || self->step.event.flags & (RF_STEP_QUEUES | RF_STEP_TIMED_OUT);
    return independent ? 0 : self->step.source;
}

static void note_late_return(uint32_t operation) {
    uint32_t step = step_of(operation);
    if (!step) return;
    const char **object = &trace.steps[(step - 1) % STEPS_KEPT].step.object;
    *object = rf_text("%s, returning past its deadline", *object);
}

static void note_width(uint32_t where, size_t size) {
    if (where && size > WIDEST_SCALAR) rf_table_put(&trace.wide, where, true);
}

bool rf_has_been_wide(uint32_t where) {
    const struct rf_thread *self = rf_running();
    if (self->step.event.is_step && self->actor.op.kind <= RF_OP_WRITE)
        note_width(self->step.where, self->actor.op.size);
    return where && rf_table_get(&trace.wide, where);
}

static void add_operation(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    uintptr_t address = op->address ? rf_local_address(op->address) : 0;
    struct traced *traced = append(self, op->kind, self->step.where, op->size);
    struct rf_traced_step *step = &traced->step;
    traced->is_operation = true;
    traced->address = address;
    step->operation = traced->operations;
    step->order = op->order;
    step->flags = self->step.event.flags;
    step->source = step_of(source_of(self));
    step->missed = step_of(self->step.missed);
    step->read = self->step.event.read;
    step->written = self->step.event.written;
    if (op->kind <= RF_OP_WRITE) note_width(self->step.where, op->size);
    rf_word_step(self, step, address);
}

static void add_free(const struct rf_thread *self, uint32_t where, uintptr_t address) {
    struct traced *traced = append(self, RF_OP_FREE, where, 0);
    traced->address = address;
    traced->step.object = rf_name_of(address, RF_OUTERMOST);
}

static size_t extent_of(enum rf_op_kind kind, size_t size) {
    return kind == RF_OP_FREE ? RF_OUTERMOST : RF_MAX(size, (size_t)RF_INNERMOST);
}

void rf_trace_fault(struct rf_thread *self, enum rf_op_kind kind, uint32_t where, uintptr_t address, size_t size) {
    if (self->step.location && self->step.where == where) {
        self->step.event.flags |= RF_STEP_FAULTY;
        if (self->step.event.is_step) return; /* rf_end closes it */
    }
    rf_settle(self);
    struct rf_traced_step *step = &append(self, kind, where, size)->step;
    step->flags = RF_STEP_FAULTY;
    step->object = rf_name_of(address, extent_of(kind, size));
}

void rf_trace_faulty_operation(uint32_t operation) {
    uint32_t step = step_of(operation);
    if (step) trace.steps[(step - 1) % STEPS_KEPT].step.flags |= RF_STEP_FAULTY;
}

/* In case it turns out to race. */
static void note_access(const struct rf_thread *self, uint32_t site, uintptr_t address, size_t size) {
    uint32_t where = rf_where(&self->calls, site);
    note_width(where, size);
    rf_remember_access(self->view.now.epoch, where, address, size, trace.length + rf_store_is_pending());
}

bool rf_trace_passed_fault(uint32_t epoch, enum rf_op_kind kind, uint32_t where, uintptr_t address) {
    uint32_t thread = rf_epoch_owner(epoch);
    if (!rf_recall_access(epoch, where, address, &trace.passed_at)) return false;
    trace.passed = (struct traced){{.thread = thread,
                                    .kind = (uint8_t)kind,
                                    .flags = RF_STEP_FAULTY,
                                    .object = rf_name_of(address, extent_of(kind, 1))},
                                   .where = where};
    return true;
}

static void insert_passed(void) {
    if (!trace.passed.where || trace.length - trace.passed_at >= STEPS_KEPT) return;
    RF_RESERVE(trace.steps, trace.length % STEPS_KEPT, trace.step_capacity);
    for (uint32_t at = trace.length++; at > trace.passed_at; at--) {
        struct traced *moved = &trace.steps[at % STEPS_KEPT];
        *moved = trace.steps[(at - 1) % STEPS_KEPT];
        moved->step.source += moved->step.source > trace.passed_at;
        moved->step.missed += moved->step.missed > trace.passed_at;
    }
    trace.steps[trace.passed_at % STEPS_KEPT] = trace.passed;
}

const char *rf_last_object_of(uint32_t thread) {
    for (uint32_t back = 1; back <= RF_MIN(trace.length, STEPS_KEPT); back++) {
        const struct rf_traced_step *step = &trace.steps[(trace.length - back) % STEPS_KEPT].step;
        if (step->thread == thread && step->kind != RF_OP_YIELD && step->kind != RF_OP_SLEEP) return step->object;
    }
    return "";
}

/* Of the steps at one place, that on the nearest object at or below the address; and of those the latest. */
void rf_trace_earlier_fault(uint32_t thread, uint32_t where, uintptr_t address) {
    struct traced *best = NULL;
    for (uint32_t age = 1; age <= RF_MIN(trace.length, STEPS_KEPT); age++) {
        struct traced *traced = &trace.steps[(trace.length - age) % STEPS_KEPT];
        if (traced->step.thread != thread || traced->where != where) continue;
        if (!best || address - traced->address < address - best->address) best = traced;
    }
    if (best) best->step.flags |= RF_STEP_FAULTY;
}

static void finish(const struct rf_verdict *verdict) {
    trace.report->verdict = *verdict;
    if (verdict->kind != RF_NO_FINDING) rf_word_injections(trace.report);
    rf_word_calls(trace.report, trace.arena);
    rf_report_threads();
    insert_passed();
    uint32_t length = trace.shown ? trace.shown - 1 : trace.length;
    uint32_t count = RF_MIN(trace.length, STEPS_KEPT) - (trace.length - length);
    while (count && !(trace.report->steps = rf_arena_take(trace.arena, count * sizeof *trace.report->steps)))
        count /= 2;
    uint32_t dropped = length - count;
    trace.report->step_count = count;
    trace.report->steps_dropped = dropped + rf_coasting.untraced_operations;
    for (uint32_t i = 0; i < count; i++) {
        const struct traced *traced = &trace.steps[(dropped + i) % STEPS_KEPT];
        struct rf_traced_step *step = &trace.report->steps[i];
        *step = traced->step;
        step->source = step->source > dropped ? step->source - dropped - 1 : RF_NONE;
        step->missed = step->missed > dropped ? step->missed - dropped - 1 : RF_NONE;
        step->stack = rf_stack_of(traced->where);
    }
    rf_copy_notes(trace.report, trace.arena);
}

const struct rf_observer *rf_trace_observer(void) {
    static const struct rf_observer observer = {
        .operation = add_operation,
        .access = note_access,
        .free = add_free,
        .allocation = rf_note_allocation,
        .late_return = note_late_return,
        .local = rf_name_local,
        .thread_variable = rf_name_thread_local,
        .fault = rf_word_fault,
        .death = rf_word_death,
        .call = rf_note_call,
        .failure = rf_note_failure,
        .end = finish,
    };
    rf_keeps_stacks = true;
    return &observer;
}

void rf_trace_begin(struct rf_report *report, struct rf_arena *arena) {
    trace.report = report;
    trace.arena = arena;
    rf_report_begin(report, arena);
}
