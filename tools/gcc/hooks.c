/* hooks.c: librf_gcc.a, the functions that code from rf-gcc calls: ThreadSanitizer's, and those of branches and
 * assembly.
 *
 * Invariant: every executable and library has a hidden copy, which refers to the runtime weakly. So no link can bind a
 * hook to something else, and without a runtime the code behaves like a normal build.
 */
#include "rf/gcc_abi.h"

#include <stdbool.h>
#include <sys/auxv.h>

#pragma weak __rf_gcc_register
#pragma weak __rf_unregister
#pragma weak __rf_gcc_enter
#pragma weak __rf_gcc_leave
#pragma weak __rf_gcc_access
#pragma weak __rf_gcc_atomic
#pragma weak __rf_atomic_end
#pragma weak getauxval

#define QUOTE(text) #text
#define TEXT_OF(macro) QUOTE(macro)
#define MARK TEXT_OF(RF_GCC_MARK)
#define BEGIN(name)                                                                                                    \
    ".globl " name "; .hidden " name "; .type " name ", @function; .p2align 4\n" name ": .cfi_startproc\n"
#define END(name) ".cfi_endproc; .size " name ", . - " name "\n"

/* GCC calls another file's function, or through a pointer, by the thunk of a register. Code that is not
 * position-independent pushes the address instead. */
/* clang-format off */
__asm__(".pushsection .text; .weak __rf_branch\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        BEGIN("__x86_indirect_thunk_\\r")
        "cmpl $" MARK ", (%\\r); jne 1f; jmp *%\\r\n"
        "1: push %\\r; .cfi_adjust_cfa_offset 8; jmp 2f\n"
        END("__x86_indirect_thunk_\\r")
        ".endr\n"
        BEGIN("__x86_indirect_thunk")
        ".cfi_adjust_cfa_offset 8\n"
        "mov (%rsp), %r11; cmpl $" MARK ", (%r11); je 3f\n"
        "2: mov __rf_branch@GOTPCREL(%rip), %r11; test %r11, %r11; jz 3f; jmp *%r11\n"
        "3: pop %r11; .cfi_adjust_cfa_offset -8; jmp *%r11\n"
        END("__x86_indirect_thunk")
        ".popsection");

/* For filter.c. Neither may change a flag. */
__asm__(".pushsection .text; .weak __rf_instruction\n"
        BEGIN("__rf_gcc_instruction")
        "push %rcx; .cfi_adjust_cfa_offset 8; mov __rf_instruction@GOTPCREL(%rip), %rcx; jrcxz 1f\n"
        "pop %rcx; .cfi_adjust_cfa_offset -8; jmp *__rf_instruction@GOTPCREL(%rip)\n"
        "1: .cfi_adjust_cfa_offset 8; pop %rcx; .cfi_adjust_cfa_offset -8; ret\n"
        END("__rf_gcc_instruction")
        BEGIN("__rf_gcc_assembly")
        "lea -8(%rsp), %rsp; .cfi_adjust_cfa_offset 8; call __rf_gcc_instruction; .long " MARK "\n"
        "pop %rdi; .cfi_adjust_cfa_offset -8; ret\n"
        END("__rf_gcc_assembly")
        ".popsection");

