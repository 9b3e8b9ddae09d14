/* cxx_waits.c: the compiled part of atomic waiting, which libstdc++ has from version 16 on.
 *
 * Its own would read the program's atomics out of sight. These never hand back a value, so the inline part loads it.
 *
 * Invariant: the four agree only with each other, so all are replaced or none is. A statically linked library is left
 * with no definition of its own.
 */
#include "arch/machine.h"
#include "hooks/interpose.h"
#include "os/os.h"
#include "sched/execution.h"

#include <limits.h>
#include <linux/futex.h>

/* These two are part of the library's binary interface: __wait_args_base and __wait_result_type. */
struct wait {
    uint32_t flags;
    int order;
    uint64_t old;
    void *state;
    uint32_t *word; /* the atomic, or its proxy */
    uint8_t size;
};
struct result {
    uint64_t value;
    uint8_t flags;
};
enum { SPIN_ONLY = 8, KNOWN_FLAGS = 14, TIMED_OUT = 2 };

#define SET_UP_PROXY _ZNSt8__detail11__wait_args19_M_setup_proxy_waitEPKv
#define WAIT _ZNSt8__detail11__wait_implEPKvRNS_16__wait_args_baseE
#define WAIT_UNTIL                                                                                                     \
    _ZNSt8__detail17__wait_until_implEPKvRNS_16__wait_args_baseERKNSt6chrono8durationIlSt5ratioILl1ELl1000000000EEEE
#define NOTIFY _ZNSt8__detail13__notify_implEPKvbRKNS_16__wait_args_baseE

#define REAL(function) RF_REAL(function) /* expands the name first */
#define UNLESS_SCHEDULED(function, ...)                                                                                \
    __typeof__(&(function)) real = rf_self() ? NULL : REAL(function);                                                  \
    if (real) return real(__VA_ARGS__)

static bool needs_proxy(const struct wait *wait) {
    if (wait->flags & ~KNOWN_FLAGS && rf_self())
        rf_refuse("this libstdc++ waits on atomics in a way that rf does not know; build with version 16 or earlier");
    return wait->size != sizeof *wait->word;
}

/* It counts notifications. */
static uint32_t *proxy_of(const void *atomic) {
    enum { PROXIES = 64 };
    static RF_PROCESS uint32_t proxies[PROXIES];
    return &proxies[rf_mix((uintptr_t)atomic % RF_PAGE) % PROXIES];
}

static uint32_t access_word(uint32_t *word, enum rf_atomic_kind kind, enum rf_order order) {
    __rf_atomic_begin(word, sizeof *word, NULL, RF_ATOMIC_HOW(kind, order, 0), rf_self() ? rf_call_site(rf_me) : 0);
    uint32_t value = kind == RF_ATOMIC_LOAD ? __atomic_load_n(word, __ATOMIC_SEQ_CST)
                                            : __atomic_fetch_add(word, 1, __ATOMIC_SEQ_CST);
    __rf_atomic_end();
    return value;
}

static long futex(const uint32_t *word, int operation, uint32_t value, const struct timespec *deadline) {
    struct rf_system_call call = {
        rf_self(), SYS_futex, {(long)word, operation, value, (long)deadline, 0, FUTEX_BITSET_MATCH_ANY}, NULL};
    return call.self ? rf_system_call(&call) : rf_pass(&call);
}

static struct result wait_until(const struct wait *wait, const struct timespec *deadline) {
    needs_proxy(wait);
    bool timed_out = wait->flags & SPIN_ONLY
                         ? access_word(wait->word, RF_ATOMIC_LOAD, RF_RELAXED) == (uint32_t)wait->old
                         : futex(wait->word, FUTEX_WAIT_BITSET_PRIVATE, (uint32_t)wait->old, deadline) == -ETIMEDOUT;
    return (struct result){.flags = timed_out ? TIMED_OUT : 0};
}

/* Without an atomic, it reads the proxy again. */
RF_WEAK bool SET_UP_PROXY(struct wait *wait, const void *atomic) {
    UNLESS_SCHEDULED(SET_UP_PROXY, wait, atomic);
    if (atomic && !needs_proxy(wait)) return false;
    if (atomic) wait->word = proxy_of(atomic);
    wait->old = access_word(wait->word, RF_ATOMIC_LOAD, RF_ACQUIRE);
    return true;
}

RF_WEAK struct result WAIT(const void *atomic, struct wait *wait) {
    UNLESS_SCHEDULED(WAIT, atomic, wait);
    return wait_until(wait, NULL);
}

RF_WEAK struct result
WAIT_UNTIL(const void *atomic, struct wait *wait, const int64_t *nanoseconds) {
    UNLESS_SCHEDULED(WAIT_UNTIL, atomic, wait, nanoseconds);
    uint64_t deadline = (uint64_t)RF_MAX(*nanoseconds, 0);
    return wait_until(wait, &(struct timespec){(time_t)(deadline / RF_SECOND), (long)(deadline % RF_SECOND)});
}

RF_WEAK void
NOTIFY(const void *atomic, bool all, const struct wait *wait) {
    UNLESS_SCHEDULED(NOTIFY, atomic, all, wait);
    uint32_t *proxy = needs_proxy(wait) ? proxy_of(atomic) : NULL;
    if (proxy) access_word(proxy, RF_ATOMIC_RMW, RF_RELEASE);
    futex(proxy ? proxy : atomic, FUTEX_WAKE_PRIVATE, all || proxy ? INT_MAX : 1, NULL);
}
