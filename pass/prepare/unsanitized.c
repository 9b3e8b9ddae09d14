/* unsanitized.c: marks the accesses of functions with no_sanitize("thread"), so that the marks follow them when they
 * are inlined.
 *
 * Invariant: the optimizer does the same with the marks as without, so saved schedules stay good. They are access
 * groups that no loop names, which it keeps where it can and otherwise ignores.
 */
#include "analysis/analysis.h"
#include "prepare/prepare.h"

static bool has_unsanitized_function(LLVMModuleRef ir) {
    FOR_EACH_FUNCTION (function, ir)
        if (has_attribute(function, UNSANITIZED)) return true;
    return false;
}

void mark_unsanitized_accesses(LLVMModuleRef ir) {
    if (!has_unsanitized_function(ir)) return;
    LLVMContextRef context = LLVMGetModuleContext(ir);
    unsigned kind = metadata_kind(context, ACCESS_GROUP);
    LLVMValueRef groups[2];
    for (size_t i = 0; i < COUNT(groups); i++)
        LLVMAddNamedMetadataOperand(ir, SANITIZING_GROUPS, groups[i] = shim_distinct_node(context));
    FOR_EACH_FUNCTION (function, ir) {
        LLVMValueRef group = groups[has_attribute(function, UNSANITIZED)];
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction))
                    if (!LLVMGetMetadata(instruction, kind)) LLVMSetMetadata(instruction, kind, group);
    }
}
