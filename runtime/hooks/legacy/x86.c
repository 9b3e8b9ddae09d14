/* x86.c: the hooks of inline assembly and of volatile accesses, as atomic operations in total store order. */
#include "hooks/instrumented.h"
#include "model/history.h"
#include "sched/access.h"
#include "sched/library.h"
#include "sched/scheduler.h"

#define MOVE(kind, order) (RF_ATOMIC_HOW(kind, order, 0) | RF_HOW_TSO)
#define LOCKED(kind) (RF_ATOMIC_HOW(kind, RF_SEQ_CST, RF_SEQ_CST) | RF_HOW_TSO)

static const uint32_t accesses[] = {
    [RF_X86_LOAD] = MOVE(RF_ATOMIC_LOAD, RF_ACQUIRE), [RF_X86_STORE] = MOVE(RF_ATOMIC_STORE, RF_RELEASE),
    [RF_X86_LOCKED_LOAD] = LOCKED(RF_ATOMIC_LOAD),    [RF_X86_LOCKED_UPDATE] = LOCKED(RF_ATOMIC_RMW),
    [RF_X86_LOCKED_CAS] = LOCKED(RF_ATOMIC_CAS),
};

static RF_PROCESS bool is_locked;

/* A load and then a store, between which other threads may run, but no signal handler of this one. The instruction
 * runs as the store, on the value that the load has read. */
static RF_NOINLINE void begin_unlocked_update(struct rf_thread *self, void *address, size_t size, uint32_t site) {
    unsigned char value[16];
    __rf_atomic_begin(address, size, NULL, accesses[RF_X86_LOAD], site);
    memcpy(value, address, size);
    __rf_atomic_end();
    self->run.is_mid_instruction = true;
    __rf_atomic_begin(address, size, NULL, accesses[RF_X86_STORE], site);
    self->run.is_mid_instruction = false;
    memcpy(address, value, size);
}

static RF_NOINLINE void begin_locked(struct rf_thread *self, void *address, size_t size, const void *expected,
                                     uint32_t how, uint32_t site) {
    rf_order_relaxed_reads(&self->view);
    __rf_atomic_begin(address, size, expected, how, site);
    is_locked = true;
}

static RF_NOINLINE void begin_as_call(struct rf_thread *self, uint32_t site) {
    __rf_call(NULL, site, NULL, NULL, NULL);
    rf_leave_library(self);
}

void __rf_x86_begin(void *address, size_t size, const void *expected, uint32_t operation, uint32_t site) {
    bool was_call = operation & RF_X86_WAS_CALL;
    operation &= ~RF_X86_WAS_CALL;
    if (!rf_fast.epoch) return rf_access_alone(address, size, operation != RF_X86_LOAD, site);
    /* An acquire-release fence is no more than that on x86, and code that is written for x86 counts on it. */
    if (operation == RF_X86_BARRIER)
        return rf_settings()->volatiles == RF_VOLATILE_ATOMIC ? __rf_fence(RF_ACQ_REL, 0) : (void)0;
    if (rf_is_as_format_1()) return was_call ? begin_as_call(rf_running(), site) : (void)0;
    switch (operation) {
    case RF_X86_NOTHING: break;
    case RF_X86_UNKNOWN: rf_approximate("inline assembly or intrinsics that rf does not know"); break;
    case RF_X86_PAUSE: __rf_spin(site); break;
    case RF_X86_LOAD_FENCE: __rf_fence(RF_ACQUIRE, site); break;
    case RF_X86_STORE_FENCE: __rf_fence(RF_RELEASE, site); break;
    case RF_X86_FULL_FENCE: __rf_fence(RF_SEQ_CST, site); break;
    case RF_X86_LOAD:
    case RF_X86_STORE: __rf_atomic_begin(address, size, NULL, accesses[operation], site); break;
    case RF_X86_UPDATE: begin_unlocked_update(rf_running(), address, size, site); break;
    default: begin_locked(rf_running(), address, size, expected, accesses[operation], site);
    }
}

void __rf_x86_end(void) {
    __rf_atomic_end();
    if (!is_locked) return;
    is_locked = false;
    rf_order_relaxed_writes(&rf_running()->view);
    rf_refresh(rf_running());
}

uint32_t rf_how_of_move(bool writes) { return accesses[writes ? RF_X86_STORE : RF_X86_LOAD]; }

void __rf_volatile(void *address, size_t size, uint32_t writes, uint32_t site) {
    if (!rf_fast.calls) return;
    if (rf_is_volatile_atomic((uintptr_t)address, size))
        __rf_atomic_begin(address, size, NULL, rf_how_of_move(writes), site);
    else if (rf_site(rf_known_site(site))->kind == RF_SITE_EXEMPT)
        rf_access_range(address, size, writes, site);
    else
        rf_access_word(address, size, writes, site);
}
