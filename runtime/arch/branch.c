/* branch.c: see branch.h. */
#include "arch/branch.h"
#include "arch/address_space.h"
#include "arch/machine.h"

#include <string.h>
#include <sys/mman.h>

__attribute__((used)) static RF_WORKER void (*handle)(struct rf_branch *branch);

void rf_catch_branches(void (*handler)(struct rf_branch *branch)) { handle = handler; }

/* Vectors of any width may be arguments. The registers are captured as the caller has them, less the pushed address. */
__asm__(".text; .p2align 4; .globl __rf_branch; .type __rf_branch, @function\n"
        "__rf_branch: .cfi_startproc; .cfi_adjust_cfa_offset 8\n"
        "cmpq $0, handle(%rip); je 6f\n"
        ".irp r, rax, r10, r9, r8, rcx, rdx, rsi, rdi\n"
        "push %\\r; .cfi_adjust_cfa_offset 8\n"
        ".endr\n"
        "cmpb $0, rf_capturing(%rip); je 5f; lea 4f(%rip), %r11; jmp rf_capture_and_jump\n"
        "4: addq $72, 48(%rax)\n"
        "5: push %rbx; .cfi_adjust_cfa_offset 8; .cfi_rel_offset rbx, 0\n"
        "mov %rsp, %rbx; .cfi_def_cfa_register rbx\n" RF_SAVE_VECTORS /**/
        "lea 8(%rbx), %rdi; call *handle(%rip)\n" RF_RESTORE_VECTORS  /**/
        "mov %rbx, %rsp; .cfi_def_cfa_register rsp\n"
        "pop %rbx; .cfi_adjust_cfa_offset -8; .cfi_restore rbx\n"
        ".irp r, rdi, rsi, rdx, rcx, r8, r9, r10, rax\n"
        "pop %\\r; .cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "6: pop %r11; .cfi_adjust_cfa_offset -8; jmp *%r11\n"
        ".cfi_endproc; .size __rf_branch, . - __rf_branch");

enum { STUB = 16, INSTRUCTION = 6 };

/* The code is followed by the address of __rf_branch, and then by the targets. */
bool rf_make_stubs(struct rf_stubs *stubs, size_t count) {
    size_t size = (count * STUB + RF_PAGE - 1) / RF_PAGE * RF_PAGE;
    long mapped = rf_syscall(SYS_mmap, 0, size + (count + 1) * sizeof(void *), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (rf_failed(mapped)) return false;
    char *code = (char *)mapped;
    const void **table = (const void **)(code + size);
    table[0] = (const void *)__rf_branch;
    for (size_t i = 0; i < count; i++) {
        char *push = code + i * STUB, *jump = push + INSTRUCTION; /* each through a word relative to its end */
        int32_t to_target = (int32_t)((char *)&table[1 + i] - jump);
        int32_t to_branch = (int32_t)((char *)table - jump - INSTRUCTION);
        memcpy(mempcpy(push, (uint8_t[]){0xff, 0x35}, 2), &to_target, sizeof to_target);
        memcpy(mempcpy(jump, (uint8_t[]){0xff, 0x25}, 2), &to_branch, sizeof to_branch);
    }
    *stubs = (struct rf_stubs){code, table + 1};
    return !rf_syscall(SYS_mprotect, code, size, PROT_READ | PROT_EXEC);
}

const void *rf_aim_stub(struct rf_stubs *stubs, size_t number, const void *target) {
    stubs->targets[number] = target;
    return stubs->code + number * STUB;
}

const void *rf_stub_target(const struct rf_stubs *stubs, const void *function) {
    uintptr_t offset = (uintptr_t)function - (uintptr_t)stubs->code;
    return offset < (uintptr_t)stubs->targets - (uintptr_t)stubs->code ? stubs->targets[offset / STUB] : function;
}
