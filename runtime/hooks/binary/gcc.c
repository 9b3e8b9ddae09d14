/* gcc.c: the hooks of rf/gcc_abi.h. */
#include "arch/machine.h"
#include "hooks/binary/binary.h"
#include "program/images.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/handler.h"
#include "sched/library.h"
#include "sched/scheduler.h"

void __rf_gcc_register(struct rf_module *module) {
    const struct rf_image *image = rf_self() && module->abi == RF_ABI_VERSION ? rf_image_of(module) : NULL;
    if (image) {
        rf_describe_module(module, image);
        rf_note_layout(image->version, module);
        rf_approximate("what GCC does not instrument");
    }
    __rf_register(module);
}

/* Null for a frame of the plugin's, and for the root. */
static struct rf_footing *footing_of(const struct rf_calls *calls, const struct rf_call *frame) {
    return rf_is_lazy(frame->function) ? &calls->footings[frame - calls->root] : NULL;
}

static void go_back_to(struct rf_thread *self, struct rf_call *frame) {
    if (frame == self->calls.top) return;
    self->calls.top = frame;
    rf_note_jump(self);
}

/* Not so on a coroutine's, whose frames are not told apart from its thread's. */
static bool is_above_on_stack(rf_caller place, rf_caller now) {
    enum { LARGEST_FRAME = 8 << 20 };
    return (uintptr_t)place - (uintptr_t)now < LARGEST_FRAME;
}

/* A jump or an exception has left the frames that lie below `lowest`. */
static void drop_dead_frames(struct rf_thread *self, rf_caller lowest) {
    struct rf_call *frame = self->calls.top;
    for (const struct rf_footing *footing; (footing = footing_of(&self->calls, frame)) && footing->at_entry < lowest;)
        frame--;
    go_back_to(self, frame);
}

/* The stack pointer stands still within a function, unless it calls alloca. */
static RF_NOINLINE void find_own_frame(struct rf_thread *self, rf_caller caller) {
    for (struct rf_call *frame = self->calls.top; frame > self->calls.root; frame--) {
        const struct rf_footing *footing = footing_of(&self->calls, frame);
        if (footing && footing->at_entry == caller) return go_back_to(self, frame);
        if (footing && is_above_on_stack(footing->at_entry, caller)) break;
    }
    drop_dead_frames(self, caller);
}

void rf_catch_up(struct rf_thread *self, rf_caller caller) {
    if (rf_atomic_is_pending()) rf_settle(self);
    struct rf_footing *footing = footing_of(&self->calls, self->calls.top);
    if (RF_UNLIKELY(!footing || footing->at_entry != caller)) find_own_frame(self, caller);
    if (self->calls.top->under_lock) rf_leave_library(self);
}

void rf_note_departure(struct rf_thread *self, rf_caller caller) {
    struct rf_footing *footing = footing_of(&self->calls, self->calls.top);
    if (!footing) return;
    footing->at_call = caller;
    footing->return_address = *caller;
}

/* The function's next call of any kind overwrites the return address. */
static bool is_away(const struct rf_footing *footing, rf_caller now) {
    return is_above_on_stack(footing->at_call, now + 1) && *footing->at_call == footing->return_address;
}

void __rf_gcc_enter(const char *from, rf_caller caller) {
    struct rf_calls *calls = rf_fast.calls;
    if (!calls) return;
    struct rf_thread *self = rf_running();
    if (rf_atomic_is_pending()) rf_settle(self);
    drop_dead_frames(self, caller + 1);
    const struct rf_footing *outer = footing_of(calls, calls->top);
    if (outer && !is_away(outer, caller) && !(self->handler.running && rf_file_kind(from) == RF_CODE_VISIBLE)) {
        if (calls->top->under_lock) rf_leave_library(self);
        calls->top->site = rf_site_at(from, (struct rf_site_form){.kind = RF_SITE_CALL});
    }
    RF_RESERVE(calls->footings, (size_t)(calls->top - calls->root) + 1, calls->footing_capacity);
    const struct rf_call *before = calls->top;
    __rf_enter(rf_site_at(*caller, (struct rf_site_form){.kind = RF_SITE_FUNCTION}));
    if (calls->top != before) calls->footings[calls->top - calls->root] = (struct rf_footing){.at_entry = caller};
}

void __rf_gcc_leave(rf_caller caller) {
    struct rf_calls *calls = rf_fast.calls;
    if (!calls) return;
    rf_catch_up(rf_running(), caller);
    const struct rf_footing *footing = footing_of(calls, calls->top);
    bool is_too_deep = calls->top == calls->root + RF_MAX_CALLS - 1;
    if (footing && (is_too_deep ? footing->at_entry == caller : is_above_on_stack(footing->at_entry, caller)))
        __rf_leave(&calls->top->site);
}

static RF_NOINLINE void access_slowly(uintptr_t address, size_t size, uint32_t how, rf_caller caller) {
    struct rf_thread *self = rf_running();
    bool writes = how & RF_GCC_WRITES, is_volatile = how & RF_GCC_VOLATILE;
    rf_catch_up(self, caller);
    uint32_t site = rf_site_at(*caller, (struct rf_site_form){.kind = RF_SITE_ACCESS, .is_volatile = is_volatile});
    if (!rf_fast.epoch) return rf_access_alone((const void *)address, size, writes, site);
    if (!is_volatile || !rf_is_volatile_atomic(address, size)) return rf_access(self, address, size, writes, site);
    rf_atomic_begin(self, address, size, NULL, rf_how_of_move(writes), site);
    rf_leave_atomic_pending();
}

__attribute__((used)) static void gcc_access(const void *pointer, size_t size, uint32_t how, rf_caller caller) {
    uintptr_t address = (uintptr_t)pointer;
    uint32_t epoch = rf_fast.epoch;
    bool writes = how & RF_GCC_WRITES;
    if (!epoch) {
        if (!rf_fast.calls || !rf_heap_owns(address) || !size || !rf_heap_first_invalid(address, size, writes)) return;
    } else if (size > sizeof(uint64_t) || rf_atomic_is_pending() ||
               (how & RF_GCC_VOLATILE && rf_is_volatile_atomic(address, size))) {
        rf_fast.budget--;
    } else if (rf_is_covered(address, size, writes, epoch)) {
        return;
    }
    access_slowly(address, size, how, caller);
}
RF_CAPTURING_ENTRY(__rf_gcc_access, gcc_access);

__attribute__((used)) static uint32_t gcc_atomic(void *address, size_t size, const void *expected, uint32_t how,
                                                 rf_caller caller) {
    if (!rf_fast.calls) return 0;
    enum rf_atomic_kind kind = how & 0xff;
    rf_catch_up(rf_running(), caller);
    uint32_t site = rf_site_at(*caller, (struct rf_site_form){.kind = RF_SITE_ACCESS, .atomic = 1 + kind});
    if (kind != RF_ATOMIC_FENCE) return rf_announce_atomic(address, size, expected, how, site);
    __rf_fence(how >> 8 & 0xff, site);
    return 0;
}
RF_CAPTURING_ENTRY(__rf_gcc_atomic, gcc_atomic);

void rf_on_assembly(const struct rf_assembly *assembly) {
    if (!rf_fast.calls) return;
    if (assembly->operation == RF_X86_NOTHING) return __rf_x86_end();
    rf_catch_up(rf_running(), assembly->caller);
    __rf_x86_begin(assembly->address, assembly->size, assembly->expected, assembly->operation,
                   rf_site_at(*assembly->caller, (struct rf_site_form){.kind = RF_SITE_ACCESS}));
}
