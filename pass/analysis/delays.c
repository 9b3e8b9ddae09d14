/* delays.c: finds loops that only pass time, such as the back-off of a spin lock.
 *
 * Invariant: such a loop counts to its end, touches no memory but its own counter, and leaves no value behind. So
 * leaving it early changes nothing but how long it takes.
 */
#include "analysis/analysis.h"

struct candidate {
    struct survey *survey;
    struct loop *loop;
    struct delay delay;
    bool pauses;
    LLVMValueRef counter; /* an alloca, if it counts in memory */
};

static bool is_inside(const struct candidate *candidate, LLVMBasicBlockRef block) {
    return shim_loop_of(candidate->survey->flow, block) == candidate->loop;
}

/* The test before the first trip reads what has just been stored. */
static bool reads_new_value(LLVMValueRef load) {
    LLVMValueRef before = load;
    while ((before = LLVMGetPreviousInstruction(before)))
        if (LLVMIsAStoreInst(before) && LLVMGetOperand(before, 1) == LLVMGetOperand(load, 0)) return true;
    return false;
}

static bool is_used_inside(const struct candidate *candidate, LLVMValueRef value, bool is_variable) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool needs_no_count =
            is_variable && (LLVMIsAStoreInst(user) || only_marks_lifetime(user) || reads_new_value(user));
        if (!needs_no_count && !is_inside(candidate, LLVMGetInstructionParent(user))) return false;
    }
    return true;
}

/* A volatile one counts as shared, and has hooks, even if its address goes nowhere. */
static bool is_own_variable(struct candidate *candidate, LLVMValueRef access, LLVMValueRef pointer) {
    if (is_atomic_instruction(access) || !LLVMIsAAllocaInst(pointer)) return false;
    if (!escapes(candidate->survey, pointer)) return true;
    if (!is_only_loaded_and_stored(pointer)) return false;
    return candidate->delay.has_steps = true;
}

static bool loads(LLVMValueRef value, LLVMValueRef variable) {
    return LLVMIsALoadInst(value) && LLVMGetOperand(value, 0) == variable;
}

/* Whether the store adds one to its variable, or takes one off. */
static bool counts(LLVMValueRef store) {
    LLVMValueRef sum = LLVMGetOperand(store, 0);
    if (!LLVMIsABinaryOperator(sum) || LLVMGetInstructionOpcode(sum) != LLVMAdd) return false;
    LLVMValueRef step = LLVMGetOperand(sum, 1);
    return loads(LLVMGetOperand(sum, 0), LLVMGetOperand(store, 1)) && LLVMIsAConstantInt(step) &&
           LLVMGetIntTypeWidth(LLVMTypeOf(step)) <= 64 &&
           (LLVMConstIntGetSExtValue(step) == 1 || LLVMConstIntGetSExtValue(step) == -1);
}

static bool note_branch(struct candidate *candidate, LLVMValueRef branch) {
    if (is_jump(branch)) return is_inside(candidate, LLVMGetSuccessor(branch, 0));
    bool first_stays = is_inside(candidate, LLVMGetSuccessor(branch, 0));
    if (candidate->delay.exit || first_stays == is_inside(candidate, LLVMGetSuccessor(branch, 1))) return false;
    candidate->delay.exit = branch;
    candidate->delay.leaves_if = !first_stays;
    return true;
}

static bool only_passes_time(struct candidate *candidate, LLVMValueRef instruction) {
    struct survey *survey = candidate->survey;
    if (!is_used_inside(candidate, instruction, false)) return false;
    if (is_branch(instruction)) return note_branch(candidate, instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad: return is_own_variable(candidate, instruction, LLVMGetOperand(instruction, 0));
    case LLVMStore:
        if (candidate->counter) return false;
        candidate->counter = LLVMGetOperand(instruction, 1);
        return is_own_variable(candidate, instruction, candidate->counter) && counts(instruction) &&
               is_used_inside(candidate, candidate->counter, true);
    case LLVMFence: return shim_fence_ordering(instruction) == LLVMAtomicOrderingNotAtomic;
    case LLVMCall: {
        enum role role = role_of_call(survey->callees, instruction);
        size_t length = 0;
        const char *text =
            LLVMIsAInlineAsm(callee_of(instruction)) ? shim_asm_text(callee_of(instruction), &length) : NULL;
        candidate->pauses |= role == ROLE_SPIN;
        candidate->delay.has_steps |= candidate->pauses;
        return role == ROLE_SPIN || LLVMIsADbgInfoIntrinsic(instruction) ||
               (text && (!length || (length == 3 && !memcmp(text, "nop", 3))));
    }
    case LLVMPHI: return true;
    default: return shim_may_be_speculated(instruction);
    }
}

/* A counter in memory goes through every value, so it gets to any that is compared with it strictly. */
static bool comes_to_an_end(const struct candidate *candidate) {
    LLVMValueRef exit = candidate->delay.exit, test = LLVMGetCondition(exit);
    if (!candidate->counter)
        return shim_runs_every_trip(candidate->survey->flow, candidate->loop, LLVMGetInstructionParent(exit));
    if (!LLVMIsAICmpInst(test) || candidate->delay.leaves_if != (LLVMGetICmpPredicate(test) == LLVMIntEQ)) return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    LLVMValueRef bound = LLVMGetOperand(test, 1);
    bool is_fixed = !LLVMIsAInstruction(bound) || !is_inside(candidate, LLVMGetInstructionParent(bound)) ||
                    (LLVMIsALoadInst(bound) && !loads(bound, candidate->counter));
    return is_fixed && loads(LLVMGetOperand(test, 0), candidate->counter) && predicate != LLVMIntULE &&
           predicate != LLVMIntUGE && predicate != LLVMIntSLE && predicate != LLVMIntSGE;
}

/* With one branch that decides anything, its blocks form a ring. */
static bool is_delay(struct candidate *candidate) {
    LLVMBasicBlockRef header = shim_loop_header(candidate->loop), block = header, latch;
    do {
        latch = block;
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!only_passes_time(candidate, instruction)) return false;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        block = LLVMGetSuccessor(branch, branch == candidate->delay.exit && candidate->delay.leaves_if);
    } while (block != header);
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(header)); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef from = LLVMGetUser(use);
        if (!is_branch(from) || (LLVMGetInstructionParent(from) != latch && candidate->delay.entry)) return false;
        if (LLVMGetInstructionParent(from) != latch) candidate->delay.entry = from;
    }
    /* One pause must be left, since the loop around it may have no other hook. */
    return candidate->delay.entry && candidate->delay.exit && comes_to_an_end(candidate) &&
           (!candidate->pauses || LLVMGetInstructionParent(candidate->delay.exit) == latch);
}

void find_delays(struct survey *survey) {
    FOR_EACH_BLOCK (block, survey->ir) {
        struct candidate candidate = {survey, .loop = shim_loop_of(survey->flow, block)};
        if (candidate.loop && shim_loop_header(candidate.loop) == block && is_delay(&candidate))
            PUSH(survey->delays, candidate.delay);
    }
}
