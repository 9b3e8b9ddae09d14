/* buffers.c: the hooks for the memory that a library function touches, by the rows of common/buffers.c.
 *
 * Invariant: what a call may fill after waiting is checked after it, so that whatever woke it is ordered first.
 */
#include "common/formats.h"
#include "common/reach.h"
#include "emit/emit.h"

#include <sys/syscall.h>

static LLVMValueRef site_of_row(struct function *function, LLVMValueRef call, const struct buffer *row) {
    return (row->is_side ? side_site : plain_site)(function, call);
}

static LLVMValueRef pointer_of(LLVMValueRef call, const struct buffer *row) {
    return row->argument == THE_RESULT ? call : argument_of(call, row->argument);
}

/* A program may declare a function of the same name with other parameters. */
static bool fits(const struct module *module, LLVMValueRef call, const struct buffer *row) {
    if (!is_kind(pointer_of(call, row), LLVMPointerTypeKind)) return false;
    if ((row->other && !argument_of(call, row->other)) || (row->count && !argument_of(call, row->count))) return false;
    if (row->extent == PASSED || row->extent == REACHED) return is_kind(call, LLVMPointerTypeKind);
    if (row->condition == IF_POSITIVE || row->condition == IF_NOT_NEGATIVE) return is_kind(call, LLVMIntegerTypeKind);
    if (row->condition == IF_MOVING) return argument_of(call, 0) && argument_of(call, 2);
    if (row->condition == IF_RESULT || row->condition == IF_NO_RESULT)
        return is_kind(call, LLVMPointerTypeKind) || is_kind(call, LLVMIntegerTypeKind);
    if (row->extent != ITEMS && row->extent != RETURNED) return true;
    LLVMValueRef each = argument_of(call, row->extent == ITEMS ? 1 : row->count),
                 count = row->extent == ITEMS ? argument_of(call, 2) : call;
    return each && count && LLVMTypeOf(each) == module->size && LLVMTypeOf(count) == module->size;
}

static LLVMValueRef result_exceeds(struct module *module, LLVMValueRef call, unsigned number) {
    return LLVMBuildICmp(module->builder, LLVMIntSGT, call, LLVMConstInt(LLVMTypeOf(call), number, false), "");
}

static LLVMValueRef build_condition(struct module *module, LLVMValueRef call, enum condition condition) {
    LLVMBuilderRef builder = module->builder;
    switch (condition) {
    case IF_RESULT: return LLVMBuildIsNotNull(builder, call, "");
    case IF_NO_RESULT: return LLVMBuildIsNull(builder, call, "");
    case IF_POSITIVE: return result_exceeds(module, call, 0);
    case IF_NOT_NEGATIVE: return LLVMBuildICmp(builder, LLVMIntSGE, call, LLVMConstNull(LLVMTypeOf(call)), "");
    case IF_SEVERAL: return LLVMBuildICmp(builder, LLVMIntUGT, argument_of(call, 1), size_constant(module, 1), "");
    default: return LLVMBuildICmp(builder, LLVMIntNE, argument_of(call, 0), argument_of(call, 2), "");
    }
}

static LLVMValueRef count_of(struct module *module, LLVMValueRef call, const struct buffer *row) {
    return row->count ? argument_of(call, row->count) : size_constant(module, SIZE_MAX);
}

