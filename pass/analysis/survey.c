/* survey.c: walks a function, and lists what rf has to see of it.
 *
 * Invariant: both lists are in the order of the code, which the ids of sites depend on.
 */
#include "analysis/analysis.h"

#include <stdlib.h>

bool is_exempt_from_race_checks(LLVMValueRef function) {
    return has_attribute(function, EXEMPT) || has_attribute(function, "disable_sanitizer_instrumentation");
}

/* An access that has lost its mark is taken to be its function's own. */
bool is_unsanitized(LLVMValueRef instruction) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)), groups[2];
    LLVMModuleRef ir = LLVMGetGlobalParent(function);
    if (LLVMGetNamedMetadataNumOperands(ir, SANITIZING_GROUPS) != COUNT(groups)) return false;
    LLVMGetNamedMetadataOperands(ir, SANITIZING_GROUPS, groups);
    LLVMValueRef group = LLVMGetMetadata(instruction, metadata_kind(context_of(function), ACCESS_GROUP));
    return group == groups[true] || (group != groups[false] && has_attribute(function, UNSANITIZED));
}

static enum role role_of(struct survey *survey, LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: {
        LLVMValueRef pointer = LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 1 : 0);
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) || LLVMGetMetadata(instruction, survey->nosanitize))
            return ROLE_NONE;
        if (!is_atomic_instruction(instruction)) return ROLE_ACCESS;
        return is_instrumentation_data(pointer) ? ROLE_NONE : ROLE_ATOMIC;
    }
    case LLVMFence: return shim_fence_ordering(instruction) == LLVMAtomicOrderingNotAtomic ? ROLE_NONE : ROLE_FENCE;
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr: return role_of_call(survey->callees, instruction);
    case LLVMLandingPad: return ROLE_LANDING;
    case LLVMRet:
    case LLVMResume: return ROLE_EXIT;
    default: return ROLE_NONE;
    }
}

void survey_function(struct survey *survey) {
    uint32_t stretch = 0;
    FOR_EACH_BLOCK (block, survey->ir) {
        stretch++;
        FOR_EACH_INSTRUCTION (instruction, block) {
            struct operation operation = {instruction, role_of(survey, instruction)};
            if (operation.role == ROLE_NONE) continue;
            if (operation.role == ROLE_ACCESS || operation.role == ROLE_MEMORY) {
                if (survey->sees_accesses) survey_accesses(survey, operation, stretch);
                if (operation.role == ROLE_ACCESS || LLVMIsAIntrinsicInst(instruction)) continue;
            }
            if (operation.role == ROLE_QUIET_CALL && survey->sees_accesses)
                survey_std_string(survey, instruction, stretch);
            if (operation.role == ROLE_MASKED && !survey->sees_accesses) continue;
            PUSH(survey->operations, operation);
            if (operation.role == ROLE_MASKED || operation.role == ROLE_INSTRUCTION) continue;
            if (operation.role == ROLE_QUIET_ASSEMBLY) {
                survey->phase++;
                flag_loops(survey, block, HAS_QUIET_ASSEMBLY);
                continue;
            }
            stretch++;
            flag_loops(survey, block, SYNCHRONIZES);
            if (is_call(instruction) && shim_is_musttail(instruction)) break; /* it is the exit */
        }
    }
}

void free_survey(struct survey *survey) {
    free(survey->accesses.items);
    free(survey->operations.items);
    free(survey->delays.items);
    free(survey->turns.items);
    free(survey->edges_to_turns.items);
    free(survey->locals.items);
    free(survey->local_ends.items);
    map_clear(&survey->escapes);
    map_clear(&survey->loop_flags);
}
