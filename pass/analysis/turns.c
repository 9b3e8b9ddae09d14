/* turns.c: finds the loops that may wait, and what a turn of each leaves to the next in the function's own variables.
 *
 * Invariant: a loop is listed only if `carried` holds all of that: the phis of its header, and each local without hooks
 * that it writes and that may be read afterwards. The runtime sees the rest of memory.
 */
#include "analysis/analysis.h"

#include <stdlib.h>

enum { MOST_BLOCKS_VISITED = 400, WIDEST = 16 };

struct candidate {
    struct survey *survey;
    struct loop *loop;
    struct turn turn;
    struct map examined; /* locals */
};

static bool is_inside(const struct candidate *candidate, LLVMBasicBlockRef block) {
    struct loop *loop = shim_loop_of(candidate->survey->flow, block);
    while (loop && loop != candidate->loop) loop = shim_outer_loop(loop);
    return loop;
}

static bool marks_lifetime(LLVMValueRef instruction) { return calls_intrinsic(instruction, "llvm.lifetime."); }

static bool uses(LLVMValueRef instruction, int operand, LLVMValueRef local) {
    LLVMValueRef pointer = LLVMGetOperand(instruction, operand);
    return is_kind(pointer, LLVMPointerTypeKind) && shim_underlying_object(pointer) == local;
}

static uint64_t size_of(const struct survey *survey, LLVMValueRef local) {
    LLVMValueRef count = LLVMGetOperand(local, 0);
    if (!LLVMIsAConstantInt(count) || LLVMConstIntGetZExtValue(count) != 1) return UINT64_MAX;
    return LLVMStoreSizeOfType(survey->layout, LLVMGetAllocatedType(local));
}

enum fate { UNTOUCHED, REPLACED, NEEDED };

/* A phi or a selection hides where a pointer leads, so passing one to it counts as a read. */
static enum fate fate_in(const struct survey *survey, LLVMBasicBlockRef block, LLVMValueRef local) {
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (LLVMIsAGetElementPtrInst(instruction) || LLVMIsABitCastInst(instruction)) continue;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            if (!uses(instruction, i, local)) continue;
            if (marks_lifetime(instruction)) return REPLACED;
            if (!LLVMIsAStoreInst(instruction) || !i) return NEEDED;
            LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
            if (LLVMGetTypeKind(type) != LLVMScalableVectorTypeKind &&
                LLVMStoreSizeOfType(survey->layout, type) >= size_of(survey, local))
                return REPLACED;
        }
    }
    return UNTOUCHED;
}

static bool is_only_addressed_directly(LLVMValueRef pointer) {
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool derives = LLVMIsAGetElementPtrInst(user) || LLVMIsABitCastInst(user);
        if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user) || (derives && !is_only_addressed_directly(user)))
            return false;
    }
    return true;
}

static bool is_live(const struct candidate *candidate, LLVMValueRef local) {
    LLVMBasicBlockRef blocks[MOST_BLOCKS_VISITED] = {candidate->turn.header};
    size_t count = 1;
    if (!is_only_addressed_directly(local)) return true;
    for (size_t at = 0; at < count; at++) {
        enum fate fate = fate_in(candidate->survey, blocks[at], local);
        if (fate == NEEDED) return true;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(blocks[at]);
        for (unsigned i = 0; fate == UNTOUCHED && i < LLVMGetNumSuccessors(branch); i++) {
            size_t known = 0;
            while (known < count && blocks[known] != LLVMGetSuccessor(branch, i)) known++;
            if (known == MOST_BLOCKS_VISITED) return true;
            if (known == count) blocks[count++] = LLVMGetSuccessor(branch, i);
        }
    }
    return false;
}

static bool carry(struct candidate *candidate, LLVMValueRef value) {
    if (candidate->turn.count == MOST_CARRIED) return false;
    candidate->turn.carried[candidate->turn.count++] = value;
    return true;
}

static bool adds_constant_to(LLVMValueRef sum, LLVMValueRef variable) {
    if (!LLVMIsAInstruction(sum) || LLVMGetNumOperands(sum) != 2 || !LLVMIsAConstantInt(LLVMGetOperand(sum, 1)) ||
        (LLVMGetInstructionOpcode(sum) != LLVMAdd && !LLVMIsAGetElementPtrInst(sum)))
        return false;
    LLVMValueRef term = LLVMGetOperand(sum, 0);
    return term == variable || (LLVMIsALoadInst(term) && LLVMGetOperand(term, 0) == variable);
}

