/* carrier.c: see carrier.h. A slot is one mapping, after an unmapped guard:
 *
 *     stack | launch area | thread-local storage and control block | call frames | signal stack
 *
 * A kernel thread starts in the launch area, and moves to the stack as a fiber does.
 */
#include "sched/carrier.h"
#include "arch/machine.h"
#include "arch/tcb.h"
#include "base/real.h"
#include "base/table.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>

enum {
    GUARD = 1 << 20,
    STACK_SLACK = 64 << 10, /* for the hooks, the chooser and trapped system calls */
    LAUNCH_AREA = 64 << 10,
    CALL_FRAMES = RF_MAX_CALLS * sizeof(struct rf_call),
    IDLE_BEFORE_REUSE = 8, /* so that a dead handle is known as one for a while */
};

struct rf_stack_slot {
    uintptr_t low, tls_top;
    size_t stack_size;
    int is_occupied; /* by a kernel thread that has ended; the kernel clears it once that is gone */
    bool reusable;
    struct rf_thread *owner;
    struct rf_stack_slot *next_idle;
};

/* The slots that are mapped, in order. It survives a rewind, and the next execution mostly wants the same again. */
static RF_WORKER struct mapped_slots {
    size_t *sizes;
    uint32_t count, capacity;
} *mapped;

static RF_PROCESS struct {
    uintptr_t top;
    struct rf_stack_slot **all; /* by address */
    uint32_t count, capacity, idle_count;
    struct rf_stack_slot *first_idle, **after_last_idle;
    struct rf_table by_handle; /* threads */
} slots = {.top = RF_ZONE(RF_ZONE_STACKS), .after_last_idle = &slots.first_idle};

void rf_carrier_init(struct rf_thread *main) {
    mapped = rf_worker_alloc(sizeof *mapped);
    rf_table_put(&slots.by_handle, main->carrier.handle, (uintptr_t)main);
}

void rf_carrier_keep_only(struct rf_thread *thread) {
    for (uint32_t i = 0; i < slots.count; i++)
        slots.all[i]->owner = slots.all[i] == thread->carrier.slot ? thread : NULL;
    slots.idle_count = 0;
    *(slots.after_last_idle = &slots.first_idle) = NULL;
    slots.by_handle = (struct rf_table){0};
    rf_table_put(&slots.by_handle, thread->carrier.handle, (uintptr_t)thread);
}

struct rf_thread *rf_thread_of(pthread_t handle) {
    return handle ? (struct rf_thread *)rf_table_get(&slots.by_handle, handle) : NULL;
}

struct rf_thread *rf_owner_of_storage(uintptr_t address) {
    uint32_t low = 0, high = slots.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (slots.all[middle]->tls_top <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < slots.count && slots.all[low]->low <= address ? slots.all[low]->owner : NULL;
}

uintptr_t rf_stacks_top(void) { return slots.top; }

void *rf_signal_stack(const struct rf_thread *thread) { return (void *)(thread->carrier.slot->tls_top + CALL_FRAMES); }

static bool map_slot(uintptr_t low, size_t size) {
    if (slots.count < mapped->count) {
        if (mapped->sizes[slots.count] == size) return true;
        rf_syscall(SYS_munmap, low, RF_ZONE(RF_ZONE_STACKS + 1) - low);
        mapped->count = slots.count;
    }
    if (!rf_in_zone(low + size, RF_ZONE_STACKS) ||
        rf_failed(rf_syscall(SYS_mmap, low, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED | MAP_STACK, -1, 0)))
        return false;
    if (mapped->count == mapped->capacity) {
        mapped->capacity = 2 * mapped->capacity + 64;
        size_t *sizes = rf_worker_alloc(mapped->capacity * sizeof *sizes);
        for (uint32_t i = 0; i < mapped->count; i++) sizes[i] = mapped->sizes[i];
        mapped->sizes = sizes;
    }
    mapped->sizes[mapped->count++] = size;
    return true;
}

static struct rf_stack_slot *reuse_slot(size_t stack_size) {
    if (slots.idle_count <= IDLE_BEFORE_REUSE) return NULL;
    struct rf_stack_slot **link = &slots.first_idle, *slot;
    while ((slot = *link) && slot->stack_size != stack_size) link = &slot->next_idle;
    if (!slot) return NULL;
    *link = slot->next_idle;
    if (!*link) slots.after_last_idle = link;
    slots.idle_count--;
    while (__atomic_load_n(&slot->is_occupied, __ATOMIC_ACQUIRE))
        rf_syscall(SYS_futex, &slot->is_occupied, FUTEX_WAIT, true, 0);
    rf_shadow_forget(slot->low, slot->tls_top - slot->low);
    return slot;
}

static struct rf_stack_slot *take_slot(size_t stack_size) {
    struct rf_stack_slot *slot = reuse_slot(stack_size);
    if (slot) return slot;
    if (stack_size > RF_ZONE_SIZE) return NULL;
    uintptr_t low = slots.top + GUARD;
    uintptr_t tls_top = rf_align_up(low + stack_size + STACK_SLACK + LAUNCH_AREA + rf_tls_size + rf_tcb_size, RF_PAGE);
    if (!map_slot(low, tls_top + CALL_FRAMES + RF_SIGNAL_STACK - low)) return NULL;

