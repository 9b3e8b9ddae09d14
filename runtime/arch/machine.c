/* machine.c: see machine.h. */
#include "arch/machine.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <cpuid.h>
#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

RF_WORLD bool rf_capturing;
RF_PROCESS struct rf_registers rf_captured;
RF_PROCESS uintptr_t rf_native_resume;
RF_PROCESS void (*rf_native_child)(void);
extern const char rf_native_syscall[], rf_stack_entry[];

RF_WORKER bool rf_has_xsave;
static RF_WORKER bool has_fsgsbase;

#define FUNCTION(name) ".globl " #name "; .hidden " #name "; .type " #name ", @function\n" #name ":\n"

/* Unwinders recognize a signal frame by the exact bytes of its return, gdb also by that name, and only if nothing
 * describes the byte before it. */
__asm__(".text\n" FUNCTION(rf_exempt_begin) FUNCTION(rf_syscall6) /**/
        ".cfi_startproc\n"
        "mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; mov %r8, %r10; mov %r9, %r8\n"
        "mov 8(%rsp), %r9; syscall; ret\n"
        ".cfi_endproc\n"
        "nop\n" FUNCTION(__restore_rt) /**/
        "movq $15, %rax; syscall\n"    /**/
        FUNCTION(rf_native_syscall)    /**/
        "syscall; test %rax, %rax; jnz 1f\n"
        "lea -128(%rsp), %rsp; push %rbp; mov %rsp, %rbp; and $-16, %rsp\n"
        "push %rdi; push %rsi; push %rdx; push %r8; push %r9; push %r10; call *rf_native_child(%rip)\n"
        "pop %r10; pop %r9; pop %r8; pop %rdx; pop %rsi; pop %rdi\n"
        "mov %rbp, %rsp; pop %rbp; lea 128(%rsp), %rsp; xor %eax, %eax\n"
        "1: jmp *rf_native_resume(%rip)\n" /**/
        FUNCTION(rf_exempt_end));

/* Loading the control words is slow, and they seldom differ. The x87 unit's exception flags can be set only as part of
 * its environment, which is built in the red zone. */
__asm__(".text\n" FUNCTION(rf_switch_stack) /**/
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "push $0; stmxcsr (%rsp); fnstcw 4(%rsp); mov (%rsp), %eax; movzwl 4(%rsp), %ecx\n"
        "fnstsw 6(%rsp); movzbl 6(%rsp), %edx\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "cmp (%rsp), %eax; je 1f; ldmxcsr (%rsp)\n"
        "1: cmp 4(%rsp), %cx; je 2f; fldcw 4(%rsp)\n"
        "2: cmp 6(%rsp), %dl; je 3f; fnstenv -32(%rsp); mov 6(%rsp), %dl; mov %dl, -28(%rsp); fldenv -32(%rsp)\n"
        "3: pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n" /**/
        FUNCTION(rf_stack_entry)                                                         /**/
        ".cfi_startproc; .cfi_undefined rip\n"
        "mov %r12, %rdi; call *%rbx; ud2\n"
        ".cfi_endproc\n");

__asm__(".text\n" FUNCTION(rf_capture_and_jump) /**/
        "lea rf_captured(%rip), %rax\n"
        "mov %rbx, (%rax); mov %rbp, 8(%rax); mov %r12, 16(%rax); mov %r13, 24(%rax); mov %r14, 32(%rax)\n"
        "mov %r15, 40(%rax); mov %rsp, 48(%rax); jmp *%r11\n");

void *rf_prepare_stack(uintptr_t top, void (*entry)(void *), void *argument) {
    struct frame {
        uint32_t mxcsr;
        uint16_t x87_control, x87_status;
        uintptr_t r15, r14, r13, r12, rbx, rbp, rip;
    } *frame = (struct frame *)(top - top % 16) - 1;
    *frame = (struct frame){.r12 = (uintptr_t)argument, .rbx = (uintptr_t)entry, .rip = (uintptr_t)rf_stack_entry};
    __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                     : "=m"(frame->mxcsr), "=m"(frame->x87_control), "=m"(frame->x87_status));
    return frame;
}

