/* module.c: instruments a module, then describes it to the runtime with a struct rf_module.
 *
 * Invariant: a module is instrumented once, however often it passes through the pipeline.
 */
#include "drivers.h"
#include "emit/emit.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

#define TEXT(macro) QUOTE(macro)
#define QUOTE(text) #text

typedef ARRAY(LLVMValueRef) value_array;

static bool has_flag(LLVMModuleRef ir, const char *flag) { return LLVMGetModuleFlag(ir, flag, strlen(flag)); }

static bool may_be_in_shared_object(LLVMModuleRef ir) {
    LLVMValueRef main_function = LLVMGetNamedFunction(ir, "main");
    if (main_function && is_defined_here(main_function)) return false;
    return has_flag(ir, "PIC Level") && !has_flag(ir, "PIE Level");
}

static bool is_resolver(LLVMModuleRef ir, LLVMValueRef function) {
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(ir); ifunc; ifunc = LLVMGetNextGlobalIFunc(ifunc))
        if (shim_strip_casts(LLVMGetGlobalIFuncResolver(ifunc)) == function) return true;
    return false;
}

/* Resolvers and the callbacks of sanitizers run before the runtime is up. */
static bool may_instrument(LLVMModuleRef ir, LLVMValueRef function) {
    return !LLVMIsDeclaration(function) && !has_attribute(function, "naked") && !is_resolver(ir, function) &&
           !starts_with_any(name_of(function), "__asan_ __lsan_ __ubsan_ __sanitizer_ __llvm_ asan. sancov.");
}

static value_array describe_globals(struct module *module) {
    value_array rows = {0};
    FOR_EACH_GLOBAL (global, module->ir) {
        if (!may_list(global) || LLVMIsGlobalConstant(global) || LLVMIsThreadLocal(global) ||
            LLVMGetLinkage(global) == LLVMPrivateLinkage || starts_with(name_of(global), "llvm.") ||
            is_instrumentation_data(global))
            continue;
        uint64_t size = LLVMABISizeOfType(module->layout, LLVMGlobalGetValueType(global));
        LLVMValueRef fields[] = {LLVMConstPointerCast(global, module->pointer),
                                 word_constant(module, size < UINT32_MAX ? size : UINT32_MAX),
                                 word_constant(module, intern_name(module, global)),
                                 word_constant(module, layout_of(module, shim_type_of(global)))};
        PUSH(rows, LLVMConstStructInContext(module->context, fields, COUNT(fields), false));
    }
    return rows;
}

static LLVMValueRef add_private(struct module *module, const char *name, LLVMValueRef content, bool constant) {
    LLVMValueRef global = LLVMAddGlobal(module->ir, LLVMTypeOf(content), name);
    LLVMSetInitializer(global, content);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(global, constant);
    LLVMSetAlignment(global, 8);
    return global;
}

static LLVMValueRef add_table(struct module *module, const char *name, value_array rows) {
    if (!rows.count) return LLVMConstNull(module->pointer);
    LLVMValueRef content = LLVMConstArray(LLVMTypeOf(rows.items[0]), rows.items, rows.count);
    return LLVMConstPointerCast(add_private(module, name, content, true), module->pointer);
}

/* Bytes cost the compiler far less than an array of structures. */
static LLVMValueRef add_bytes(struct module *module, const char *name, const void *bytes, size_t size) {
    if (!size) return LLVMConstNull(module->pointer);
    LLVMValueRef content = LLVMConstStringInContext(module->context, bytes, size, true);
    return LLVMConstPointerCast(add_private(module, name, content, true), module->pointer);
}

static LLVMValueRef add_zeros(struct module *module, const char *name, LLVMTypeRef type, LLVMValueRef placeholder) {
    LLVMValueRef zeros = LLVMConstPointerCast(add_private(module, name, LLVMConstNull(type), false), module->pointer);
    LLVMReplaceAllUsesWith(placeholder, zeros);
    LLVMDeleteGlobal(placeholder);
    return zeros;
}

static void add_placeholders(struct module *module) {
    LLVMTypeRef word = module->word, pointer = module->pointer;
    LLVMTypeRef fields[] = {word,    word,    module->size, word,    word, word, word,   pointer,
                            pointer, pointer, pointer,      pointer, word, word, pointer};
    LLVMTypeRef type = LLVMStructTypeInContext(module->context, fields, COUNT(fields), false);
    module->descriptor = add_private(module, "rf.module", LLVMConstNull(type), false);
    module->edges = LLVMAddGlobal(module->ir, module->byte, "");
    module->nearness = LLVMAddGlobal(module->ir, module->byte, "");
}

static void fill_descriptor(struct module *module, uint64_t id, value_array functions, value_array globals) {
    LLVMValueRef fields[] = {
        word_constant(module, RF_ABI_VERSION),
        word_constant(module, RF_UNREGISTERED),
        size_constant(module, id),
        word_constant(module, module->sites.count),
        word_constant(module, module->edge_count),
        word_constant(module, functions.count),
        word_constant(module, globals.count),
        add_bytes(module, "rf.sites", module->sites.items, module->sites.count * sizeof(struct rf_site)),
        add_bytes(module, "rf.strings", module->strings.items, module->strings.count),
        add_zeros(module, "rf.edges", LLVMArrayType(module->byte, (module->edge_count / 8 + 1) * 8), module->edges),
        add_table(module, "rf.functions", functions),
        add_table(module, "rf.globals", globals),
        word_constant(module, module->strings.count),
        word_constant(module, module->comparison_count),
        add_zeros(module, "rf.nearness", LLVMArrayType(module->size, module->comparison_count + 1), module->nearness),
    };
    LLVMSetInitializer(module->descriptor, LLVMConstStructInContext(module->context, fields, COUNT(fields), false));
}

