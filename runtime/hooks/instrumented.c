/* instrumented.c: the hooks of rf/abi.h. Most plain accesses end here, having only compared two shadow cells. */
#include "hooks/instrumented.h"
#include "common/formats.h"
#include "hooks/guesses.h"
#include "hooks/interpose.h"
#include "sched/access.h"
#include "sched/exact/exact.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/handler.h"
#include "sched/library.h"
#include "sched/long/quick.h"
#include "sched/orders/overrides.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <stdarg.h>
#include <string.h>

void __rf_register(struct rf_module *module) {
    if (!rf_self()) return;
    if (module->abi != RF_ABI_VERSION)
        rf_refuse("part of the program was built with another version of the plugin than the runtime's (interface %u, "
                  "not %d); rebuild all of it with one installation of rf",
                  module->abi, RF_ABI_VERSION);
    rf_before_new_code();
    if (!rf_sites_add(module))
        rf_refuse("the program has more than %d instrumented sites; build part of it without the plugin",
                  RF_FIRST_LAZY_SITE);
    rf_forget_code_kinds();
}

/* At exit a module stays mapped, and other threads may still be running in it. */
void __rf_unregister(struct rf_module *module) {
    struct rf_thread *self = rf_self();
    if (!self || !self->life.unloading) return;
    rf_sites_remove(module);
    rf_forget_code_kinds();
}

__attribute__((used)) static uint32_t access_slowly(uintptr_t address, size_t size, bool writes, uint32_t site) {
    rf_access(rf_running(), address, size, writes, rf_known_site(site));
    return 0;
}
RF_CAPTURING_ENTRY(rf_access_entry, access_slowly);
__asm__(".hidden rf_access_entry");

RF_INLINE uint32_t read_to_update(const void *pointer, size_t size, uint32_t site) {
    uintptr_t address = (uintptr_t)pointer;
    uint32_t epoch = rf_fast.epoch;
    if (RF_UNLIKELY(!epoch)) {
        rf_access_alone(pointer, size, false, site);
        return 0;
    }
    if (RF_LIKELY(rf_fast.budget > 2) && RF_LIKELY(rf_is_repeat(address, size, true, epoch))) {
        rf_fast.budget -= 2;
        return 1;
    }
    return rf_is_covered(address, size, false, epoch) ? 0 : rf_access_entry(address, size, false, site);
}

#define SIZED_HOOKS(size)                                                                                              \
    uint32_t __rf_update##size(const void *address, uint32_t site) { return read_to_update(address, size, site); }     \
    void __rf_read##size(const void *address, uint32_t site) { rf_access_word(address, size, false, site); }           \
    void __rf_write##size(const void *address, uint32_t site) { rf_access_word(address, size, true, site); }
SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)

void __rf_read_range(const void *address, size_t size, uint32_t site) { rf_access_range(address, size, false, site); }
void __rf_write_range(const void *address, size_t size, uint32_t site) { rf_access_range(address, size, true, site); }

/* Every destructor stores its class's vtable pointer; only a change can hurt a concurrent virtual call. */
void __rf_write_vptr(const void *address, const void *value, uint32_t site) {
    if (rf_fast.epoch && *(const void *const *)address != value) rf_access_word(address, sizeof value, true, site);
}

static size_t with_terminator(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    return length + (length < most);
}

static size_t compared(const char *a, const char *b, size_t most, bool strings) {
    size_t same = 0;
    while (same < most && a[same] == b[same] && (!strings || a[same])) same++;
    return same + (same < most);
}

static size_t searched(const char *text, char wanted, size_t most, bool string) {
    const char *found = string ? strchrnul(text, wanted) : memchr(text, wanted, most);
    size_t passed = found ? RF_MIN((size_t)(found - text), most) : most;
    return passed + (passed < most);
}

/* What strtol and strtod read of a decimal number, the byte that stops them included. */
static size_t parsed(const char *text) {
    size_t length = strspn(text, " \t\n");
    length += text[length] == '-' || text[length] == '+';
    return length + strspn(text + length, "0123456789") + 1;
}

/* Words and doubles take one slot each, so only their numbers between two strings matter, and not their order. */
static void read_listed(const char *format, va_list given, uint32_t site) {
    struct format_reader words = {format, .counts_floats = false}, all = {format, .counts_floats = true};
    struct printed_string string, among_all;
    int words_taken = 0, floats_taken = 0;
    va_list list;
    va_copy(list, given);
    rf_access_range(format, strlen(format) + 1, false, site);
    while (next_printed_string(&words, &string) && next_printed_string(&all, &among_all)) {
        if (words.has_long_double) {
            words.has_left_out = true;
            break;
        }
        size_t last = SIZE_MAX;
        for (; floats_taken < among_all.argument - string.argument; floats_taken++) (void)va_arg(list, double);
        for (; words_taken < string.argument; words_taken++) last = (size_t)(int)va_arg(list, long);
        const char *text = (words_taken++, va_arg(list, const char *));
        size_t most = string.has_count ? last : string.most;
        if (text) rf_access_range(text, with_terminator(text, most), false, site);
    }
    va_end(list);
    if (words.has_left_out && rf_is_threaded()) rf_approximate(RF_UNCHECKED_MEMORY);
}

