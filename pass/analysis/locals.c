/* locals.c: finds where the lives of a function's shared locals begin and end.
 *
 * Invariant: only a local whose address escapes already is listed, so no access gains a hook by it.
 */
#include "analysis/analysis.h"

static void add_local(struct survey *survey, LLVMValueRef local, LLVMValueRef birth) {
    if (LLVMIsAAllocaInst(local) && !LLVMGetPointerAddressSpace(LLVMTypeOf(local)) && escapes(survey, local))
        PUSH(survey->locals, ((struct local){local, birth}));
}

/* The local that the instruction marks, if it is such a marker. */
static LLVMValueRef marked(LLVMValueRef instruction, const char *marker) {
    if (!calls_intrinsic(instruction, marker)) return NULL;
    return shim_strip_casts(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1));
}

static bool is_plain_return(LLVMValueRef instruction) {
    LLVMValueRef before = LLVMGetPreviousInstruction(instruction);
    return LLVMIsAReturnInst(instruction) && !(LLVMIsACallInst(before) && shim_is_musttail(before));
}

/* An end counts only where the life has certainly begun, since otherwise the slot may be another variable's. */
static void survey_ends_at(struct survey *survey, LLVMValueRef instruction) {
    LLVMValueRef ending = marked(instruction, "llvm.lifetime.end");
    if (!ending && !is_plain_return(instruction)) return;
    for (size_t i = 0; i < survey->locals.count; i++) {
        struct local local = survey->locals.items[i];
        if (ending ? local.alloca != ending : local.birth != NULL) continue;
        if (local.birth && !shim_dominates(survey->flow, local.birth, instruction)) continue;
        PUSH(survey->local_ends, ((struct local_end){local.alloca, instruction}));
        if (ending) return;
    }
}

/* A variable-length array ends where the stack goes back to before it. Without optimization it is not known how far
 * the stack goes back, so there it counts until the return. */
static void survey_dynamic_ends_at(struct survey *survey, LLVMValueRef instruction) {
    LLVMValueRef saved = marked(instruction, "llvm.stackrestore");
    if (saved ? !calls_intrinsic(saved, "llvm.stacksave") : !is_plain_return(instruction)) return;
    for (size_t i = 0; i < survey->locals.count; i++) {
        LLVMValueRef alloca = survey->locals.items[i].alloca;
        if (survey->locals.items[i].birth == alloca && shim_dominates(survey->flow, alloca, instruction) &&
            (!saved || shim_dominates(survey->flow, saved, alloca)))
            PUSH(survey->local_ends, ((struct local_end){alloca, instruction}));
    }
}

/* Locals whose lifetimes do not overlap may share a slot, so each is announced where its lifetime starts. */
void survey_locals(struct survey *survey) {
    struct map has_lifetime = {0};
    FOR_EACH_BLOCK (block, survey->ir) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            LLVMValueRef local = marked(instruction, "llvm.lifetime.start");
            if (!local) continue;
            *map_at(&has_lifetime, (uintptr_t)local) = true;
            add_local(survey, local, instruction);
        }
    }
    bool leading = true;
    FOR_EACH_BLOCK (block, survey->ir) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (!LLVMIsAAllocaInst(instruction))
                leading = false;
            else if (!*map_at(&has_lifetime, (uintptr_t)instruction))
                add_local(survey, instruction, leading ? NULL : instruction);
        }
    }
    map_clear(&has_lifetime);
    /* Many programs return from main while threads still use its locals, and end before that can do harm. */
    if (!survey->checks_races || !survey->locals.count || is_any(name_of(survey->ir), "main")) return;
    FOR_EACH_BLOCK (block, survey->ir)
        FOR_EACH_INSTRUCTION (instruction, block) survey_ends_at(survey, instruction);
    /* Last, since the ids of the others' sites depend on the order. */
    FOR_EACH_BLOCK (block, survey->ir)
        FOR_EACH_INSTRUCTION (instruction, block) survey_dynamic_ends_at(survey, instruction);
}