/* A loop that counts every turn never repeats itself, and needs no hook. */
static bool carry_phi(struct candidate *candidate, LLVMValueRef phi) {
    bool counts = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        counts &=
            !is_inside(candidate, LLVMGetIncomingBlock(phi, i)) || adds_constant_to(LLVMGetIncomingValue(phi, i), phi);
    return !counts && (is_kind(phi, LLVMIntegerTypeKind) || is_kind(phi, LLVMPointerTypeKind)) && carry(candidate, phi);
}

static bool carry_local(struct candidate *candidate, LLVMValueRef pointer) {
    LLVMValueRef local = is_kind(pointer, LLVMPointerTypeKind) ? shim_underlying_object(pointer) : NULL;
    if (!local || !LLVMIsAAllocaInst(local) || escapes(candidate->survey, local)) return true;
    if ((*map_at(&candidate->examined, (uintptr_t)local))++ || !is_live(candidate, local)) return true;
    uint64_t size = size_of(candidate->survey, local);
    bool is_there = LLVMGetInstructionParent(local) == LLVMGetEntryBasicBlock(candidate->survey->ir);
    return size && size <= WIDEST && is_there && carry(candidate, local);
}

static bool is_latch(const struct candidate *candidate, LLVMBasicBlockRef block) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    return LLVMGetNumSuccessors(branch) == 1 && LLVMGetSuccessor(branch, 0) == candidate->turn.header;
}

static bool carry_writes(struct candidate *candidate, LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction)) {
        LLVMValueRef pointer = LLVMGetOperand(instruction, 1);
        bool counts = adds_constant_to(LLVMGetOperand(instruction, 0), pointer) && LLVMIsAAllocaInst(pointer) &&
                      is_latch(candidate, LLVMGetInstructionParent(instruction));
        return !counts && carry_local(candidate, pointer);
    }
    if (LLVMIsALoadInst(instruction) || LLVMIsAGetElementPtrInst(instruction) || marks_lifetime(instruction))
        return true;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!carry_local(candidate, LLVMGetOperand(instruction, i))) return false;
    return true;
}

static bool is_known(struct candidate *candidate) {
    LLVMBasicBlockRef header = candidate->turn.header;
    if (LLVMIsALandingPadInst(LLVMGetFirstInstruction(header))) return false;
    FOR_EACH_INSTRUCTION (phi, header)
        if (LLVMIsAPHINode(phi) && !carry_phi(candidate, phi)) return false;
    FOR_EACH_BLOCK (block, candidate->survey->ir) {
        if (!is_inside(candidate, block)) continue;
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!carry_writes(candidate, instruction)) return false;
    }
    return true;
}

static void list_edges(struct candidate *candidate) {
    struct survey *survey = candidate->survey;
    candidate->turn.first_edge = survey->edges_to_turns.count;
    FOR_EACH_BLOCK (block, survey->ir) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (LLVMGetSuccessor(branch, i) == candidate->turn.header)
                PUSH(survey->edges_to_turns, ((struct edge_to_turn){block, is_inside(candidate, block)}));
    }
    candidate->turn.edge_count = survey->edges_to_turns.count - candidate->turn.first_edge;
}

/* Liveness is known at the head alone, so such a loop may write no local at all. */
static void note_rotation(struct candidate *candidate) {
    struct turn *turn = &candidate->turn;
    const struct edge_to_turn *edges = &candidate->survey->edges_to_turns.items[turn->first_edge];
    if (turn->edge_count == 2 && !candidate->examined.count)
        find_rotated_tests(turn->header, edges[edges[1].goes_back].from, turn->tests);
}

/* Writes of a function whose accesses have no hooks would go unseen. */
void find_turns(struct survey *survey) {
    FOR_EACH_BLOCK (block, survey->ir) {
        struct loop *loop = shim_loop_of(survey->flow, block);
        if (!survey->checks_races || !loop || shim_loop_header(loop) != block ||
            !loop_has(survey, loop, MAY_SYNCHRONIZE))
            continue;
        struct candidate candidate = {survey, loop, .turn = {.header = block}};
        if (is_known(&candidate)) {
            list_edges(&candidate);
            note_rotation(&candidate);
            PUSH(survey->turns, candidate.turn);
        }
        map_clear(&candidate.examined);
    }
}
