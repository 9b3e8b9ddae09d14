/* assembly.c: the hooks of inline assembly.
 *
 * Invariant: assembly that is locked or clobbers memory has the site of a call, whether or not it is known, so that
 * calls keep the ids that saved schedules know them by.
 */
#include "analysis/assembly.h"
#include "emit/emit.h"

static LLVMValueRef address_of(struct module *module, struct source place) {
    return offset_by(module, convert(module, place.value, module->pointer), size_constant(module, place.offset));
}

/* The unit that holds a bit, whose number has a sign. */
static LLVMValueRef address_of_bit(struct module *module, struct source place, LLVMValueRef bit) {
    LLVMBuilderRef builder = module->builder;
    bit = convert(module, bit, LLVMIntTypeInContext(module->context, 8 * place.size));
    LLVMValueRef byte =
        LLVMBuildAShr(builder, LLVMBuildSExtOrBitCast(builder, bit, module->size, ""), size_constant(module, 3), "");
    return offset_by(module, address_of(module, place),
                     LLVMBuildAnd(builder, byte, size_constant(module, -(uint64_t)place.size), ""));
}

static LLVMValueRef value_of(struct module *module, struct source source) {
    LLVMTypeRef type = LLVMIntTypeInContext(module->context, 8 * source.size);
    if (!source.is_loaded) return convert(module, LLVMBuildFreeze(module->builder, source.value, ""), type);
    LLVMValueRef pointer = convert(module, address_of(module, source), LLVMPointerType(type, 0));
    LLVMValueRef load = own(module, LLVMBuildLoad2(module->builder, type, pointer, ""));
    LLVMSetAlignment(load, 1);
    return load;
}

static LLVMValueRef spill_expected(struct function *function, LLVMValueRef call, const struct source pieces[2]) {
    struct module *module = function->module;
    place_before(module, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function->survey.ir)));
    LLVMValueRef slot = LLVMBuildAlloca(module->builder, LLVMArrayType(module->size, 2), "");
    place_before(module, call);
    for (unsigned i = 0; i < 2 && pieces[i].value; i++)
        store_own(module, value_of(module, pieces[i]),
                  offset_by(module, slot, size_constant(module, (uint64_t)i * pieces[i].size)));
    return slot;
}

static void hook_plain_part(struct function *function, LLVMValueRef call, const struct assembly_part *part) {
    struct module *module = function->module;
    if (!function->survey.checks_races || LLVMIsAAllocaInst(shim_underlying_object(part->place.value))) return;
    LLVMValueRef site = site_of_kind(function, call, RF_SITE_LIBRARY_ACCESS);
    CALL_HOOK(module, part->operation == RF_X86_LOAD ? HOOK_READ_RANGE : HOOK_WRITE_RANGE,
              address_of(module, part->place), size_constant(module, part->place.size), site);
}

static void hook_part(struct function *function, LLVMValueRef call, const struct assembly *assembly,
                      const struct assembly_part *part, bool is_call) {
    struct module *module = function->module;
    LLVMValueRef address = LLVMConstNull(module->pointer), expected = address;
    if (part->operation == RF_X86_LOCKED_CAS) expected = spill_expected(function, call, assembly->expected);
    if (part->place.value)
        address = assembly->bit ? address_of_bit(module, part->place, assembly->bit) : address_of(module, part->place);
    LLVMValueRef site = assembly_site(function, call, is_call);
    CALL_HOOK(module, HOOK_X86_BEGIN, address, size_constant(module, part->place.size), expected,
              word_constant(module, part->operation | (is_call ? RF_X86_WAS_CALL : 0)), site);
    if (!part->place.value) return;
    place_after(module, call);
    call_hook(module, HOOK_X86_END, NULL);
}

void hook_assembly(struct function *function, LLVMValueRef call, enum role role) {
    struct assembly assembly;
    bool is_call = role == ROLE_ASSEMBLY;
    if (!decode_assembly(call, &assembly) && is_call) {
        hook_instructions(function, call, role);
        hook_call(function, call, role);
        return;
    }
    place_before(function->module, call);
    for (const struct assembly_part *part = assembly.parts; part < assembly.parts + assembly.count; part++) {
        if (part->is_plain) {
            hook_plain_part(function, call, part);
        } else {
            hook_part(function, call, &assembly, part, is_call);
            is_call = false;
        }
    }
    if (is_call) hook_part(function, call, &assembly, &(struct assembly_part){.operation = RF_X86_NOTHING}, true);
}

static bool is_barrier(LLVMValueRef call) {
    size_t length = 1;
    if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(callee_of(call))) shim_asm_text(callee_of(call), &length);
    return !length && shim_asm_clobbers_memory(callee_of(call));
}

/* Such as x86's own gathers and masked moves. */
static bool touches_memory_unseen(struct function *function, LLVMValueRef call) {
    if (!calls_intrinsic(call, "llvm.x86.") ||
        starts_with_any(name_of(callee_of(call)) + strlen("llvm.x86."),
                        "sse.ldmxcsr sse.stmxcsr sse2.clflush clflushopt clwb cldemote"))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (is_kind(argument, LLVMPointerTypeKind) && is_shared(&function->survey, argument, true)) return true;
    }
    return false;
}

/* The analyses pass these over, so that they change no other hook. */
void hook_siteless(struct function *function) {
    struct module *module = function->module;
    FOR_EACH_BLOCK (block, function->survey.ir) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (!is_barrier(call) && !touches_memory_unseen(function, call)) continue;
            LLVMValueRef null = LLVMConstNull(module->pointer);
            place_before(module, call);
            CALL_HOOK(module, HOOK_X86_BEGIN, null, size_constant(module, 0), null,
                      word_constant(module, is_barrier(call) ? RF_X86_BARRIER : RF_X86_UNKNOWN),
                      word_constant(module, 0));
        }
    }
}
