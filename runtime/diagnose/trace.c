/* trace.c: see trace.h. */
#include "diagnose/trace.h"
#include "arch/machine.h"
#include "base/table.h"
#include "diagnose/accesses.h"
#include "diagnose/names.h"
#include "memory/sharing.h"
#include "sched/long/coast.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { STEPS_KEPT = 1 << 18, MAX_PARTIES = 64 };

extern const char rf_text_begin[] __attribute__((weak)), rf_text_end[] __attribute__((weak));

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
    const struct rf_frame **frames; /* by where */
    uint32_t frame_capacity;
    struct rf_table aside; /* reports, by 1 + their key */
} trace;

static const char *copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = rf_arena_take(trace.arena, size);
    return copy ? memcpy(copy, text, size) : trace.report->parties[MAX_PARTIES].role;
}

const char *rf_text(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    bool bypassed = rf_bypass(true);
    (void)vsnprintf(text, sizeof text, format, arguments);
    rf_bypass(bypassed);
    va_end(arguments);
    return copy_text(text);
}

static const struct rf_frame *make_frame(struct rf_frame frame) {
    struct rf_frame *copy = rf_arena_take(trace.arena, sizeof *copy);
    if (!copy) return frame.caller;
    *copy = frame;
    return copy;
}

static const struct rf_frame *frames_of_site(uint32_t site, const struct rf_frame *caller) {
    uint32_t enclosing = rf_site_inlined_at(site);
    const struct rf_site *record = rf_site(site);
    return make_frame((struct rf_frame){
        .function = copy_text(rf_site_text(site, record->function)),
        .file = copy_text(rf_site_text(site, record->file)),
        .line = record->line,
        .object = copy_text(""),
        .caller = enclosing ? frames_of_site(enclosing, caller) : caller,
    });
}

/* Builds from the outermost frame that is missing, without recursion: the thread's stack may be nearly full. */
const struct rf_frame *rf_stack_of(uint32_t where) {
    if (!where) return NULL;
    RF_RESERVE(trace.frames, where, trace.frame_capacity);
    while (!trace.frames[where]) {
        uint32_t missing = where;
        for (uint32_t up; (up = rf_where_node(missing)->callers) && !trace.frames[up];) missing = up;
        trace.frames[missing] = frames_of_site(rf_where_site(missing), trace.frames[rf_where_node(missing)->callers]);
        if (!trace.frames[missing]) break;
    }
    return trace.frames[where];
}

const char *rf_line_of(uint32_t where) {
    const struct rf_frame *frame = rf_stack_of(where);
    if (!frame) return rf_text("a library");
    for (const struct rf_frame *outer = frame; outer; outer = outer->caller) {
        if (!strncmp(outer->file, "/usr/", 5) && strstr(outer->file, "/include/")) continue;
        frame = outer;
        break;
    }
    const char *slash = strrchr(frame->file, '/');
    return frame->line ? rf_text("%s:%u", slash ? slash + 1 : frame->file, frame->line) : frame->function;
}