void rf_machine_init(void) {
    unsigned a, b, c, d;
    rf_has_xsave = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
    has_fsgsbase = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
}

void rf_set_thread_pointer(void *pointer) {
    if (__builtin_expect(has_fsgsbase, 1))
        __asm__ volatile("wrfsbase %0" : : "r"(pointer) : "memory");
    else
        rf_syscall(SYS_arch_prctl, ARCH_SET_FS, pointer);
}

void rf_trapped_arguments(const void *context, long arguments[6]) {
    static const int order[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    for (int i = 0; i < 6; i++) arguments[i] = ((const ucontext_t *)context)->uc_mcontext.gregs[order[i]];
}

void rf_trapped_set_result(void *context, long result) { ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = result; }

void rf_trapped_set_stack(void *context, uintptr_t stack) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP] = (greg_t)stack;
}

struct rf_clone rf_clone_arguments(const long arguments[6]) {
    return (struct rf_clone){(unsigned long)arguments[0], (uintptr_t)arguments[1], (int *)arguments[2],
                             (int *)arguments[3]};
}

long rf_clone(struct rf_clone clone) {
    return rf_syscall(SYS_clone, clone.flags, clone.stack, clone.parent_tid, clone.child_tid);
}

/* The child returns from rf_syscall6 on the new stack. */
long rf_clone_into(unsigned long flags, uintptr_t top, void (*entry)(void)) {
    uintptr_t *stack = (uintptr_t *)(top - top % 16) - 2;
    *stack = (uintptr_t)entry;
    return rf_clone((struct rf_clone){.flags = flags, .stack = (uintptr_t)stack});
}

void rf_trapped_run_natively(void *context, void (*in_child)(void)) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    rf_native_child = in_child;
    rf_native_resume = (uintptr_t)registers[REG_RIP];
    registers[REG_RIP] = (greg_t)rf_native_syscall;
}

uint64_t rf_interrupted_state(const void *context) {
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t state = 0;
    for (int i = 0; i <= REG_RIP; i++) state = (state << 7 | state >> 57) * 0x9e3779b97f4a7c15 + (uint64_t)registers[i];
    return state;
}

uintptr_t rf_interrupted_pc(const void *context) {
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

uintptr_t rf_interrupted_stack(const void *context) {
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
}

/* The syscall instruction leaves its own end in rcx. */
void rf_retry_trapped_call(void *context) {
    static const uint8_t instruction[] = {0x0f, 0x05};
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *end = (const char *)registers[REG_RIP];
    if (registers[REG_RCX] == registers[REG_RIP] && (end < rf_exempt_begin || end > rf_exempt_end) &&
        !memcmp(end - sizeof instruction, instruction, sizeof instruction))
        registers[REG_RIP] -= sizeof instruction;
}

bool rf_is_pausing(uintptr_t pc) {
    static const uint8_t pause[] = {0xf3, 0x90};
    return !memcmp((const void *)pc, pause, sizeof pause) ||
           !memcmp((const char *)pc - sizeof pause, pause, sizeof pause);
}

bool rf_is_linkage_slot(uint32_t relocation) {
    return relocation == R_X86_64_JUMP_SLOT || relocation == R_X86_64_GLOB_DAT || relocation == R_X86_64_64;
}

const void *rf_skip_linkage_stub(const void *function) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, jump_through_table[] = {0xff, 0x25};
    const uint8_t *code = function;
    if (!memcmp(code, endbr64, sizeof endbr64)) code += sizeof endbr64;
    if (memcmp(code, jump_through_table, sizeof jump_through_table) != 0) return function;
    int32_t offset;
    memcpy(&offset, code + 2, sizeof offset);
    return *(const void *const *)(code + 6 + offset);
}