/* In bytes; for a string, the most that it may have. */
static LLVMValueRef build_extent(struct module *module, LLVMValueRef call, const struct buffer *row) {
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef size = size_constant(module, row->size), unbounded = size_constant(module, SIZE_MAX);
    switch (row->extent) {
    case ITEMS: return LLVMBuildMul(builder, argument_of(call, 1), argument_of(call, 2), "");
    case RETURNED: return LLVMBuildMul(builder, count_of(module, call, row), call, "");
    case COUNTED: return LLVMBuildMul(builder, convert(module, count_of(module, call, row), module->size), size, "");
    case RESULT: return LLVMBuildMul(builder, convert(module, call, module->size), size, "");
    case STRING: return unbounded;
    case PASSED: {
        LLVMValueRef start = convert(module, argument_of(call, row->argument), module->size);
        LLVMValueRef passed = LLVMBuildSub(builder, convert(module, call, module->size), start, "");
        return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, call, ""), unbounded, passed, "");
    }
    case REACHED: {
        LLVMValueRef start = convert(module, argument_of(call, 0), module->size);
        LLVMValueRef passed = LLVMBuildSub(builder, convert(module, call, module->size), start, "");
        if (row->other)
            passed = LLVMBuildAdd(builder, passed, convert(module, argument_of(call, row->other), module->size), "");
        return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, call, ""),
                               convert(module, count_of(module, call, row), module->size), passed, "");
    }
    default: return size;
    }
}

static void call_buffer_hook(struct function *function, LLVMValueRef call, const struct buffer *row,
                             LLVMValueRef pointer) {
    struct module *module = function->module;
    LLVMValueRef site = site_of_row(function, call, row), size = build_extent(module, call, row);
    if (row->extent == OBJECT)
        CALL_HOOK(module, HOOK_OBJECT, pointer, row->other ? argument_of(call, row->other) : size_constant(module, 0),
                  row->size ? size : count_of(module, call, row), word_constant(module, row->how), site);
    else if (row->extent == STRING || row->extent == PASSED)
        CALL_HOOK(module, HOOK_STRING, pointer, LLVMConstNull(module->pointer), size,
                  word_constant(module, row->write ? RF_STRING_PRINTED : RF_STRING_LENGTH), site);
    else
        CALL_HOOK(module, row->write ? HOOK_WRITE_RANGE : HOOK_READ_RANGE, pointer, size, site);
}

/* The runtime ignores a null address. */
static void hook_buffer(struct function *function, LLVMValueRef call, const struct buffer *row) {
    struct module *module = function->module;
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef null = LLVMConstNull(module->pointer), pointer = pointer_of(call, row);
    if (LLVMIsNull(pointer) || (!row->follows && !is_shared(&function->survey, pointer, row->write))) return;
    (is_checked_afterwards(row) ? place_after : place_before)(module, call);
    pointer = offset_by(module, convert(module, pointer, module->pointer), size_constant(module, row->offset));
    if (row->follows) {
        pointer = convert(module, pointer, LLVMPointerType(module->pointer, 0));
        pointer = own(module, LLVMBuildLoad2(builder, module->pointer, pointer, ""));
    }
    if (row->condition != ALWAYS && row->condition != AFTERWARDS)
        pointer = LLVMBuildSelect(builder, build_condition(module, call, row->condition), pointer, null, "");
    call_buffer_hook(function, call, row, pointer);
}

static void hook_measured(struct function *function, LLVMValueRef call, const struct buffer *row) {
    struct module *module = function->module;
    LLVMValueRef a = argument_of(call, row->argument), n = count_of(module, call, row);
    LLVMValueRef b = row->other ? argument_of(call, row->other) : LLVMConstNull(module->pointer);
    if (!a || !b || !n) return;
    place_before(module, call);
    if (row->how == RF_STRING_FIND || row->how == RF_BYTES_FIND || row->how == RF_BYTES_FIND_LAST)
        b = convert(module, b, module->byte);
    CALL_HOOK(module, HOOK_STRING, a, b, n, word_constant(module, row->how), site_of_row(function, call, row));
}

static void hook_text(struct function *function, LLVMValueRef call, const struct buffer *row, LLVMValueRef most) {
    struct module *module = function->module;
    LLVMValueRef text = argument_of(call, row->argument);
    if (!most || !is_kind(text, LLVMPointerTypeKind) || !is_shared(&function->survey, text, row->write)) return;
    (row->write ? place_after : place_before)(module, call);
    CALL_HOOK(module, HOOK_STRING, text, LLVMConstNull(module->pointer), most,
              word_constant(module, row->write ? RF_STRING_PRINTED : RF_STRING_LENGTH),
              site_of_row(function, call, row));
}

