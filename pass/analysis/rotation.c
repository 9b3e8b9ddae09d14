/* rotation.c: recognizes `if (test) do body; while (test);`, which the optimizer makes of `while (test) body;`.
 *
 * Invariant: the two tests do the same and lead to the same places with the same values, none of which the loop has
 * computed. So a thread is in the same state before either, and the first counts as a turn like the others.
 */
#include "analysis/analysis.h"

enum { LONGEST_TEST = 6, DEEPEST = 8, LONGEST_WAY = 3 };

/* One copy of the test. */
struct test {
    LLVMBasicBlockRef block;
    LLVMValueRef effects[LONGEST_TEST]; /* the last first */
};

struct pair {
    struct test guard, latch;
    size_t length;
};

static bool is_pure(LLVMValueRef instruction) {
    if (LLVMIsADbgInfoIntrinsic(instruction)) return true;
    return !LLVMIsALoadInst(instruction) && !is_call(instruction) && shim_may_be_speculated(instruction);
}

/* The last instruction before this one that is neither pure nor a phi, or null. */
static LLVMValueRef effect_before(LLVMValueRef instruction) {
    do instruction = LLVMGetPreviousInstruction(instruction);
    while (instruction && !LLVMIsAPHINode(instruction) && is_pure(instruction));
    return instruction && !LLVMIsAPHINode(instruction) ? instruction : NULL;
}

static bool only_passes_on(LLVMBasicBlockRef block) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    return is_jump(branch) && !effect_before(branch);
}

/* The one block that leads here, `other` aside; or null. */
static LLVMBasicBlockRef entered_from(LLVMBasicBlockRef block, LLVMBasicBlockRef other) {
    LLVMBasicBlockRef found = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use; use = LLVMGetNextUse(use)) {
        if (!LLVMIsAInstruction(LLVMGetUser(use))) return NULL;
        LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
        if (from == other) continue;
        if (found) return NULL;
        found = from;
    }
    return found;
}

static LLVMValueRef without_trivial_phis(LLVMValueRef value) {
    for (int i = 0; i < DEEPEST && LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 1; i++)
        value = LLVMGetIncomingValue(value, 0);
    return value;
}

static bool is_same(const struct pair *pair, LLVMValueRef first, LLVMValueRef again, int depth);

static bool does_same(const struct pair *pair, LLVMValueRef first, LLVMValueRef again, int depth) {
    if (!shim_is_same_operation(first, again)) return false;
    for (int i = 0; i < LLVMGetNumOperands(first); i++)
        if (!is_same(pair, LLVMGetOperand(first, i), LLVMGetOperand(again, i), depth + 1)) return false;
    return true;
}

static bool is_same(const struct pair *pair, LLVMValueRef first, LLVMValueRef again, int depth) {
    first = without_trivial_phis(first);
    again = without_trivial_phis(again);
    for (size_t i = 0; i < pair->length; i++)
        if (first == pair->guard.effects[i]) return again == pair->latch.effects[i];
    if (first == again &&
        (!LLVMIsAInstruction(first) || LLVMGetInstructionParent(first) != pair->guard.block || !is_pure(first)))
        return true;
    return depth < DEEPEST && LLVMIsAInstruction(first) && LLVMIsAInstruction(again) && !LLVMIsAPHINode(first) &&
           is_pure(first) && does_same(pair, first, again, depth);
}

static LLVMValueRef incoming(LLVMValueRef phi, LLVMBasicBlockRef from) {
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from) i++;
    return LLVMGetIncomingValue(phi, i);
}

/* Follows an edge through blocks that nothing else enters. `from` becomes the last of them. */
static LLVMBasicBlockRef follow(LLVMBasicBlockRef *from, unsigned successor) {
    LLVMBasicBlockRef to = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(*from), successor);
    for (int i = 0; i < LONGEST_WAY && entered_from(to, NULL) && only_passes_on(to); i++)
        to = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(*from = to), 0);
    return to;
}

static bool leads_to_same(const struct pair *pair, unsigned successor) {
    LLVMBasicBlockRef guard = pair->guard.block, latch = pair->latch.block, to = follow(&guard, successor);
    if (to != follow(&latch, successor)) return false;
    FOR_EACH_INSTRUCTION (phi, to)
        if (LLVMIsAPHINode(phi) && !is_same(pair, incoming(phi, guard), incoming(phi, latch), 0)) return false;
    return true;
}

/* A result of the first test that is used beyond those places would outlast the second. */
static bool stays_in_guard(const struct pair *pair, LLVMValueRef value, int depth) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user)) {
            for (unsigned i = 0; i < LLVMCountIncoming(user); i++) {
                LLVMBasicBlockRef from = LLVMGetIncomingBlock(user, i);
                if (LLVMGetIncomingValue(user, i) == value && from != pair->guard.block &&
                    !(entered_from(from, NULL) == pair->guard.block && only_passes_on(from)))
                    return false;
            }
        } else if (LLVMGetInstructionParent(user) != pair->guard.block || depth == DEEPEST ||
                   !stays_in_guard(pair, user, depth + 1)) {
            return false;
        }
    }
    return true;
}

static bool tests_agree(const struct pair *pair) {
    for (size_t i = 0; i < pair->length; i++)
        if (!does_same(pair, pair->guard.effects[i], pair->latch.effects[i], 0) ||
            !stays_in_guard(pair, pair->guard.effects[i], 0))
            return false;
    return is_same(pair, LLVMGetCondition(LLVMGetBasicBlockTerminator(pair->guard.block)),
                   LLVMGetCondition(LLVMGetBasicBlockTerminator(pair->latch.block)), 0) &&
           leads_to_same(pair, 0) && leads_to_same(pair, 1);
}

static bool ends_in_choice(LLVMBasicBlockRef block) {
    LLVMValueRef branch = block ? LLVMGetBasicBlockTerminator(block) : NULL;
    return is_conditional_branch(branch);
}

bool find_rotated_tests(LLVMBasicBlockRef header, LLVMBasicBlockRef latch, LLVMValueRef tests[2]) {
    struct pair pair = {{entered_from(header, latch), {0}}, {latch, {0}}, 0};
    if (pair.guard.block && only_passes_on(pair.guard.block)) pair.guard.block = entered_from(pair.guard.block, NULL);
    if (!ends_in_choice(pair.guard.block) || !ends_in_choice(latch)) return false;
    LLVMValueRef first = LLVMGetBasicBlockTerminator(pair.guard.block), again = LLVMGetBasicBlockTerminator(latch);
    while (pair.length < LONGEST_TEST && (first = effect_before(first)) && (again = effect_before(again))) {
        pair.guard.effects[pair.length] = first;
        pair.latch.effects[pair.length++] = again;
        if (!tests_agree(&pair)) continue;
        tests[0] = first;
        tests[1] = again;
        return true;
    }
    return false;
}
