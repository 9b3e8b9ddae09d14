/* cxx.c: the C++ libraries' guards for local statics, and their source of entropy.
 *
 * A statically linked C++ library is left with no definition of its own to fall back on, so these stand alone.
 */
#include "arch/machine.h"
#include "hooks/interpose.h"
#include "os/os.h"
#include "sync/waits.h"

#include <limits.h>
#include <linux/futex.h>

/* The guard's first word, as rf_guard_acquire has it, with a bit for sleepers. */
enum { DONE = 1, IN_PROGRESS = 1 << 8, AWAITED = 1 << 16 };

RF_WEAK int __cxa_guard_acquire(uint32_t *guard) {
    struct rf_thread *self = rf_self();
    if (self) return rf_guard_acquire(self, (uint8_t *)guard);
    for (uint32_t seen = 0;
         !__atomic_compare_exchange_n(guard, &seen, IN_PROGRESS, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE); seen = 0) {
        if (seen & DONE) return 0;
        if (__atomic_compare_exchange_n(guard, &seen, seen | AWAITED, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            rf_syscall(SYS_futex, guard, FUTEX_WAIT_PRIVATE, seen | AWAITED, 0);
    }
    return 1;
}

static void release(uint32_t *guard, bool initialized) {
    struct rf_thread *self = rf_self();
    if (self)
        rf_guard_release(self, (uint8_t *)guard, initialized);
    else if (__atomic_exchange_n(guard, initialized ? DONE : 0, __ATOMIC_RELEASE) & AWAITED)
        rf_syscall(SYS_futex, guard, FUTEX_WAKE_PRIVATE, INT_MAX);
}

RF_WEAK void __cxa_guard_release(uint32_t *guard) { release(guard, true); }
RF_WEAK void __cxa_guard_abort(uint32_t *guard) { release(guard, false); }

/* std::random_device::_M_getval, which would use the processor's own generator. */
RF_WEAK unsigned _ZNSt13random_device9_M_getvalEv(void *device) {
    unsigned value = 0, (*real)(void *) = (unsigned (*)(void *))RF_REAL_SYMBOL("_ZNSt13random_device9_M_getvalEv");
    struct rf_system_call call = {rf_self(), SYS_getrandom, {(long)&value, sizeof value}, NULL};
    if (!call.self && real) return real(device);
    (void)(call.self ? rf_system_call(&call) : rf_pass(&call));
    return value;
}