    slots.top = tls_top + CALL_FRAMES + RF_SIGNAL_STACK;
    slot = rf_process_alloc(sizeof *slot);
    *slot = (struct rf_stack_slot){.low = low, .tls_top = tls_top, .stack_size = stack_size, .reusable = true};
    RF_RESERVE(slots.all, slots.count, slots.capacity);
    slots.all[slots.count++] = slot;
    return slot;
}

/* A sanitizer keeps records of a thread that it never saw end. */
void rf_carrier_end(struct rf_thread *thread) {
    if (thread->carrier.slot && !rf_under_sanitizer()) rf_tcb_set_tid((void *)thread->carrier.handle, 0);
}

void rf_carrier_release(struct rf_thread *thread) {
    struct rf_stack_slot *slot = thread->carrier.slot;
    thread->life.is_gone = slot;
    if (!slot || rf_under_sanitizer() || !slot->reusable) return;
    slot->next_idle = NULL;
    *slots.after_last_idle = slot;
    slots.after_last_idle = &slot->next_idle;
    slots.idle_count++;
}

static void give_turn(uint32_t *turn) {
    __atomic_store_n(turn, 1, __ATOMIC_RELEASE);
    rf_syscall(SYS_futex, turn, FUTEX_WAKE_PRIVATE, 1);
}

static void await_turn(uint32_t *turn) {
    while (!__atomic_exchange_n(turn, 0, __ATOMIC_ACQUIRE)) rf_syscall(SYS_futex, turn, FUTEX_WAIT_PRIVATE, 0, 0);
}

static void *launch(void *argument) {
    struct rf_thread *self = argument;
    void *unused;
    rf_host.adopt_kernel_thread(self);
    give_turn(&self->run.starter->carrier.turn);
    await_turn(&self->carrier.turn);
    rf_switch_stack(&unused, self->carrier.stack_pointer);
    return NULL;
}

static int create_kernel_thread(struct rf_thread *self, struct rf_thread *thread) {
    struct rf_stack_slot *slot = thread->carrier.slot;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, (void *)slot->low, slot->tls_top - slot->low);
    self->carrier.creating = true;
    int error = RF_REAL(pthread_create)(&thread->carrier.handle, &attributes, launch, thread);
    self->carrier.creating = false;
    pthread_attr_destroy(&attributes);
    if (error) return error;
    await_turn(&self->carrier.turn);
    return 0;
}

int rf_carrier_create(struct rf_thread *self, struct rf_thread *thread, void *stack, size_t stack_size,
                      void (*entry)(void *thread)) {
    enum { COLOURS = 16, COLOUR = 256 }; /* keeps the stacks' tops out of each other's cache sets */
    struct rf_stack_slot *slot = thread->carrier.slot = take_slot(stack ? 0 : stack_size);
    if (!slot) return EAGAIN;
    slot->owner = thread;
    thread->carrier.slot_low = slot->low;
    thread->carrier.slot_size = slot->tls_top - slot->low;
    thread->carrier.stack_low = stack ? (uintptr_t)stack : slot->low;
    thread->carrier.stack_high =
        stack ? (uintptr_t)stack + stack_size : rf_align_down(slot->low + stack_size, RF_PAGE) + STACK_SLACK;
    if (stack) rf_shadow_forget((uintptr_t)stack, stack_size);
    uintptr_t top =
        stack ? thread->carrier.stack_high : thread->carrier.stack_high - (uintptr_t)COLOUR * (slots.count % COLOURS);
    thread->carrier.stack_pointer = rf_prepare_stack(top, entry, thread);
    rf_calls_init(&thread->calls, (struct rf_call *)slot->tls_top, 0);

    int error = 0;
    if (!rf_host.fibers)
        error = create_kernel_thread(self, thread);
    else if (!(thread->carrier.handle = (pthread_t)rf_tcb_make(slot->tls_top, thread->life.tid)))
        error = EAGAIN;
    if (!error) rf_table_put(&slots.by_handle, thread->carrier.handle, (uintptr_t)thread);
    return error;
}

/* Leaves the thread's registers on its stack, as a fiber's are, for the leak check. */
static RF_NOINLINE void park(struct rf_thread *self, struct rf_thread *next, bool exits) {
    RF_SPILL_REGISTERS(frame);
    self->carrier.stack_pointer = (void *)frame;
    give_turn(&next->carrier.turn);
    if (exits) rf_syscall(SYS_exit, 0);
    await_turn(&self->carrier.turn);
}

void rf_carrier_switch(struct rf_thread *self, struct rf_thread *next) {
    if (rf_host.fibers) {
        rf_set_thread_pointer((void *)next->carrier.handle);
        rf_switch_stack(&self->carrier.stack_pointer, next->carrier.stack_pointer);
        return;
    }
    /* glibc's own way out would free memory while the next thread runs. */
    bool exits = self->life.ended && self->carrier.slot && !rf_under_sanitizer();
    if (exits && !rf_tcb_unlist((void *)self->carrier.handle)) exits = self->carrier.slot->reusable = false;
    if (exits) {
        self->carrier.slot->is_occupied = true;
        rf_syscall(SYS_set_tid_address, &self->carrier.slot->is_occupied);
    }
    park(self, next, exits);
}
