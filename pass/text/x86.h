/* x86.h: reads x86 assembly in AT&T's syntax, with or without the operands of a template, as in "lock; xaddl %0, %1".
 *
 * Invariant: an instruction has an effect other than X86_UNKNOWN only if it goes on to the next, and touches no memory
 * but that of its one memory operand.
 */
#ifndef RF_PASS_X86_H
#define RF_PASS_X86_H

#include "ir/table.h"
#include "rf/abi.h"

enum x86_effect {
    X86_UNKNOWN,
    X86_IDLES,     /* nop, prefetch */
    X86_ADDRESSES, /* lea: writes its last operand, and touches no memory */
    X86_READS,     /* cmp, test, bt */
    X86_MOVES,     /* its first operand to its last */
    X86_WIDENS,    /* the same, with an extension */
    X86_SETS,      /* its operand, from a flag */
    X86_UPDATES,   /* its last operand */
    X86_ADDS,      /* xadd: updates both */
    X86_EXCHANGES,
    X86_COMPARES, /* cmpxchg */
    X86_ORDERS,   /* a fence, or pause */
};

/* Registers have the processor's numbers. A template's operand N counts as register X86_OPERAND + N. */
enum { X86_AX, X86_CX, X86_DX, X86_BX, X86_SP, X86_BP, X86_VECTOR = 16, X86_OPERAND, X86_REGISTERS = X86_OPERAND + 32 };
enum { X86_NO_REGISTER = -1 };

struct x86_operand {
    enum { X86_IMMEDIATE, X86_REGISTER, X86_MEMORY } form;
    int number;    /* of memory: its base, if the address is only that and `displacement` */
    unsigned size; /* of a register, unless it is the operand's own: 0 */
    int64_t displacement;
    const char *text;
    int length;
};

struct x86_instruction {
    const char *start, *end; /* with its prefixes */
    enum x86_effect effect;
    enum rf_x86_operation ordering; /* of X86_ORDERS */
    bool locked;
    bool indexes_bits; /* its first operand numbers a bit, which in a register may lie beyond the second */
    bool has_pair;     /* cmpxchg8b, cmpxchg16b */
    unsigned size;     /* of its memory operand; 0 if only a template's operand tells */
    unsigned count;
    struct x86_operand operands[2];
};

/* Reads the instruction at `*text`, and moves past it. False at the end. Labels, comments, alignment and what goes to
 * other sections are passed over. */
bool x86_next(const char **text, struct x86_instruction *instruction);

/* Of a name without its %, or X86_NO_REGISTER. */
int x86_register(const char *name, size_t length, unsigned *size);

/* What the instruction does to its operand of this index, which is in memory. */
enum rf_x86_operation x86_operation(const struct x86_instruction *instruction, unsigned index);

/* readings.c: the first rdtsc, rdrand or the like at or after `*end`, which moves past it; or NULL. */
const char *x86_next_reading(const char *text, const char **end);

#endif
