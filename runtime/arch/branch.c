/* branch.c: see branch.h. */
#include "arch/branch.h"
#include "arch/machine.h"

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
