/* leaks.c: see leaks.h.
 *
 * Reading all of a process's memory takes many executions' time. So the check first looks where earlier ones found
 * pointers, and reads the rest only if that leaves a block. Stacks keep bytes of earlier executions, and only their
 * live frames count.
 */
#include "sched/heap/leaks.h"

#include "arch/tcb.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/heap/reach.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

enum { LINE = 128, MOST_HINTS = 2048, POPULATE_READ = 22 /* MADV_POPULATE_READ, which older headers lack */ };

/* Lines of the root process's memory that have held a pointer to a block. */
static RF_WORKER struct hints {
    uint32_t count;
    uintptr_t lines[MOST_HINTS];
} *hints;

static RF_WORKER struct {
    size_t depth, size; /* the first is from the thread pointer */
} libc_locals;

static RF_PROCESS struct {
    uintptr_t *exempt; /* some may have been freed since */
    uint32_t exempt_count, exempt_capacity;
    struct rf_table held;
    struct rf_reach reach;
} leaks;

static int find_libc_locals(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size, (void)unused;
    uintptr_t start = (uintptr_t)file->dlpi_tls_data;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; part++) {
        if (part->p_type != PT_TLS || (uintptr_t)&errno - start >= part->p_memsz) continue;
        libc_locals.depth = (uintptr_t)rf_thread_pointer() - start;
        libc_locals.size = part->p_memsz;
    }
    return 0;
}

void rf_leaks_init(void) {
    dl_iterate_phdr(find_libc_locals, NULL);
    hints = rf_keep(sizeof *hints);
    rf_settled_init();
}

void rf_exempt_block(uintptr_t address) {
    struct rf_block block;
    if (!rf_settings()->leaks || !rf_heap_owns(address) || !rf_heap_find(address, &block) || block.is_freed ||
        block.is_exempt || address - block.address > block.size)
        return;
    rf_heap_label(block.address, block.context, true);
    RF_RESERVE(leaks.exempt, leaks.exempt_count, leaks.exempt_capacity);
    leaks.exempt[leaks.exempt_count++] = block.address;
}

void rf_label_block(struct rf_thread *self, uintptr_t address) {
    rf_heap_label(address, (uint32_t)self->calls.top->context << 1 | rf_has_started(), false);
    self->leaks.unclaimed++;
    if (self->leaks.disabled) rf_exempt_block(address);
    RF_OBSERVE(allocation, address);
}

void rf_hold_pointer(uint64_t key, uintptr_t value) {
    if (value || rf_table_get(&leaks.held, key | 1)) rf_table_put(&leaks.held, key | 1, value);
}

/* An address that the observer has left on the stack could come to lie in a live frame, and hide from a replay the leak
 * that the search has seen. */
RF_NOINLINE void rf_after_observing(void) {
    enum { DEPTH = 8 << 10 };
    if (!rf_settings()->leaks || !rf_me) return;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0); /* a stack of the program's own making may have no room */
    if (rf_me->carrier.stack_low + 2 * DEPTH < here && here < rf_me->carrier.stack_high)
        explicit_bzero(__builtin_alloca(DEPTH), DEPTH);
}

static bool is_libcs_own(const struct rf_block *block) {
    return !block->is_claimed && block->address != (uintptr_t)rf_running()->life.result;
}

/* The program's values in blocks of libc's: those of keys, and the thread-locals of files that were loaded later. */
static void clear_values(void) {
    for (pthread_key_t key = 0; key < rf_process.key_count; key++) pthread_setspecific(key, NULL);
    for (struct link_map *file = _r_debug.r_map; file; file = file->l_next) {
        char *locals = NULL;
        struct rf_block block;
        if (!dlinfo(file, RTLD_DI_TLS_DATA, (void *)&locals) && rf_heap_owns((uintptr_t)locals) &&
            rf_heap_find((uintptr_t)locals, &block))
            memset((void *)block.address, 0, block.size);
    }
}

/* The last thread runs the exit handlers, and all that it holds counts until then. */
void rf_exempt_libc_storage(struct rf_thread *self) {
    if (self->leaks.unclaimed <= 0 || !self->carrier.slot || self->member->live_count == 1) return;
    struct rf_reach reach = {rf_heap_live_count(), .admits = is_libcs_own};
    clear_values();
    rf_mark_from(&reach, self->carrier.handle - libc_locals.depth, libc_locals.size);
    rf_mark_from(&reach, self->carrier.handle, rf_tcb_size);
    for (uint32_t i = 0; i < reach.marked.capacity; i++) rf_exempt_block(reach.marked.entries[i].key);
}

/* A thread may stand on a stack of the program's own making, and then any part of its first may be live. */
static void mark_frames(const struct rf_thread *thread, uintptr_t from) {
    uintptr_t low = thread->carrier.stack_low, high = thread->carrier.stack_high;
    if (from - low > high - low) {
        for (from = rf_align_down(high, RF_PAGE);
             from > low && !rf_syscall(SYS_msync, from - RF_PAGE, RF_PAGE, MS_ASYNC);)
            from -= RF_PAGE;
    }
    rf_mark_from(&leaks.reach, from, high - from);
}

static void mark_threads(const struct rf_thread *self) {
    for (uint32_t id = 0; id < rf_thread_count() && leaks.reach.unmarked; id++) {
        const struct rf_thread *thread = rf_thread_at(id);
        if (!rf_is_here(thread)) continue;
        if (thread->life.ended) {
            if (!thread->life.joined && !thread->life.detached) rf_mark(&leaks.reach, (uintptr_t)thread->life.result);
            continue;
        }
        rf_mark(&leaks.reach, (uintptr_t)thread->life.argument);
        mark_frames(thread, thread == self ? self->leaks.exit_frame : (uintptr_t)thread->carrier.stack_pointer);
        rf_mark_from(&leaks.reach, thread->carrier.handle - rf_tls_size, rf_tls_size + rf_tcb_size);
    }
}

