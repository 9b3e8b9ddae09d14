/* assembly.h: inline assembly as the operations that it is.
 *
 * Invariant: assembly is known only if it runs straight through, and has at most one access that may synchronize, whose
 * address can be computed before it starts. The hooks of that access can then surround the whole.
 */
#ifndef RF_PASS_ASSEMBLY_H
#define RF_PASS_ASSEMBLY_H

#include "ir/ir.h"
#include "rf/abi.h"

/* What a register holds: `value`, or the bytes at `value` + `offset`. Without a value, `offset` tells it from others.
 */
struct source {
    LLVMValueRef value;
    int64_t offset;
    unsigned size; /* how many of its bytes */
    bool is_loaded;
};

enum { MOST_ASSEMBLY_PARTS = 8 };

struct assembly {
    struct assembly_part {
        enum rf_x86_operation operation;
        bool is_plain;       /* it only fetches an operand of the access that may synchronize, or stores a result */
        struct source place; /* of an access */
    } parts[MOST_ASSEMBLY_PARTS];
    unsigned count;
    /* Of the access that may synchronize: */
    LLVMValueRef bit;          /* its number, counted from the place; or null */
    struct source expected[2]; /* of a compare-and-swap, in one piece or two */
};

/* Assembly that is not known has the one part RF_X86_UNKNOWN, or none if it names no memory but constants and locals.
 */
bool decode_assembly(LLVMValueRef call, struct assembly *assembly);

#endif