/* Empty unless it is a constant. */
static const char *format_of(LLVMValueRef call, int index) {
    LLVMValueRef pointer = argument_of(call, index), global = pointer ? shim_strip_casts(pointer) : NULL;
    if (!LLVMIsAGlobalVariable(global) || !LLVMIsGlobalConstant(global)) return "";
    LLVMValueRef array = LLVMGetInitializer(global);
    if (!LLVMIsAConstantDataArray(array) || !LLVMIsConstantString(array)) return "";
    size_t length;
    const char *text = LLVMGetAsString(array, &length);
    return memchr(text, 0, length) ? text : "";
}

/* A string with a precision is a side access, so that the others keep the ids that saved schedules know them by. */
static void hook_format(struct function *function, LLVMValueRef call, const struct buffer *format) {
    struct module *module = function->module;
    struct format_reader reader = {format_of(call, format->argument), format->argument + 1, .counts_floats = true};
    hook_text(function, call, format, size_constant(module, SIZE_MAX));
    for (struct printed_string string; next_printed_string(&reader, &string);) {
        struct buffer row = {.argument = string.argument,
                             .is_side = format->is_side || string.has_count || string.most != SIZE_MAX};
        hook_text(function, call, &row,
                  string.has_count ? argument_of(call, string.argument - 1) : size_constant(module, string.most));
    }
}

static unsigned scanned_size(const char *modifiers, char conversion) {
    bool is_long = strchr("ljztL", *modifiers);
    if (strchr("aAeEfFgG", conversion)) return is_long ? sizeof(double) : sizeof(float);
    if (*modifiers == 'h') return modifiers[1] == 'h' ? sizeof(char) : sizeof(short);
    return is_long || conversion == 'p' ? sizeof(long) : conversion == 'c' ? sizeof(char) : sizeof(int);
}

/* The result tells how many conversions were stored. All from one that is not known on are left out. */
static void hook_scanned(struct function *function, LLVMValueRef call, const struct buffer *format) {
    struct module *module = function->module;
    unsigned stored = 0;
    if (!is_kind(call, LLVMIntegerTypeKind)) return;
    for (const char *at = format_of(call, format->argument); (at = strchr(at, '%')); at++) {
        bool is_stored = at[1] != '*' && at[1] != '%';
        const char *modifiers = at + 1 + strspn(at + 1, "*0123456789");
        at = modifiers + strspn(modifiers, "hlLjzt");
        if (!*at || !strchr("%diouxXaAeEfFgGcsp[", *at)) return;
        bool is_text = *at == 's' || *at == '[';
        if (strchr("cs[", *at) && at != modifiers) return;
        struct buffer row = {
            .write = true, .extent = is_text ? STRING : FIXED, .size = scanned_size(modifiers, *at), .is_side = true};
        if (*at == '[' && (!at[1] || !at[2] || !(at = strchr(at + 2 + (at[1] == '^'), ']')))) return;
        if (!is_stored) continue;
        LLVMValueRef pointer = argument_of(call, format->argument + 1 + (int)stored++);
        if (!is_kind(pointer, LLVMPointerTypeKind) || !is_shared(&function->survey, pointer, true)) continue;
        place_after(module, call);
        pointer = LLVMBuildSelect(module->builder, result_exceeds(module, call, stored - 1), pointer,
                                  LLVMConstNull(LLVMTypeOf(pointer)), "");
        call_buffer_hook(function, call, &row, pointer);
    }
}

