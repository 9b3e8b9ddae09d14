/* sites.c: the module's table of sites, and its strings.
 *
 * Invariant: an id is made of the function's name, the sort of instruction (its opcode or callee), and how many of
 * that sort came before it in the function. So it is the same in any folder, with or without debug information, in
 * every module that has a copy of the function, and after edits elsewhere.
 */
#include "emit/emit.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { LINE_BITS = 22, COLUMN_BITS = 10, LAYOUT_BITS = 24 };

static uint32_t within(uint32_t number, unsigned bits) { return number >> bits ? 0 : number; }

static void append(struct module *module, const char *text, size_t length) {
    RESERVE(module->strings, length);
    memcpy(module->strings.items + module->strings.count, text, length);
    module->strings.count += length;
}

/* Ends the string that began at `start`, or drops it in favour of an earlier copy. */
static uint32_t finish_string(struct module *module, uint32_t start) {
    PUSH(module->strings, 0);
    uint64_t hash = hash_text(0, module->strings.items + start, module->strings.count - start);
    uint32_t *offset = map_at(&module->string_offsets, hash | 1);
    if (*offset)
        module->strings.count = start;
    else
        *offset = start;
    return *offset;
}

uint32_t intern(struct module *module, const char *text, size_t length) {
    if (!length) return 0;
    uint32_t start = module->strings.count;
    append(module, text, length);
    return finish_string(module, start);
}

/* "journal[abi:cxx11]" is "journal" in the source. */
static void drop_abi_tags(char *name) {
    for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']')); name = tag)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

static uint32_t intern_symbol(struct module *module, const char *symbol, size_t length) {
    if (length < 2 || symbol[0] != '_' || symbol[1] != 'Z') return intern(module, symbol, length);
    uint32_t *offset = map_at(&module->cached, hash_text(0, symbol, length) | 1);
    if (!*offset) {
        char *name = shim_demangle(symbol, length);
        if (name) drop_abi_tags(name);
        *offset = name ? intern(module, name, strlen(name)) : intern(module, symbol, length);
        free(name);
    }
    return *offset;
}

uint32_t intern_name(struct module *module, LLVMValueRef global) {
    return intern_symbol(module, name_of(global), strlen(name_of(global)));
}

static uint32_t intern_file(struct module *module, LLVMMetadataRef file) {
    if (!file) return 0;
    uint32_t *offset = map_at(&module->cached, (uintptr_t)file);
    if (*offset) return *offset;
    unsigned name_length, folder_length;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
    if (!name_length) return 0;
    uint32_t start = module->strings.count;
    if (name[0] != '/' && folder_length) {
        for (; name_length > 2 && starts_with(name, "./"); name_length -= 2) name += 2;
        append(module, folder, folder_length);
        if (folder[folder_length - 1] != '/') append(module, "/", 1);
    }
    append(module, name, name_length);
    return *offset = finish_string(module, start);
}

static uint32_t intern_scope_function(struct module *module, LLVMMetadataRef scope) {
    uint32_t offset = *map_at(&module->cached, (uintptr_t)scope);
    if (offset) return offset;
    size_t length;
    const char *name = shim_scope_function(scope, &length);
    offset = intern_symbol(module, name, length);
    return *map_at(&module->cached, (uintptr_t)scope) = offset;
}

uint64_t function_key(struct module *module, LLVMValueRef function) {
    uint64_t key = hash_text(0, name_of(function), strlen(name_of(function)));
    if (!is_local(function)) return key;
    size_t length;
    const char *file = basename(LLVMGetSourceFileName(module->ir, &length));
    return hash_text(key, file, strlen(file));
}

static uint32_t add_site(struct function *function, struct rf_site site, uint64_t sort) {
    struct module *module = function->module;
    /* Saved schedules know a call of munmap as a plain one. */
    enum rf_site_kind kind = site.kind == RF_SITE_CALL_UNMAP ? RF_SITE_CALL : site.kind;
    uint64_t key = hash_number(hash_number(function->key, kind), sort) | 1;
    site.id = hash_number(key, ++*map_at(&module->occurrences, key));
    site.id += !site.id;
    PUSH(module->sites, site);
    return module->sites.count - 1;
}

static struct rf_site site_of_function(struct function *function) {
    struct module *module = function->module;
    struct rf_site site = {.function = intern_name(module, function->survey.ir)};
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function->survey.ir);
    if (subprogram) {
        site.file = intern_file(module, LLVMDIScopeGetFile(subprogram));
        site.line = within(LLVMDISubprogramGetLine(subprogram), LINE_BITS);
    } else {
        size_t length;
        const char *source = LLVMGetSourceFileName(module->ir, &length);
        site.file = intern(module, source, length);
    }
    return site;
}

static struct rf_site site_of_location(struct function *function, LLVMMetadataRef location) {
    struct module *module = function->module;
    LLVMMetadataRef scope = LLVMDILocationGetScope(location), call = LLVMDILocationGetInlinedAt(location);
    struct rf_site site = {.file = intern_file(module, LLVMDIScopeGetFile(scope)),
                           .function = call ? intern_scope_function(module, scope) : function->name,
                           .line = within(LLVMDILocationGetLine(location), LINE_BITS),
                           .column = within(LLVMDILocationGetColumn(location), COLUMN_BITS)};
    if (!call) return site;
    site.inlined_at = *map_at(&module->cached, (uintptr_t)call);
    if (!site.inlined_at) {
        struct rf_site outer = site_of_location(function, call);
        outer.kind = RF_SITE_INLINED;
        outer.callee = site.function;
        site.inlined_at = 1 + add_site(function, outer, 0);
        *map_at(&module->cached, (uintptr_t)call) = site.inlined_at;
    }
    return site;
}