void __rf_string(const void *a, const void *b, size_t n, uint32_t call, uint32_t site) {
    if (!rf_fast.calls || !n || !a) return; /* printf takes a null string */
    size_t size;
    switch (call) {
    case RF_STREAM_GNU:
    case RF_STREAM_LLVM:
        __rf_object(a, 0, 0, RF_OBJECT_OUTPUT | (call == RF_STREAM_LLVM ? RF_OBJECT_OF_LLVM : 0), site);
        break;
    case RF_STRING_LISTED: read_listed(a, *(va_list *)b, site); break;
    case RF_BYTES_FIND_LAST: {
        const char *found = memrchr(a, (char)(uintptr_t)b, n), *from = found ? found : a;
        rf_access_range(from, n - (size_t)(from - (const char *)a), false, site);
        break;
    }
    case RF_STRING_NUMBER: rf_access_range(a, parsed(a), false, site); break;
    case RF_STRING_PRINTED: rf_access_range(a, with_terminator(a, n), true, site); break;
    case RF_STRING_LENGTH: rf_access_range(a, with_terminator(a, n), false, site); break;
    case RF_STRING_COPY:
    case RF_STRING_PAD:
        rf_access_range(b, size = with_terminator(b, n), false, site);
        rf_access_range(a, call == RF_STRING_PAD ? n : size, true, site);
        break;
    case RF_STRING_APPEND:
        rf_access_range(a, size = strlen(a) + 1, false, site);
        rf_access_range(b, with_terminator(b, n), false, site);
        rf_access_range((const char *)a + size - 1, strnlen(b, n) + 1, true, site);
        break;
    case RF_STRING_COMPARE:
    case RF_BYTES_COMPARE:
        rf_access_range(a, size = compared(a, b, n, call == RF_STRING_COMPARE), false, site);
        rf_access_range(b, size, false, site);
        break;
    default: rf_access_range(a, searched(a, (char)(uintptr_t)b, n, call == RF_STRING_FIND), false, site);
    }
}

static RF_PROCESS bool in_atomic;
static RF_PROCESS uint8_t fence_after;
static RF_PROCESS struct rf_history *written_quickly;

/* libatomic takes locks for other sizes, and for what is not aligned. */
static RF_NOINLINE bool begin_quickly(uintptr_t address, size_t size, const void *expected, uint32_t how,
                                      uint32_t site) {
    struct rf_thread *self = rf_running();
    if (address & (size - 1)) return false;
    if (size == 8) return rf_quick_atomic(self, address, 8, expected, how, site, &written_quickly);
    if (size == 4) return rf_quick_atomic(self, address, 4, expected, how, site, &written_quickly);
    return size <= 2 && rf_quick_atomic(self, address, size, expected, how, site, &written_quickly);
}

static RF_NOINLINE uint32_t begin_anew(void *address, size_t size, const void *expected, uint32_t how, uint32_t site) {
    if (!rf_fast.epoch) rf_access_alone(address, size, (how & 0xff) != RF_ATOMIC_LOAD, site);
    if (!rf_fast.epoch || !size) return 0;
    if (rf_coasting.quick && begin_quickly((uintptr_t)address, size, expected, how, rf_known_site(site))) return 0;
    bool spurious = rf_atomic_begin(rf_running(), (uintptr_t)address, size, expected, how, rf_known_site(site));
    in_atomic = true;
    return spurious;
}

static RF_NOINLINE uint32_t begin_overridden(void *address, size_t size, const void *expected, uint32_t how,
                                             uint32_t site) {
    struct rf_order_use *use = rf_override(&how, rf_known_site(site));
    if (use) __rf_fence(use->override.fence_before, 0);
    uint32_t spurious = begin_anew(address, size, expected, how, site);
    if (!use || !rf_fast.epoch) return spurious;
    rf_note_passing(use, (uintptr_t)address);
    fence_after = use->override.fence_after;
    return spurious;
}

uint32_t rf_announce_atomic(void *address, size_t size, const void *expected, uint32_t how, uint32_t site) {
    if (RF_UNLIKELY(rf_order_table)) return begin_overridden(address, size, expected, how, site);
    if (rf_coasting.quick && rf_fast.epoch) {
        struct rf_thread *self = rf_running();
        if (size == 8 && rf_repeat_atomic(self, (uintptr_t)address, 8, expected, how, site, &written_quickly)) return 0;
        if (size == 4 && rf_repeat_atomic(self, (uintptr_t)address, 4, expected, how, site, &written_quickly)) return 0;
        if (size == 1 && rf_repeat_atomic(self, (uintptr_t)address, 1, expected, how, site, &written_quickly)) return 0;
    }
    return begin_anew(address, size, expected, how, site);
}
RF_CAPTURING_ENTRY(__rf_atomic_begin, rf_announce_atomic);