#define HOOK(type, name, ...) \
    __asm__(".pushsection .text\n" BEGIN("__tsan_" #name) ".long " MARK "; jmp rf_tsan_" #name "\n" \
            END("__tsan_" #name) ".popsection"); \
    __attribute__((used)) static type rf_tsan_##name(__VA_ARGS__)
/* clang-format on */

#define CALLER ((rf_caller)__builtin_dwarf_cfa() - 1)

static struct rf_module module = {.abi = RF_ABI_VERSION, .base = RF_UNREGISTERED};

HOOK(void, init, void) {
    static bool is_done;
    if (is_done) return;
    is_done = true;
    uintptr_t binder = getauxval ? getauxval(RF_BINDER_ENTRY) : 0;
    if (binder >= RF_LEAST_BINDER) ((rf_binder *)binder)(&module);
    __asm__ volatile("" : : : "memory");
    if (__rf_gcc_register) __rf_gcc_register(&module);
}

__attribute__((destructor(101))) static void unregister(void) {
    if (__rf_unregister) __rf_unregister(&module);
}

HOOK(void, func_entry, const char *from) {
    if (__rf_gcc_enter) __rf_gcc_enter(from, CALLER);
}

/* Its result is the status of a main that returns nothing. */
HOOK(int, func_exit, void) {
    if (__rf_gcc_leave) __rf_gcc_leave(CALLER);
    return 0;
}

#define ACCESS(size, how) (__rf_gcc_access ? __rf_gcc_access(address, size, how, CALLER) : (void)0)
#define ACCESSES(size)                                                                                                 \
    HOOK(void, read##size, const void *address) { ACCESS(size, 0); }                                                   \
    HOOK(void, write##size, const void *address) { ACCESS(size, RF_GCC_WRITES); }                                      \
    HOOK(void, volatile_read##size, const void *address) { ACCESS(size, RF_GCC_VOLATILE); }                            \
    HOOK(void, volatile_write##size, const void *address) { ACCESS(size, RF_GCC_VOLATILE | RF_GCC_WRITES); }
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

HOOK(void, read_range, const void *address, size_t size) { ACCESS(size, 0); }
HOOK(void, write_range, const void *address, size_t size) { ACCESS(size, RF_GCC_WRITES); }

/* See __rf_write_vptr. */
HOOK(void, vptr_update, const void *const *address, const void *value) {
    if (*address != value) ACCESS(sizeof value, RF_GCC_WRITES);
}

/* An order may have flags for lock elision above it. */
#define ANNOUNCE(size, kind, expected, failure_order)                                                                  \
    (__rf_gcc_atomic &&                                                                                                \
     __rf_gcc_atomic(address, size, expected, RF_ATOMIC_HOW(kind, order & 0xff, (failure_order) & 0xff), CALLER))
#define CONCLUDE() (__rf_atomic_end ? __rf_atomic_end() : (void)0)

/* Whatever the order, the instruction is the strongest. The one for 16 bytes is a compare-and-swap, as in libatomic. */
#define LOAD() __atomic_load_n(address, __ATOMIC_SEQ_CST)
#define LOAD_WIDE() __sync_val_compare_and_swap(address, 0, 0)

#define UPDATE(bits, load, name, kind, result)                                                                         \
    HOOK(value##bits, atomic##bits##_##name, value##bits *address, value##bits value, uint32_t order) {                \
        (void)ANNOUNCE(sizeof value, kind, NULL, 0);                                                                   \
        value##bits old = load();                                                                                      \
        while (!__sync_bool_compare_and_swap(address, old, result)) old = load();                                      \
        CONCLUDE();                                                                                                    \
        return old;                                                                                                    \
    }

#define COMPARE_AND_SWAP(bits, name, kind)                                                                             \
    HOOK(bool, atomic##bits##_compare_exchange_##name, value##bits *address, value##bits *expected,                    \
         value##bits desired, uint32_t order, uint32_t failure_order) {                                                \
        value##bits wanted = *expected;                                                                                \
        bool is_spurious = ANNOUNCE(sizeof wanted, kind, &wanted, failure_order);                                      \
        value##bits old = __sync_val_compare_and_swap(address, wanted, desired);                                       \
        CONCLUDE();                                                                                                    \
        if (old != wanted && !is_spurious) *expected = old;                                                            \
        return old == wanted;                                                                                          \
    }

#define ATOMICS(bits, type, load)                                                                                      \
    typedef type value##bits;                                                                                          \
    HOOK(value##bits, atomic##bits##_load, value##bits *address, uint32_t order) {                                     \
        (void)ANNOUNCE(sizeof *address, RF_ATOMIC_LOAD, NULL, 0);                                                      \
        value##bits value = load();                                                                                    \
        CONCLUDE();                                                                                                    \
        return value;                                                                                                  \
    }                                                                                                                  \
    UPDATE(bits, load, store, RF_ATOMIC_STORE, value)                                                                  \
    UPDATE(bits, load, exchange, RF_ATOMIC_RMW, value)                                                                 \
    UPDATE(bits, load, fetch_add, RF_ATOMIC_RMW, old + value)                                                          \
    UPDATE(bits, load, fetch_sub, RF_ATOMIC_RMW, old - value)                                                          \
    UPDATE(bits, load, fetch_and, RF_ATOMIC_RMW, old &value)                                                           \
    UPDATE(bits, load, fetch_or, RF_ATOMIC_RMW, old | value)                                                           \
    UPDATE(bits, load, fetch_xor, RF_ATOMIC_RMW, old ^ value)                                                          \
    UPDATE(bits, load, fetch_nand, RF_ATOMIC_RMW, ~(old & value))                                                      \
    COMPARE_AND_SWAP(bits, strong, RF_ATOMIC_CAS)                                                                      \
    COMPARE_AND_SWAP(bits, weak, RF_ATOMIC_WEAK_CAS)
ATOMICS(8, uint8_t, LOAD)
ATOMICS(16, uint16_t, LOAD)
ATOMICS(32, uint32_t, LOAD)
ATOMICS(64, uint64_t, LOAD)
ATOMICS(128, unsigned __int128, LOAD_WIDE)

HOOK(void, atomic_thread_fence, uint32_t order) {
    void *address = NULL;
    (void)ANNOUNCE(0, RF_ATOMIC_FENCE, NULL, 0);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

HOOK(void, atomic_signal_fence, void) {}