static LLVMMetadataRef line_of(LLVMValueRef instruction) {
    if (!LLVMIsAInstruction(instruction) || LLVMIsADbgInfoIntrinsic(instruction)) return NULL;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    return location && LLVMDILocationGetLine(location) ? location : NULL;
}

/* An instruction that the optimizer moved or merged has lost its line, but those that it works with may have one. */
static LLVMMetadataRef nearest_line(LLVMValueRef instruction) {
    enum { REACH = 16 };
    LLVMMetadataRef location = line_of(instruction);
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use && !location; use = LLVMGetNextUse(use))
        location = line_of(LLVMGetUser(use));
    if (!location && LLVMIsAStoreInst(instruction)) location = line_of(LLVMGetOperand(instruction, 0));
    for (int i = 0; i < REACH && !location && (instruction = LLVMGetNextInstruction(instruction)); i++)
        location = line_of(instruction);
    return location;
}

static struct rf_site site_of_instruction(struct function *function, LLVMValueRef instruction) {
    LLVMMetadataRef location = LLVMGetSubprogram(function->survey.ir) ? nearest_line(instruction) : NULL;
    return location ? site_of_location(function, location) : function->module->sites.items[function->entry_site];
}

/* The first site loads the module's base, and the next ones share that. Register allocation is quadratic in the uses of
 * a value, so in a huge function the rest load their own. */
static LLVMValueRef number(struct function *function, uint32_t index) {
    enum { MOST_SHARING = 512 };
    struct module *module = function->module;
    LLVMValueRef base = function->base;
    if (!base || index - function->entry_site > MOST_SHARING) {
        base = offset_by(module, module->descriptor, size_constant(module, offsetof(struct rf_module, base)));
        base = convert(module, base, LLVMPointerType(module->word, 0));
        base = own(module, LLVMBuildLoad2(module->builder, module->word, base, ""));
    }
    if (!function->base) function->base = base;
    return LLVMBuildAdd(module->builder, base, word_constant(module, index), "");
}

LLVMValueRef function_site(struct function *function) {
    struct rf_site site = site_of_function(function);
    site.kind = RF_SITE_FUNCTION;
    function->name = site.function;
    function->entry_site = add_site(function, site, 0);
    return number(function, function->entry_site);
}

LLVMValueRef site_of_kind(struct function *function, LLVMValueRef instruction, enum rf_site_kind kind) {
    struct rf_site site = site_of_instruction(function, instruction);
    site.kind = kind;
    return number(function, add_site(function, site, LLVMGetInstructionOpcode(instruction)));
}

LLVMValueRef access_site(struct function *function, LLVMValueRef instruction) {
    return site_of_kind(function, instruction, RF_SITE_ACCESS);
}

LLVMValueRef atomic_site(struct function *function, LLVMValueRef instruction, enum rf_atomic_kind kind) {
    struct rf_site site = site_of_instruction(function, instruction);
    site.atomic = 1 + kind;
    site.kind = RF_SITE_ACCESS;
    return number(function, add_site(function, site, LLVMGetInstructionOpcode(instruction)));
}

LLVMValueRef assembly_site(struct function *function, LLVMValueRef call, bool is_call) {
    struct rf_site site = site_of_instruction(function, call);
    site.kind = is_call ? RF_SITE_CALL : RF_SITE_ACCESS;
    uint32_t index = add_site(function, site, hash_text(0, "", 0));
    function->module->sites.items[index].kind = RF_SITE_ACCESS;
    return number(function, index);
}

/* Nothing keeps the optimizer from making up loads in an exempt function. */
LLVMValueRef plain_site(struct function *function, LLVMValueRef instruction) {
    if (function->survey.checks_races) return access_site(function, instruction);
    bool doubtful = function->optimized && LLVMIsALoadInst(instruction) && shim_may_be_speculated(instruction);
    return site_of_kind(function, instruction, doubtful ? RF_SITE_SPECULATIVE : RF_SITE_EXEMPT);
}

LLVMValueRef side_site(struct function *function, LLVMValueRef instruction) {
    return function->survey.checks_races ? site_of_kind(function, instruction, RF_SITE_LIBRARY_ACCESS)
                                         : plain_site(function, instruction);
}

LLVMValueRef local_site(struct function *function, LLVMValueRef alloca) {
    struct module *module = function->module;
    struct rf_site site = module->sites.items[function->entry_site];
    size_t length;
    const char *name;
    LLVMMetadataRef variable = shim_variable_in(alloca, &name, &length);
    if (variable && length)
        site = (struct rf_site){.file = intern_file(module, LLVMDIVariableGetFile(variable)),
                                .function = intern_scope_function(module, LLVMDIVariableGetScope(variable)),
                                .line = within(LLVMDIVariableGetLine(variable), LINE_BITS),
                                .callee = intern(module, name, length)};
    site.kind = RF_SITE_LOCAL;
    site.layout = within(layout_of(module, shim_type_of(alloca)), LAYOUT_BITS);
    return number(function, add_site(function, site, 0));
}

LLVMValueRef local_end_site(struct function *function, LLVMValueRef instruction) {
    struct rf_site site = site_of_instruction(function, instruction);
    site.kind = RF_SITE_LOCAL_END;
    return number(function, add_site(function, site, 0));
}

LLVMValueRef call_site(struct function *function, LLVMValueRef call, enum rf_site_kind kind, uint32_t layout) {
    struct rf_site site = site_of_instruction(function, call);
    site.kind = kind;
    site.layout = within(layout, LAYOUT_BITS);
    LLVMValueRef callee = callee_of(call);
    const char *name = LLVMIsAGlobalValue(callee) ? name_of(callee) : "";
    site.callee = intern_symbol(function->module, name, strlen(name));
    return number(function, add_site(function, site, hash_text(0, name, strlen(name))));
}