void __rf_atomic_end(void) {
    if (written_quickly) {
        rf_quick_end(rf_running(), written_quickly);
        written_quickly = NULL;
    }
    if (in_atomic) {
        in_atomic = false;
        rf_atomic_end(rf_running());
    }
    if (RF_UNLIKELY(fence_after)) {
        __rf_fence(fence_after, 0);
        fence_after = RF_RELAXED;
    }
}

void __rf_fence(uint32_t order, uint32_t site) {
    if (RF_UNLIKELY(rf_order_table) && site) order = rf_override_fence(order, rf_known_site(site));
    if (rf_fast.epoch && order != RF_RELAXED)
        rf_thread_fence(rf_running(), RF_MIN(order, RF_SEQ_CST), rf_known_site(site));
}

__attribute__((used)) static void spin(uint32_t site) {
    if (rf_fast.epoch) rf_yield(rf_running(), rf_known_site(site));
}
RF_CAPTURING_ENTRY(__rf_spin, spin);

void __rf_turn(uint32_t loop, uint32_t repeats) {
    if (rf_is_exact() && rf_fast.epoch)
        rf_begin_turn(rf_running(), loop, (uintptr_t)__builtin_frame_address(0), repeats);
}

/* Time is virtual, so nothing is gained by waiting. Older schedules have all of such a loop's steps. */
uint32_t __rf_delay(uint32_t has_steps) { return rf_fast.epoch && (!has_steps || rf_want_point(RF_SHORT_DELAY_POINT)); }

uint32_t *__rf_enter(uint32_t site) {
    struct rf_calls *calls = rf_fast.calls;
    if (!calls || RF_UNLIKELY(!rf_known_site(site) || calls->top == calls->root + RF_MAX_CALLS - 1))
        return &rf_unkept_site;
    struct rf_call *caller = calls->top, *frame = calls->top = caller + 1;
    *frame = (struct rf_call){.function = site, .context = rf_combine(caller->context, rf_site(caller->site)->id)};
    if (RF_UNLIKELY(caller->under_lock)) rf_enter_callback(rf_running());
    if (rf_watches_calls() && rf_self()) rf_enter_function(rf_running());
    return &frame->site;
}

/* A coroutine that moved to another thread brings frames that are not this thread's. */
static inline struct rf_call *own_frame(const struct rf_calls *calls, uint32_t *slot) {
    return calls && (uintptr_t)slot - (uintptr_t)calls->root < RF_MAX_CALLS * sizeof(struct rf_call)
               ? (struct rf_call *)slot
               : NULL;
}

void __rf_leave(uint32_t *slot) {
    struct rf_call *frame = own_frame(rf_fast.calls, slot);
    if (!frame) return;
    rf_fast.calls->top = frame - 1;
    if (RF_UNLIKELY(frame[-1].under_lock)) rf_leave_callback(rf_running());
}

void __rf_resume(uint32_t *slot) {
    struct rf_call *frame = own_frame(rf_fast.calls, slot);
    if (!frame) return;
    rf_fast.calls->top = frame;
    rf_note_jump(rf_running());
    rf_leave_library(rf_running());
}

void __rf_local(const void *address, size_t size, uint32_t site) {
    if (rf_fast.calls) rf_note_local(address, size);
    if (rf_is_observed() && rf_self() && rf_known_site(site) && size)
        RF_OBSERVE(local, rf_me, (uintptr_t)address, size, site);
}

void __rf_local_end(const void *address, size_t size, uint32_t site) {
    if (rf_fast.epoch && rf_known_site(site)) rf_end_local(rf_running(), (uintptr_t)address, size, site);
}

void __rf_thread_local(const struct rf_module *module, const void *address, size_t size, uint32_t name,
                       uint32_t layout) {
    if (rf_self())
        RF_OBSERVE(thread_variable, rf_me, (uintptr_t)address, size, module->strings + name,
                   (struct rf_layout){module->strings, layout});
}

__attribute__((used)) static void call(const void *callee, uint32_t site, const void *a, const void *b, const void *c) {
    if (!rf_fast.calls) return;
    struct rf_thread *self = rf_running();
    rf_settle(self);
    if (!rf_known_site(site)) return;
    self->calls.top->site = site;
    RF_OBSERVE(call, self, site);
    const void *pointers[RF_LENT_ARGUMENTS] = {a, b, c};
    enum reach reach = rf_enter_code(self, callee, site, pointers);
    if (reach == ALLOCATES_UNSYNCHRONIZED) /* its state follows the pointer to its table */
        rf_access_range((const void *const *)a + 1, sizeof a, true, rf_side_copy(site, RF_SITE_LIBRARY_ACCESS));
    else if (reach && (a || b || c) && (rf_is_threaded() || reach == KEEPS_OBJECT) && !rf_approximation)
        rf_guess_uses(self, reach, pointers, site);
}
RF_CAPTURING_ENTRY(__rf_call, call);

void __rf_return(void) {
    if (rf_fast.calls && rf_fast.calls->top->under_lock) rf_leave_library(rf_running());
}
