/* interpose.h: defining libc's functions in the executable, which also catches the calls that libraries make.
 *
 * Invariant: an interposer holds no policy. It turns a scheduled thread's call into an event, and passes any other
 * thread's on unchanged, so a program that is not under rf behaves like a normal build.
 */
#ifndef RF_HOOKS_INTERPOSE_H
#define RF_HOOKS_INTERPOSE_H

#include "base/real.h"
#include "sched/world.h"

#include <errno.h>

/* For names that a program may define itself. A sanitizer's definition wins too, and its system call is trapped. */
#define RF_WEAK __attribute__((weak, visibility("default")))

/* Opens an interposer: `self` is the scheduled thread, or else the real function has been called. */
#define RF_SCHEDULED(function, ...)                                                                                    \
    struct rf_thread *self = rf_self();                                                                                \
    if (!self) return RF_REAL(function)(__VA_ARGS__)

static inline bool rf_is_wait_clock(clockid_t clock) { return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC; }

/* Turns 0 or an error number into 0 or -1 with errno. */
static inline int rf_set_errno(int error) {
    if (error) errno = error;
    return error ? -1 : 0;
}

/* Turns the kernel's result into libc's. */
static inline long rf_libc_result(long result) {
    return (unsigned long)result > -4096UL ? rf_set_errno((int)-result) : result;
}

/* A block of another allocator than rf's starts a new life. */
void rf_reborn(const void *block, size_t size);

/* Told of an _exit outside any execution, unless it is null. */
extern void (*rf_before_native_exit)(int status, void *unused);

/* False if the program brings an allocator, or a sanitizer does. */
bool rf_uses_own_heap(void);

/* The name of the runtime's public function at an address, or null. */
const char *rf_export_at(const void *address);

/* Whether the runtime is preloaded into an executable that defines this name itself. */
bool rf_is_overridden(const char *name);

/* Called once in a worker, after rf_sched_init. */
void rf_binary_hooks_init(void);
void rf_allocation_init(void);
void rf_wrap_other_allocators(void);
void rf_process_hooks_init(void);
void rf_instruction_hooks_init(void);
void rf_bind_libraries(void); /* last, when the runtime has looked up all that it interposes */
void rf_catch_uninstrumented_calls(void);
void rf_stdio_hooks_init(void);

#endif