/* A class that is passed or returned by value has no size in the callee's type, but is mostly a whole local. */
static LLVMValueRef build_guessed_size(struct module *module, LLVMValueRef call, const struct buffer *row) {
    LLVMValueRef size = size_constant(module, row->size ? row->size : SIZE_MAX);
    if (row->extent == SPANNED)
        return LLVMBuildSub(module->builder, convert(module, argument_of(call, row->count), module->size),
                            convert(module, argument_of(call, row->count - 1), module->size), "");
    if (row->count)
        return LLVMBuildMul(module->builder, convert(module, argument_of(call, row->count), module->size), size, "");
    LLVMValueRef whole = shim_strip_casts(argument_of(call, row->argument));
    LLVMValueRef own_size = !row->size && LLVMIsAAllocaInst(whole) ? build_local_size(module, whole) : NULL;
    return own_size ? own_size : size;
}

void hook_guess(struct function *function, LLVMValueRef call, const struct buffer *row) {
    struct module *module = function->module;
    LLVMValueRef pointer = argument_of(call, row->argument);
    if (!function->survey.checks_races || !fits(module, call, row) || LLVMIsNull(pointer) || LLVMIsAFunction(pointer) ||
        !is_shared(&function->survey, pointer, row->write))
        return;
    (is_checked_afterwards(row) ? place_after : place_before)(module, call);
    CALL_HOOK(module, HOOK_GUESS, pointer, build_guessed_size(module, call, row),
              word_constant(module, row->how | (row->write ? RF_GUESS_WRITES : 0)));
}

void hook_buffers(struct function *function, LLVMValueRef call) {
    LLVMValueRef callee = callee_of(call);
    FOR_EACH_BUFFER (row, function->survey.callees, callee) {
        switch (row->extent) {
        case COPIED: break; /* the survey has it */
        case MEASURED: hook_measured(function, call, row); break;
        case TEXT: hook_text(function, call, row, count_of(function->module, call, row)); break;
        case SCANNED: hook_scanned(function, call, row); break;
        case GUESSED:
        case SPANNED: hook_guess(function, call, row); break;
        case FORMAT: hook_format(function, call, row); break;
        default:
            if ((row->is_side || !is_defined_here(callee)) && fits(function->module, call, row))
                hook_buffer(function, call, row);
        }
    }
}

/* Of a format, and the arguments after it. */
static bool is_printed_in_full(LLVMValueRef call, const struct buffer *format, int argument) {
    struct format_reader reader = {format_of(call, format->argument), format->argument + 1, .counts_floats = true};
    if (argument <= format->argument || !*reader.at) return argument == format->argument;
    for (struct printed_string string; next_printed_string(&reader, &string);) continue;
    return !reader.has_left_out;
}

static bool is_futex_word(LLVMValueRef call, int argument) {
    LLVMValueRef number = argument_of(call, 0);
    return (argument == 1 || argument == 5) && LLVMIsAConstantInt(number) &&
           LLVMConstIntGetZExtValue(number) == SYS_futex;
}

bool is_checked_in_full(struct function *function, LLVMValueRef call, int argument) {
    LLVMValueRef callee = callee_of(call);
    if (!LLVMIsAFunction(callee) || starts_with(name_of(callee), "_Z")) return false;
    FOR_EACH_BUFFER (row, function->survey.callees, callee) {
        if (!function->survey.sees_accesses || !is_whole(row) || row->extent == SCANNED) continue;
        if (row->extent == FORMAT ? is_printed_in_full(call, row, argument)
                                  : row->argument == argument || (row->extent == MEASURED && row->other == argument))
            return true;
    }
    if (is_any(name_of(callee), "syscall")) return is_futex_word(call, argument);
    return needs_no_check(name_of(callee), argument);
}

void hook_stream(struct function *function, LLVMValueRef call) {
    struct module *module = function->module;
    const char *name = name_of(callee_of(call));
    LLVMValueRef stream = argument_of(call, stream_argument(name));
    if (!is_kind(stream, LLVMPointerTypeKind)) return;
    place_before(module, call);
    CALL_HOOK(module, HOOK_STRING, stream, LLVMConstNull(module->pointer), size_constant(module, SIZE_MAX),
              word_constant(module, starts_with(name, "_ZNSt3__1") ? RF_STREAM_LLVM : RF_STREAM_GNU),
              plain_site(function, call));
}