static struct traced *append(const struct rf_thread *self, enum rf_op_kind kind, uint32_t where, size_t size) {
    trace.length -= trace.most && trace.length == trace.most;
    RF_RESERVE(trace.steps, trace.length % STEPS_KEPT, trace.step_capacity);
    struct traced *traced = &trace.steps[trace.length++ % STEPS_KEPT];
    *traced = (struct traced){{.thread = self->actor.id,
                               .kind = (uint8_t)kind,
                               .size = (uint32_t)size,
                               .object = trace.report->parties[MAX_PARTIES].role},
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

/* Null if there is none. */
static const char *describe_detail(struct rf_detail detail) {
    switch (detail.kind) {
    case RF_ON_DESCRIPTOR: return rf_text("descriptor %d", detail.number);
    case RF_ABOUT_TO_BEGIN: return rf_text("about to begin");

    case RF_ON_PROCESS: return detail.target == RF_NONE ? rf_text("any child") : rf_text("P%u", detail.target);
    case RF_PROGRAM_STARTED: return rf_text("which starts a program");
    case RF_PROGRAM_BEGINS: return rf_text("the new program begins");
    case RF_SIGNAL_SENT_OUT:
        return rf_text("%s is sent to %s", rf_name_of_signal(detail.number),
                       detail.target == RF_NONE ? "a group of processes" : rf_text("P%u", detail.target));
    case RF_ADDRESS_REUSED: return rf_text("which gives out the address of a freed block");
    case RF_BEFORE_NEW_SECOND: return rf_text("just before a new second");
    case RF_SIGNAL_SENT:
        return rf_text("%s is sent to %s", rf_name_of_signal(detail.number),
                       detail.target == RF_NONE ? "the process" : rf_text("T%u", detail.target));
    case RF_SIGNAL_HANDLED: return rf_text("%s is handled", rf_name_of_signal(detail.number));
    case RF_SIGNAL_ARRIVES: return rf_text("%s arrives", rf_name_of_signal(detail.number));
    case RF_SIGNAL_TAKEN: return rf_text("taken by another thread");
    case RF_MAY_FAIL: return detail.target ? rf_effect_of_injection(detail.target - 1) : NULL;
    default: return NULL;
    }
}

/* A call is known by the function that the program called, which may have made it on the way. */
static const char *describe_call(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    const char *detail = describe_detail(self->step.detail);
    const char *callee = op->site ? rf_site_callee(op->site) : "";

    if (op->kind == RF_OP_SIGNAL && detail) return detail;
    return detail && *callee ? rf_text("%s, %s", callee, detail) : detail ? detail : copy_text(callee);
}

static void note_late_return(uint32_t operation) {
    uint32_t step = step_of(operation);
    if (!step) return;
    const char **object = &trace.steps[(step - 1) % STEPS_KEPT].step.object;
    *object = rf_text("%s, returning past its deadline", *object);
}

static void add_operation(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    uintptr_t address = op->address ? rf_local_address(op->address) : 0;
    bool closes = op->kind == RF_OP_DESTROY && rf_descriptor_at(address) >= 0;
    struct traced *traced = append(self, closes ? RF_OP_IO : op->kind, self->step.where, op->size);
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
    if (rf_in_zone(address, RF_ZONE_RESOURCES) && (!op->site || rf_site(op->site)->kind == RF_SITE_ACCESS)) {
        step->kind = RF_OP_YIELD; /* before an access or the thread's end, which has an entry of its own */
    } else if (op->kind == RF_OP_CREATE || op->kind == RF_OP_JOIN) {
        const struct rf_thread *other = rf_thread_at((uint32_t)self->step.event.written);
        step->object = rf_is_here(other) ? rf_text("T%u", other->actor.id)
                                         : rf_text("T%u in %s", other->actor.id, rf_name_of_process(other->member));
    } else if (closes || op->kind == RF_OP_IO || op->kind == RF_OP_CALL || op->kind == RF_OP_SIGNAL) {
        step->object = describe_call(self);
    } else if (self->step.detail.kind == RF_MAY_FAIL) {
        step->kind = RF_OP_CALL;
        step->object = describe_call(self);
    } else if (op->kind == RF_OP_FREE) {
        step->object = rf_name_of(address, RF_OUTERMOST);
    } else if (self->step.location && op->kind != RF_OP_END) {
        step->object = rf_name_of_location(self->step.location, (uint32_t)op->size);
    } else if (op->kind < RF_OP_FENCE) {
        step->object = rf_text("address %#tx", address);
    }
    if (op->kind >= RF_OP_FENCE || op->size != sizeof(void *)) return;
    if (step->flags & RF_STEP_READS) step->read_target = rf_name_of_target(step->read);
    if (step->flags & RF_STEP_WRITES) step->written_target = rf_name_of_target(step->written);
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

/* In case it turns out to race. */
static void note_access(const struct rf_thread *self, uint32_t site, uintptr_t address, size_t size) {
    rf_remember_access(self->view.now.epoch, rf_where(&self->calls, site), address, size,
                       trace.length + rf_store_is_pending());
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

uint32_t rf_where_now(const struct rf_thread *thread) {
    if (!rf_is_here(thread)) return thread->step.where;
    const struct rf_call *top = thread->calls.top;
    uint32_t site = thread != rf_running() || thread->step.event.is_step ? thread->actor.op.site : top->site;
    return rf_where(&thread->calls, site ? site : top->function);
}

void rf_add_party(uint32_t thread, uint32_t where, const char *role) {
    if (trace.report->party_count < MAX_PARTIES)
        trace.report->parties[trace.report->party_count++] =
            (struct rf_party){thread, copy_text(role), rf_stack_of(where)};
}

void rf_add_party_at(uint32_t thread, struct rf_frame frame, const char *role) {
    rf_add_party(thread, 0, role);
    trace.report->parties[trace.report->party_count - 1].stack = make_frame(frame);
}

/* In instrumented code the address is better than the innermost site, which is that of some earlier call. */
void rf_add_interrupted_party(const struct rf_thread *thread, uintptr_t pc, const char *role) {
    struct dl_find_object object;
    bool ours = (uintptr_t)rf_text_begin <= pc && pc < (uintptr_t)rf_text_end;
    const struct rf_call *top = thread->calls.top;
    if (ours || _dl_find_object((void *)pc, &object)) {
        rf_add_party(thread->actor.id, rf_where_now(thread), role);
        return;
    }
    struct dl_find_object caller;
    bool inside = top->function && !_dl_find_object((void *)rf_site(top->function), &caller) &&
                  caller.dlfo_link_map == object.dlfo_link_map && !top->in_library;
    uint32_t where = inside ? rf_where(&thread->calls, top->function) : rf_where_now(thread);
    rf_add_party(thread->actor.id, inside ? rf_where_node(where)->callers : where, role);

    char path[1024] = "";
    const char *file = object.dlfo_link_map->l_name;
    if (!*file && !rf_failed(rf_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1)))
        file = path;
    const struct rf_frame *known = inside ? rf_stack_of(where) : NULL;
    struct rf_party *party = &trace.report->parties[trace.report->party_count - 1];
    party->stack = make_frame((struct rf_frame){
        .function = known ? known->function : copy_text(""),
        .file = known ? known->file : copy_text(""),
        .line = known ? known->line : 0,
        .object = copy_text(file),
        .offset = pc - object.dlfo_link_map->l_addr,
        .caller = party->stack,
    });
}

void rf_set_message(const char *message, const char *object) {
    trace.report->message = copy_text(message);
    trace.report->object = copy_text(object);
}

void rf_set_suppressions(const char *text) { trace.report->suppressions = copy_text(text); }

const struct rf_frame *rf_frame_in_library(uintptr_t pc, const struct rf_frame *caller) {
    struct dl_find_object object;
    if (_dl_find_object((void *)pc, &object) || !*object.dlfo_link_map->l_name) return NULL;
    return make_frame((struct rf_frame){copy_text(""), copy_text(""), 0, copy_text(object.dlfo_link_map->l_name),
                                        pc - object.dlfo_link_map->l_addr, caller});
}

void rf_blame_volatile(void) { trace.report->is_on_volatile = true; }

void rf_set_words_aside(uint64_t key) {
    struct rf_report *report = trace.report, *aside = memcpy(rf_alloc(sizeof *aside), report, sizeof *aside);
    aside->parties = memcpy(rf_alloc(report->party_count * sizeof *aside->parties), report->parties,
                            report->party_count * sizeof *aside->parties);
    rf_table_put(&trace.aside, key + 1, (uintptr_t)aside);
    report->party_count = 0;
    report->message = report->object = report->parties[MAX_PARTIES].role;
}

const char *rf_take_words_back(uint64_t key) {
    const struct rf_report *aside = (const struct rf_report *)rf_table_get(&trace.aside, key + 1);
    if (!aside) return "";
    for (uint32_t i = 0; i < aside->party_count && trace.report->party_count < MAX_PARTIES; i++)
        trace.report->parties[trace.report->party_count++] = aside->parties[i];
    return aside->message;
}

static void copy_threads(void) {
    trace.report->threads = rf_arena_take(trace.arena, rf_thread_count() * sizeof *trace.report->threads);
    trace.report->thread_count = trace.report->threads ? rf_thread_count() : 0;
    for (uint32_t id = 0; id < trace.report->thread_count; id++) {
        const struct rf_thread *thread = rf_thread_at(id);
        trace.report->threads[id] = (struct rf_traced_thread){
            copy_text(thread->life.name), thread->life.parent, rf_stack_of(thread->life.created_at),
            thread->space->number, rf_has_tree() ? rf_name_of_process(thread->member) : copy_text("")};
    }
}

static void finish(const struct rf_verdict *verdict) {
    trace.report->verdict = *verdict;
    if (verdict->kind != RF_NO_FINDING) rf_word_injections(trace.report);
    copy_threads();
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
    *report = (struct rf_report){.parties = rf_arena_take(arena, (MAX_PARTIES + 1) * sizeof *report->parties)};
    report->message = report->object = report->suppressions = report->parties[MAX_PARTIES].role = copy_text("");
}
