// Inline assembly is hooked as the operation that it is, on the bytes that it touches, and still does its work.
// REQUIRES: x86_64
// RUN: for level in -O0 -O2; do cc $level "$s" $tracer && ./a.out | grep -E '^(x86|call plain asm)' | check; done
#include <assert.h>
#include <stdbool.h>

unsigned char byte;
int word, bits[4];
long quad;
_Alignas(16) long pair[2], wanted[2] = {5, 6};

#define ASM __asm__ volatile

int main(void) {
    int value = 3, *pointer = bits;
    bool flag;
    // CHECK: x86 store of 4 word+0
    ASM("movl %1, %0" : "=m"(word) : "ir"(value) : "memory");
    // CHECK-NEXT: x86 load of 1 byte+0
    ASM("movzbl %1, %0" : "=r"(value) : "m"(byte));
    // CHECK-NEXT: x86 load of 2 word+0
    ASM("mov %1, %w0" : "=r"(value) : "m"(word));
    // CHECK-NEXT: x86 load of 4 bits+8
    ASM("{movl 8(%1), %0|mov %0, [%1+8]}" : "=r"(value) : "r"(pointer));
    // CHECK-NEXT: x86 store of 8 quad+0
    // CHECK-NEXT: x86 mfence
    ASM("movq $1, %0 # lock\n\tmfence" : "=m"(quad)::"memory");
    // CHECK-NEXT: x86 locked update of 4 word+0
    ASM("xchg %0, %1" : "+r"(value), "+m"(word)::"memory");
    assert(value == 3);
    // CHECK-NEXT: x86 update of 4 word+0
    ASM("incl %0" : "+m"(word));
    // CHECK-NEXT: x86 locked update of 4 word+0
    ASM(".pushsection .smp_locks,\"a\"\n.long 671f - .\n.popsection\n671:\n\tlock; decl %0; sete %1" : "+m"(word),
        "=qm"(flag)::"memory");
    assert(flag);
    // CHECK-NEXT: x86 locked cas 0 of 4 word+0
    ASM("lock\n\tcmpxchgl %3, %1" : "=a"(value), "+m"(word), "=@ccz"(flag) : "r"(9), "0"(0) : "memory");
    assert(flag && word == 9);
    // CHECK-NEXT: x86 locked cas 7 of 8 quad+0
    ASM("movq %2, %%rax; lock cmpxchgq %1, %0" : "+m"(quad) : "r"(2L), "r"(7L) : "rax", "memory");
    // CHECK-NEXT: x86 locked update of 8 quad+0
    ASM("xorl %%eax, %%eax; lock cmpxchgq %1, %0" : "+m"(quad) : "r"(2L) : "rax", "memory");
    // CHECK-NEXT: x86 locked cas 5 6 of 16 pair+0
    ASM("movq 0(%3), %%rax; movq 8(%3), %%rdx; lock cmpxchg16b %0" : "+m"(*pair) : "b"(1L), "c"(2L),
        "r"(wanted) : "rax", "rdx", "memory");
    // CHECK-NEXT: x86 locked load of 16 pair+0
    ASM("movq %%rdx, %%rcx; movq %%rax, %%rbx; lock cmpxchg16b %0" ::"m"(*pair) : "rax", "rbx", "rcx", "rdx", "memory");
    // CHECK-NEXT: x86 locked update of 4 bits+8
    ASM("lock btsl %1, %0" : "+m"(bits[0]) : "r"(70) : "memory");
    // CHECK-NEXT: x86 locked update of 4 bits+4
    ASM("lock btsl %1, %0" : "+m"(bits[3]) : "r"(-33) : "memory");
    assert(bits[2] == 1 << 6 && bits[1] < 0);
    // CHECK-NEXT: x86 lfence
    // CHECK-NEXT: x86 sfence
    // CHECK-NEXT: x86 mfence
    // CHECK-NEXT: x86 pause
    ASM("lfence; sfence; lock incl -8(%%rsp); rep; nop" :: : "memory");
    // CHECK-NEXT: x86 nothing
    ASM("prefetchw (%0)" ::"r"(pointer) : "memory");

    // A loop, two accesses, an address that the assembly computes, and a value fetched from the object itself.
    // CHECK-COUNT-4: call plain asm
    ASM("1: lock decl %0; jg 1b" : "+m"(word)::"memory");
    ASM("movl $1, %0; movq $1, %1" : "=m"(word), "=m"(quad)::"memory");
    ASM("addq $4, %0; movl $1, (%0)" : "+r"(pointer)::"memory");
    ASM("movl %0, %%eax; lock cmpxchgl %1, %0" : "+m"(word) : "r"(1) : "rax", "memory");
    // CHECK-NEXT: x86 unknown in main{{.*}}
    ASM("movnti %1, %0" : "=m"(word) : "r"(1));
    // CHECK-NOT: {{.}}
    short control;
    ASM("fnstcw %0" : "=m"(control));
    ASM("bsrl %1, %0" : "=r"(value) : "r"(8));
}