static bool is_readable(uintptr_t page) {
    struct dl_find_object file;
    return !_dl_find_object((void *)page, &file) || !rf_syscall(SYS_madvise, page, RF_PAGE, POPULATE_READ);
}

static void mark(uintptr_t address, size_t size) { rf_mark_from(&leaks.reach, address, size); }

static void mark_usual_roots(const struct rf_thread *self) {
    struct rf_block block;
    for (uint32_t i = 0; i < leaks.exempt_count; i++)
        if (rf_heap_find(leaks.exempt[i], &block) && block.is_exempt) rf_mark(&leaks.reach, block.address);
    for (uint32_t i = 0; i < leaks.held.capacity; i++) rf_mark(&leaks.reach, leaks.held.entries[i].value);
    uintptr_t checked = 0;
    for (uint32_t i = 0; rf_is_root() && i < hints->count && leaks.reach.unmarked; i++) {
        uintptr_t line = hints->lines[i], page = rf_align_down(line, RF_PAGE);
        if (page != checked && !is_readable(page)) continue;
        checked = page;
        rf_outside_runtime(line, LINE, mark);
    }
    rf_mark_from_settled(&leaks.reach, false);
    mark_threads(self);
}

/* A line that leads to a block that the hints have missed becomes one. */
static void mark_root(uintptr_t address, size_t size) {
    for (uintptr_t at = address, end; at < address + size && leaks.reach.unmarked; at = end) {
        size_t before = leaks.reach.unmarked;
        end = RF_MIN(rf_align_up(at + 1, LINE), address + size);
        rf_outside_runtime(at, end - at, mark);
        if (leaks.reach.unmarked < before && rf_is_root() && hints->count < MOST_HINTS && end - at == LINE)
            hints->lines[hints->count++] = at;
    }
}

static void mark_unaligned(uintptr_t address, size_t size) { rf_mark_from_unaligned(&leaks.reach, address, size); }
static void mark_root_unaligned(uintptr_t address, size_t size) { rf_outside_runtime(address, size, mark_unaligned); }

static bool follow_unaligned(void) {
    rf_host.each_root(mark_root_unaligned);
    for (size_t before = 0; rf_follow_marks(&leaks.reach) && leaks.reach.unmarked != before;) {
        before = leaks.reach.unmarked;
        for (struct rf_block block = {0}; rf_heap_next(&block);)
            if (rf_is_marked(&leaks.reach, &block)) rf_mark_from_unaligned(&leaks.reach, block.address, block.size);
    }
    return leaks.reach.unmarked;
}

#define EACH_UNMARKED(block)                                                                                           \
    for (struct rf_block block = {0}; rf_heap_next(&(block));)                                                         \
        if (!rf_is_marked(&leaks.reach, &(block)))

/* The whole calling context counts, since many leaks share an allocator's site and a suppression is meant for one. */
static uint64_t signature_of(const struct rf_block *block) {
    return rf_signature(RF_LEAK, rf_combine(rf_where_id(block->allocated.where), block->context >> 1));
}

/* Those that have been reported or suppressed; and in a forked child, the parent's. */
static void mark_excused(void) {
    EACH_UNMARKED(block)
    if (!rf_is_here(rf_thread_at(block.allocated.thread)) || rf_host.is_ignored(signature_of(&block)))
        rf_mark(&leaks.reach, block.address);
}

/* The block to blame is the one that is sought, or else one that no other lost block leads to, if there is one. */
static void report(void) {
    uint64_t sought = rf_world.plan ? rf_world.plan->only_race : 0;
    struct rf_block blamed = {0};
    struct rf_leak_fault leak = {.block = &blamed};
    EACH_UNMARKED(block) {
        leak.count++;
        leak.size += block.size;
        if (!blamed.address && (!sought || signature_of(&block) == sought)) blamed = block;
    }
    if (!blamed.address) return;
    EACH_UNMARKED(block) {
        rf_mark_from(&leaks.reach, block.address, block.size);
        rf_follow_marks(&leaks.reach);
    }
    EACH_UNMARKED(block)
    if (rf_is_marked(&leaks.reach, &blamed) && (!sought || signature_of(&block) == sought)) blamed = block;
    rf_fail_as(&(struct rf_fault){RF_FAULT_LEAK, .leak = leak},
               &(struct rf_verdict){.kind = RF_LEAK, .signature = signature_of(&blamed)});
}

static bool is_any_lost(const struct rf_thread *self) {
    leaks.reach = (struct rf_reach){.unmarked = rf_heap_live_count() - rf_settle_blocks()};
    mark_usual_roots(self);
    if (!rf_follow_marks(&leaks.reach)) return false;
    mark_excused();
    if (!rf_follow_marks(&leaks.reach)) return false;
    rf_mark_from_settled(&leaks.reach, true);
    if (!rf_follow_marks(&leaks.reach)) return false;
    rf_host.each_root(mark_root);
    return rf_follow_marks(&leaks.reach) && follow_unaligned();
}

void rf_check_heap_at_exit(struct rf_thread *self, int status) {
    rf_check_residency();
    if (!rf_settings()->leaks || !self->leaks.exit_frame || status) return;
    if (!is_any_lost(self)) return;

    /* A leak that is passed over may hide another, so even a program without threads must be able to run again. */
    if (!rf_has_started()) {
        rf_checkpoint_early();
        if (!is_any_lost(self)) return;
    }
    report();
}
