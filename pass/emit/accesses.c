/* accesses.c: the hooks of plain accesses.
 *
 * Invariant: a hook comes before its access, and covers exactly the bytes that the survey found.
 */
#include "emit/emit.h"

#include <stdlib.h>

static bool has_sized_hook(const struct function *function, const struct access *access) {
    return function->survey.checks_races && !access->is_side && !access->may_be_atomic && !access->vptr &&
           !access->length && access->size <= 8 && __builtin_popcountll(access->size) == 1;
}

/* As `x++` does. Nothing between the two has a hook. */
static bool is_update(const struct function *function, const struct access *read, const struct access *write) {
    if (!function->optimized || read->write || !write->write || read->pointer != write->pointer ||
        read->offset != write->offset || read->size != write->size || !has_sized_hook(function, read) ||
        !has_sized_hook(function, write) || !read->position)
        return false;
    LLVMValueRef next = read->position;
    do next = LLVMGetNextInstruction(next);
    while (next && next != write->position &&
           (LLVMIsABinaryOperator(next) || LLVMIsACastInst(next) || LLVMIsACmpInst(next) || LLVMIsASelectInst(next) ||
            LLVMIsADbgInfoIntrinsic(next)));
    return next && next == write->position;
}

/* Returns the call, if it is of a sized hook. `sized` is the first of the four to choose from. */
static LLVMValueRef hook_access(struct function *function, const struct access *access, enum hook sized) {
    struct module *module = function->module;
    if (!access->position) return NULL;
    place_before(module, access->position);
    LLVMValueRef site = (access->is_side ? side_site : plain_site)(function, access->instruction);
    struct rf_site *record = &module->sites.items[module->sites.count - 1];
    record->is_volatile = access->may_be_atomic;
    record->is_unsanitized = access->is_unsanitized;
    LLVMValueRef address = offset_by(module, access->pointer, size_constant(module, access->offset));
    if (access->may_be_atomic) {
        CALL_HOOK(module, HOOK_VOLATILE, address, size_constant(module, access->size),
                  word_constant(module, access->write), site);
        place_after(module, access->instruction);
        call_hook(module, HOOK_ATOMIC_END, NULL);
    } else if (access->vptr) {
        CALL_HOOK(module, HOOK_WRITE_VPTR, address, LLVMGetOperand(access->instruction, 0), site);
    } else if (has_sized_hook(function, access)) {
        return CALL_HOOK(module, sized + __builtin_ctzll(access->size), address, site);
    } else {
        LLVMValueRef length = access->length ? access->length : size_constant(module, access->size);
        CALL_HOOK(module, access->write ? HOOK_WRITE_RANGE : HOOK_READ_RANGE, address, length, site);
    }
    return NULL;
}

void hook_accesses(struct function *function) {
    const struct access *access = function->survey.accesses.items, *end = access + function->survey.accesses.count;
    for (; access < end; access++) {
        if (access + 1 < end && is_update(function, access, access + 1)) {
            struct update update = {.read = hook_access(function, access++, HOOK_UPDATE1)};
            update.write = hook_access(function, access, HOOK_WRITE1);
            PUSH(function->updates, update);
        } else {
            hook_access(function, access, access->write ? HOOK_WRITE1 : HOOK_READ1);
        }
    }
}

void skip_settled_writes(struct function *function) {
    for (size_t i = 0; i < function->updates.count; i++) {
        const struct update *update = &function->updates.items[i];
        place_before(function->module, update->write);
        shim_skip_if(update->write, LLVMBuildIsNotNull(function->module->builder, update->read, ""));
    }
    free(function->updates.items);
}

/* The call itself copies a large structure, with no load. These are side accesses. */
void hook_arguments_in_memory(struct function *function, LLVMValueRef call) {
    struct module *module = function->module;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMTypeRef type = type_passed_by_value(call, i);
        LLVMValueRef pointer = type ? argument_of(call, (int)i) : NULL;
        if (!pointer || !is_shared(&function->survey, pointer, false)) continue;
        place_before(module, call);
        LLVMValueRef site = side_site(function, call);
        module->sites.items[module->sites.count - 1].is_unsanitized = is_unsanitized(call);
        CALL_HOOK(module, HOOK_READ_RANGE, pointer, size_constant(module, LLVMABISizeOfType(module->layout, type)),
                  site);
    }
}

/* One range a lane, of no bytes where the lane is off. Expanding and compressing forms pack their lanes into one. */
void hook_masked_access(struct function *function, LLVMValueRef call) {
    struct module *module = function->module;
    LLVMBuilderRef builder = module->builder;
    bool write = is_kind(call, LLVMVoidTypeKind);
    bool packed = starts_with_any(name_of(callee_of(call)), "llvm.masked.expandload llvm.masked.compressstore");
    LLVMTypeRef vector = LLVMTypeOf(write ? LLVMGetOperand(call, 0) : call);
    LLVMValueRef pointer = LLVMGetOperand(call, write);
    LLVMValueRef mask = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - (write ? 1 : 2));
    uint64_t bits = LLVMSizeOfTypeInBits(module->layout, LLVMGetElementType(vector));
    if (LLVMGetTypeKind(vector) != LLVMVectorTypeKind || bits % 8) return;
    bool scattered = is_kind(pointer, LLVMVectorTypeKind);
    if (LLVMGetPointerAddressSpace(scattered ? LLVMGetElementType(LLVMTypeOf(pointer)) : LLVMTypeOf(pointer))) return;

    place_before(module, call);
    enum hook hook = write ? HOOK_WRITE_RANGE : HOOK_READ_RANGE;
    LLVMValueRef site = plain_site(function, call), none = size_constant(module, 0), total = none;
    for (unsigned lane = 0; lane < LLVMGetVectorSize(vector); lane++) {
        LLVMValueRef on = LLVMBuildExtractElement(builder, mask, word_constant(module, lane), "");
        LLVMValueRef length = LLVMBuildSelect(builder, on, size_constant(module, bits / 8), none, "");
        if (packed)
            total = LLVMBuildAdd(builder, total, length, "");
        else if (scattered)
            CALL_HOOK(module, hook, LLVMBuildExtractElement(builder, pointer, word_constant(module, lane), ""), length,
                      site);
        else
            CALL_HOOK(module, hook, offset_by(module, pointer, size_constant(module, lane * bits / 8)), length, site);
    }
    if (packed) CALL_HOOK(module, hook, pointer, total, site);
}
