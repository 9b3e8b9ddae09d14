/* accesses.c: lists a function's plain accesses, whether by an instruction, an intrinsic or memcpy and its kin.
 *
 * Invariant: the list covers exactly the shared bytes that the code touches.
 */
#include "analysis/analysis.h"

/* Without optimization there are no type tags, but the value stored tells. */
static bool stores_vptr(LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0);
    if (!is_kind(value, LLVMPointerTypeKind)) return false;
    return shim_is_vtable_access(store) ||
           (LLVMIsAConstantExpr(value) && starts_with_any(name_of(shim_underlying_object(value)), "_ZTV _ZTC"));
}

static void add_access(struct survey *survey, struct access access, LLVMValueRef pointer, bool write) {
    if (!is_kind(pointer, LLVMPointerTypeKind)) return;
    if ((!access.size && !access.length) || !is_shared(survey, pointer, write)) return;
    access.pointer = pointer;
    access.write = write;
    access.is_unsanitized = survey->checks_races && is_unsanitized(access.instruction);
    access.phase = survey->phase;
    survey->phase += access.may_be_atomic || access.is_unsanitized;
    PUSH(survey->accesses, access);
    if (access.is_volatile) flag_loops(survey, LLVMGetInstructionParent(access.instruction), HAS_VOLATILE);
}

/* std::string's members are compiled into the C++ library, so a call of one stands for an access to the object. */
void survey_std_string(struct survey *survey, LLVMValueRef call, uint32_t stretch) {
    LLVMValueRef callee = callee_of(call);
    if (!LLVMIsAFunction(callee) || is_defined_here(callee)) return;
    enum string_use use = use_of_std_string(name_of(callee));
    struct access access = {.instruction = call,
                            .position = call,
                            .stretch = stretch,
                            .size = bytes_of_std_string(use, strstr(name_of(callee), "St3__1"))};
    if (use != STRING_UNUSED) add_access(survey, access, argument_of(call, 0), use == STRING_WRITTEN);
}

void survey_accesses(struct survey *survey, struct operation operation, uint32_t stretch) {
    LLVMValueRef instruction = operation.instruction;
    struct access access = {.instruction = instruction, .position = instruction, .stretch = stretch};
    if (operation.role == ROLE_ACCESS) {
        bool write = LLVMIsAStoreInst(instruction);
        LLVMTypeRef type = LLVMTypeOf(write ? LLVMGetOperand(instruction, 0) : instruction);
        if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind) return;
        access.size = LLVMStoreSizeOfType(survey->layout, type);
        access.is_volatile = LLVMGetVolatile(instruction);
        LLVMValueRef pointer = LLVMGetOperand(instruction, write);
        access.may_be_atomic = access.is_volatile && access.size <= 8 && __builtin_popcountll(access.size) == 1 &&
                               !(LLVMIsAAllocaInst(pointer) && is_only_loaded_and_stored(pointer));
        access.vptr = write && survey->checks_races && stores_vptr(instruction);
        add_access(survey, access, pointer, write);
        return;
    }
    access.is_volatile = LLVMIsAMemIntrinsic(instruction) && !LLVMIsNull(LLVMGetOperand(instruction, 3));
    FOR_EACH_BUFFER (row, survey->callees, callee_of(instruction)) {
        if (row->extent != COPIED) continue;
        LLVMValueRef length = argument_of(instruction, row->count);
        if (length && LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) <= INT32_MAX)
            access.size = LLVMConstIntGetZExtValue(length);
        else
            access.length = length;
        add_access(survey, access, argument_of(instruction, row->argument), row->write);
    }
}

/* An access that repeats the last one to its address, with no synchronization between, can show no new race. One that
 * differs in direction keeps its hook, so that a thread can be stopped between the halves of an increment. */
void drop_repeated_accesses(struct survey *survey) {
    enum { REACH = 32 };
    struct access *accesses = survey->accesses.items;
    for (size_t i = 0; i < survey->accesses.count; i++) {
        struct access *access = &accesses[i];
        if (access->is_volatile || access->vptr || access->length) continue;
        for (size_t back = 1; back <= i && back <= REACH && accesses[i - back].stretch == access->stretch; back++) {
            const struct access *last = &accesses[i - back];
            if (last->pointer != access->pointer) continue;
            bool repeats = last->write == access->write && last->size >= access->size && !last->vptr;
            access->is_side = repeats && last->phase != access->phase && !access->is_unsanitized;
            if (repeats && !access->is_side) access->position = NULL;
            break;
        }
    }
}
