/* machine.h: all that the runtime knows about the processor, which is x86-64. */
#ifndef RF_ARCH_MACHINE_H
#define RF_ARCH_MACHINE_H

#include "arch/owner.h"
#include "arch/syscalls.h"

#include <stdbool.h>
#include <stddef.h>

/* A system call that leaves errno alone, returns -errno, and is never trapped by syscall user dispatch. */
long rf_syscall6(long number, long a, long b, long c, long d, long e, long f);
#define rf_syscall(...) RF_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RF_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                                               \
    rf_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool rf_failed(long result) { return (unsigned long)result > -4096UL; }

/* The code whose system calls are exempt from dispatch, and the signal return inside it. */
extern const char rf_exempt_begin[], rf_exempt_end[];
void rf_signal_return(void) __asm__("__restore_rt");

/* Reading and changing the state that a signal interrupted. */
void rf_trapped_arguments(const void *context, long arguments[6]);
void rf_trapped_set_result(void *context, long result);
void rf_trapped_run_natively(void *context, void (*in_child)(void)); /* a clone, which returns on another stack */
void rf_trapped_set_stack(void *context, uintptr_t stack);
uintptr_t rf_interrupted_pc(const void *context);
uintptr_t rf_interrupted_stack(const void *context);
uint64_t rf_interrupted_state(const void *context); /* a hash of the integer registers and the place */
void rf_retry_trapped_call(void *context);          /* if a trap is what was interrupted */
bool rf_is_pausing(uintptr_t pc);                   /* at, or just after, the instruction that spin loops use */

/* Saves the registers and the floating-point environment on this stack, and resumes another. */
void rf_switch_stack(void **save, void *resume);

/* A stack on which rf_switch_stack starts `entry`, with the caller's floating-point environment. */
void *rf_prepare_stack(uintptr_t top, void (*entry)(void *), void *argument);

/* A clone whose child begins in `entry`, on a stack that ends at `top`. */
long rf_clone_into(unsigned long flags, uintptr_t top, void (*entry)(void));

/* The arguments of clone, whose order differs between processors. */
struct rf_clone {
    unsigned long flags;
    uintptr_t stack;
    int *parent_tid, *child_tid;
};
struct rf_clone rf_clone_arguments(const long arguments[6]);
long rf_clone(struct rf_clone clone);

void rf_machine_init(void);
void rf_set_thread_pointer(void *pointer);
static inline void *rf_thread_pointer(void) {
    void *pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

#define RF_ELF_MACHINE EM_X86_64

/* The function behind a procedure linkage table's stub, or `function` itself. */
const void *rf_skip_linkage_stub(const void *function);

/* Whether a relocation of this type fills a slot with a symbol's address, through which a function may be called. */
bool rf_is_linkage_slot(uint32_t relocation);

/* Has this function save every register that its callers may keep a value in, above the address `frame`. */
#define RF_SPILL_REGISTERS(frame)                                                                                      \
    __builtin_unwind_init();                                                                                           \
    uintptr_t frame;                                                                                                   \
    __asm__ volatile("mov %%rsp, %0" : "=r"(frame) : : "memory")

/* A caller's whole register state, as far as it outlives a call. */
struct rf_registers {
    uintptr_t saved[6], stack;
};
extern bool rf_capturing;
extern struct rf_registers rf_captured;

/* Defines `name` as `target`, preceded, while rf_capturing is set, by a copy of the registers into rf_captured. */
#define RF_CAPTURING_ENTRY(name, target)                                                                               \
    __asm__(".text; .p2align 4; .globl " #name "; .type " #name ", @function\n" #name ": .cfi_startproc\n"             \
            "cmpb $0, rf_capturing(%rip); je " #target "\n"                                                            \
            "lea " #target "(%rip), %r11; jmp rf_capture_and_jump\n"                                                   \
            ".cfi_endproc; .size " #name ", . - " #name)

/* Assembly that keeps the state of the x87, SSE, AVX and AVX-512 units below the stack pointer, which it moves; and
 * that brings it back. That takes 2,688 bytes, and the header at 512 must start out as zero. Both change rax and rdx.
 */
extern bool rf_has_xsave;
#define RF_SAVE_VECTORS                                                                                                \
    "sub $2688, %rsp; and $-64, %rsp; xor %edx, %edx\n"                                                                \
    ".irp at, 512, 520, 528, 536, 544, 552, 560, 568\nmov %rdx, \\at(%rsp)\n.endr\n"                                   \
    "mov $0xe7, %eax; cmpb $0, rf_has_xsave(%rip); je 1f; xsave (%rsp); jmp 2f\n"                                      \
    "1: fxsave (%rsp)\n2:\n"
#define RF_RESTORE_VECTORS                                                                                             \
    "mov $0xe7, %eax; xor %edx, %edx; cmpb $0, rf_has_xsave(%rip); je 1f; xrstor (%rsp); jmp 2f\n"                     \
    "1: fxrstor (%rsp)\n2:\n"

#endif
