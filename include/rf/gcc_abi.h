/* gcc_abi.h: the contract between librf_gcc.a, which answers the calls that GCC's -fsanitize=thread makes, and the
 * runtime.
 *
 * Invariant: as in abi.h, whose version covers this file too. Such code has no table of sites, so a hook takes the
 * `caller`: the place on the stack that holds the address at which the instrumented function goes on.
 */
#ifndef RF_GCC_ABI_H
#define RF_GCC_ABI_H

#include "rf/abi.h"

/* The no-op with which an instrumented function, a label and a hook begin, if a pointer can lead to them. */
#define RF_GCC_MARK 0x52401f0f

enum { RF_GCC_WRITES = 1, RF_GCC_VOLATILE = 2 };

/* Inline assembly calls librf_gcc.a before an operation, and with RF_X86_NOTHING after one that is an access. The
 * address is in rdi, whose own value lies just below the return address, and a no-op after the call holds this word.
 * From there __rf_instruction is called, with the mark as its instruction. `bit` is 1 + the number of a register that
 * numbers a bit of the memory, or 0; `has_pair` is for cmpxchg8b and cmpxchg16b. */
#define RF_GCC_ASSEMBLY(operation, size, bit, has_pair) ((operation) | (size) << 8 | (bit) << 16 | (has_pair) << 24)

typedef const char *const *rf_caller;

#pragma GCC visibility push(default)

/* Once for each executable or library, in place of __rf_register. The runtime fills the module in. */
void __rf_gcc_register(struct rf_module *module);

/* `from` is the function's own return address. */
void __rf_gcc_enter(const char *from, rf_caller caller);
void __rf_gcc_leave(rf_caller caller);

void __rf_gcc_access(const void *address, size_t size, uint32_t how, rf_caller caller);

/* As __rf_atomic_begin, and __rf_atomic_end follows it; or a fence, which nothing follows. */
uint32_t __rf_gcc_atomic(void *address, size_t size, const void *expected, uint32_t how, rf_caller caller);

/* From assembly, in place of a call of code without the mark, whose address has been pushed after the return address.
 * It goes on there with the call's registers. */
void __rf_branch(void);

#pragma GCC visibility pop

#endif
