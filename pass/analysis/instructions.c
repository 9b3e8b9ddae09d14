/* instructions.c: x86's instructions that read the time, a random number or the processor's number. */
#include "analysis/analysis.h"

#define FLAGS ",~{flags}"
#define JOIN_HALVES "; shlq $$32, %rdx; orq %rdx, %rax"
#define AND_CARRY " $0; setc ${1:b}; movzbl ${1:b}, $1"

static const struct instruction_form forms[] = {
    {"llvm.x86.rdtsc llvm.readcyclecounter", "rdtsc" JOIN_HALVES, "={ax},~{dx}" FLAGS},
    {"llvm.x86.rdtscp", "rdtscp" JOIN_HALVES, "={ax},={cx},~{dx}" FLAGS},
    {"llvm.x86.rdrand.16 llvm.x86.rdrand.32 llvm.x86.rdrand.64", "rdrand" AND_CARRY, "=r,=r" FLAGS},
    {"llvm.x86.rdseed.16 llvm.x86.rdseed.32 llvm.x86.rdseed.64", "rdseed" AND_CARRY, "=r,=r" FLAGS},
    {"llvm.x86.rdpid", "rdpid ${0:q}", "=r" FLAGS},
};

const struct instruction_form *form_of_intrinsic(const char *name) {
    for (size_t i = 0; i < COUNT(forms); i++)
        if (is_any(name, forms[i].intrinsic)) return &forms[i];
    return NULL;
}