static LLVMValueRef add_announcer(struct module *module, const char *name, enum hook hook) {
    LLVMValueRef function =
        add_helper(module, name, LLVMFunctionType(LLVMVoidTypeInContext(module->context), NULL, 0, 0));
    LLVMPositionBuilderAtEnd(module->builder, LLVMAppendBasicBlockInContext(module->context, function, ""));
    LLVMSetCurrentDebugLocation2(module->builder, NULL);
    if (hook == HOOK_REGISTER && module->weak) call_binder(module);
    CALL_HOOK(module, hook, module->descriptor);
    if (hook == HOOK_REGISTER) hook_thread_locals(module);
    LLVMBuildRetVoid(module->builder);
    return function;
}

static void mark_void_main(struct module *module) {
    LLVMValueRef main = LLVMGetNamedFunction(module->ir, "main");
    if (!main || !is_defined_here(main) ||
        LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(main))) != LLVMVoidTypeKind)
        return;
    LLVMValueRef mark = LLVMAddGlobal(module->ir, module->byte, "__rf_main_is_void");
    LLVMSetInitializer(mark, LLVMConstNull(module->byte));
    LLVMSetGlobalConstant(mark, true);
}

static void mark_cancelling(struct module *module) {
    if (!LLVMGetNamedFunction(module->ir, "pthread_cancel")) return;
    LLVMValueRef mark = LLVMAddGlobal(module->ir, module->byte, "__rf_may_cancel");
    LLVMSetInitializer(mark, LLVMConstNull(module->byte));
    LLVMSetLinkage(mark, LLVMWeakAnyLinkage);
    LLVMSetVisibility(mark, LLVMHiddenVisibility);
}

static void announce(struct module *module) {
    mark_void_main(module);
    mark_cancelling(module);
    LLVMValueRef constructor = add_announcer(module, "rf.register", HOOK_REGISTER);
    shim_run_first_and_last(constructor, add_announcer(module, "rf.unregister", HOOK_UNREGISTER));
    /* In assembly, because AddressSanitizer would pad a variable. R keeps it from --gc-sections. */
    static const char marker[] = ".pushsection .rf_module,\"aR\",%progbits\n"
                                 ".balign 4\n.long " TEXT(RF_ABI_VERSION) "\n.popsection\n";
    LLVMAppendModuleInlineAsm(module->ir, marker, sizeof marker - 1);
}

/* ThreadSanitizer's pass may come next. It adds no constructor if it finds one, so the module needs nothing of it. */
static void keep_sanitizer_out(struct module *module) {
    bool has_code = false;
    FOR_EACH_FUNCTION (function, module->ir) has_code |= has_attribute(function, SANITIZER_BUILD);
    if (!has_code) return;
    FOR_EACH_FUNCTION (function, module->ir)
        if (!LLVMIsDeclaration(function)) add_attribute(function, "disable_sanitizer_instrumentation");
    LLVMValueRef constructor =
        add_helper(module, "tsan.module_ctor", LLVMFunctionType(LLVMVoidTypeInContext(module->context), NULL, 0, 0));
    LLVMPositionBuilderAtEnd(module->builder, LLVMAppendBasicBlockInContext(module->context, constructor, ""));
    LLVMBuildRetVoid(module->builder);
}

static void instrument(struct module *module) {
    uint64_t id = fingerprint(module->ir);
    PUSH(module->strings, 0);
    value_array globals = describe_globals(module), bodies = {0}, reachable = {0};
    FOR_EACH_FUNCTION (function, module->ir) {
        if (!may_instrument(module->ir, function)) continue;
        PUSH(bodies, function);
        if (may_list(function) && is_reachable_from_outside(function))
            PUSH(reachable, LLVMConstPointerCast(function, module->pointer));
    }
    add_placeholders(module);
    struct callees callees = {.has_facets = has_facets(module->ir)};
    for (size_t i = 0; i < bodies.count; i++) instrument_function(module, &callees, bodies.items[i]);
    free_callees(&callees);
    announce(module);
    keep_sanitizer_out(module);
    fill_descriptor(module, id, reachable, globals);
    free(globals.items);
    free(bodies.items);
    free(reachable.items);
}

void instrument_module(LLVMModuleRef ir, struct analyses *analyses, bool optimizing) {
    if (!mark_module(ir, "rf.instrumented")) return;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir);
    if (LLVMPointerSize(layout) != 8 || LLVMByteOrder(layout) != LLVMLittleEndian) {
        shim_error(ir, "rf supports only 64-bit little-endian targets");
        return;
    }
    LLVMContextRef context = LLVMGetModuleContext(ir);
    struct module module = {
        .ir = ir,
        .context = context,
        .layout = layout,
        .builder = LLVMCreateBuilderInContext(context),
        .analyses = analyses,
        .optimizing = optimizing,
        .weak = may_be_in_shared_object(ir),
        .byte = LLVMInt8TypeInContext(context),
        .word = LLVMInt32TypeInContext(context),
        .size = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerType(LLVMInt8TypeInContext(context), 0),
        .nosanitize = metadata_kind(context, "nosanitize"),
    };
    instrument(&module);
    LLVMDisposeBuilder(module.builder);
    free(module.sites.items);
    free(module.strings.items);
    map_clear(&module.string_offsets);
    map_clear(&module.cached);
    map_clear(&module.occurrences);
}
