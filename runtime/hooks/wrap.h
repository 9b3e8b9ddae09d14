/* wrap.h: interposers that stand for one system call. Each has a scheduled thread `self` in scope. */
#ifndef RF_HOOKS_WRAP_H
#define RF_HOOKS_WRAP_H

#include "hooks/interpose.h"
#include "os/os.h"

static inline long rf_direct_call(struct rf_thread *self, long number, long a, long b, long c, long d, long e, long f) {
    return rf_system_call(&(struct rf_system_call){self, number, {a, b, c, d, e, f}, NULL});
}

#define CALL(...) CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define CALL_PADDED(number, a, b, c, d, e, f, ...)                                                                     \
    rf_direct_call(self, number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define UNPACK(...) __VA_ARGS__
#define WRAP(type, function, parameters, arguments, ...)                                                               \
    RF_WEAK type function parameters {                                                                                 \
        RF_SCHEDULED(function, UNPACK arguments);                                                                      \
        return (type)rf_libc_result(CALL(__VA_ARGS__));                                                                \
    }
#define WRAP_AS_IS(type, function, parameters, arguments)                                                              \
    WRAP(type, function, parameters, arguments, SYS_##function, UNPACK arguments)

#define WRAP_LEGACY(type, function, parameters, arguments)                                                             \
    WRAP(type, function, parameters, arguments, RF_SYS_##function, UNPACK arguments)

#endif
