/* guesses.c: the most that a compiled function of the C++ library may do to its arguments (runtime/hooks/guesses.h).
 *
 * Invariant: every pointer that it is given gets a guess, unless a list here says why not. What the library keeps
 * behind an object can be reached only through that object, so the object stands for it. The exceptions are a string's
 * characters and a stream's buffer.
 */
#include "analysis/parameters.h"

/* Of the classes that synchronize, these only refer to what is shared. */
#define HANDLES "thread __exception_ptr::exception_ptr exception_ptr nested_exception promise future shared_future"

/* A string's members that leave its characters alone, or are called while it is being made. */
#define TEXTLESS                                                                                                       \
    ACCESSORS " size length empty capacity max_size c_str get_allocator cbegin cend crbegin crend _M_data _M_length "  \
              "_M_set_length _M_capacity _M_is_local _M_construct _M_construct_aux_2 _M_create _M_check _M_limit "     \
              "_M_check_length _M_disjunct _M_dispose _M_destroy __init __init_copy_ctor_external"

/* These only keep, compare or free the pointers among their parameters. */
#define KEEPERS                                                                                                        \
    "init rdbuf tie setg setp _M_data _M_disjunct _Alloc_hider deallocate do_deallocate set_default_resource"

/* Their last two pointers of one type are a range, which also bounds a pointer before them. */
#define RANGE_TAKERS "to_chars from_chars __sort _S_copy_chars replace"

static bool is_class_among(const char *type, const char *names) {
    char name[48] = "";
    const char *bare = without_namespaces(type);
    size_t length = strcspn(bare, "<");
    return length < sizeof name && is_any(memcpy(name, bare, length), names);
}

static bool synchronizes_itself(const struct callee *callee) {
    const char *scope = callee->signature.scope;
    if (is_class_among(scope, "pmr::synchronized_pool_resource")) return true;
    return synchronizes_in_std(name_of(callee->ir)) && !is_class_among(scope, HANDLES);
}

static void guess(const struct callee *callee, int argument, bool writes, struct buffer row) {
    row.names = "";
    row.argument = argument;
    row.write = writes;
    row.extent = row.extent ? row.extent : GUESSED;
    PUSH(callee->callees->buffers, row);
}

/* A buffer of the program's may move to other areas meanwhile, so the guess is made again afterwards. */
static void guess_at_transfer(const struct callee *callee, const struct parameter *object, enum rf_guessed_use use) {
    bool manipulates = callee->count == 2 && starts_with_any(callee->parameters[1].type, "std::_Set std::_Reset");
    struct buffer row = {.how = use | object->layout, .size = bytes_behind(callee, object->argument)};
    guess(callee, object->argument, manipulates || use == RF_GUESS_BUFFER, row);
    row.condition = AFTERWARDS;
    guess(callee, object->argument, false, row);
}

static void guess_at_object(const struct callee *callee, const struct parameter *object) {
    bool is_own = object == &callee->object, changes = may_change(callee, object);
    bool is_whole = !(is_own && callee->signature.makes_or_destroys);
    uint64_t size = bytes_behind(callee, object->argument);
    if (size == 1 && is_of_std(object)) return;             /* an empty object shares its address */
    if (is_class_among(object->type, "locale::id")) return; /* it is set once, under a lock of its own */
    bool is_stream =
        object->family == INPUT || object->family == OUTPUT || (object->family == OWN_BUFFER && object->offset);
    if (is_whole && changes && (is_stream || object->family == ANY_BUFFER))
        return guess_at_transfer(callee, object, is_stream ? RF_GUESS_STREAM : RF_GUESS_BUFFER);
    bool is_textless = is_own && is_any(callee->signature.name, TEXTLESS);
    if (is_textless && !changes && object->family == TEXTUAL && !is_class_among(object->type, "path"))
        size = bytes_of_std_string(STRING_READ, object->layout & RF_OBJECT_OF_LLVM); /* the rest may be characters */
    guess(callee, object->argument, changes, (struct buffer){.how = RF_GUESS_BYTES, .size = size});
    if (!is_whole || is_textless) return;
    if (object->family == TEXTUAL || object->is_old_string)
        guess(callee, object->argument, changes,
              (struct buffer){.how = (object->is_old_string ? RF_GUESS_OLD_STRING : RF_GUESS_STRING) | object->layout});
}

/* The index of the parameter that ends the range, or 0. */
static unsigned end_of_range(const struct callee *callee) {
    for (unsigned i = callee->count; is_any(callee->signature.name, RANGE_TAKERS) && i-- > 1;) {
        const struct parameter *end = &callee->parameters[i], *start = end - 1;
        if (end->is_pointer && start->is_pointer && end->is_const == start->is_const &&
            !strcmp(end->type, start->type) && start->argument >= 0 && end->argument == start->argument + 1)
            return i;
    }
    return 0;
}

/* Of the characters at a parameter: the index of the one that counts them, or 0. A search takes a position first. */
static unsigned count_of_characters(const struct callee *callee, unsigned index) {
    const char *name = callee->signature.name;
    unsigned at = starts_with_any(name, "find rfind") ? index + 2
                  : is_any(name, "_S_copy _S_move")   ? callee->count - 1
                                                      : index + 1;
    return is_length(callee, at) ? at : 0;
}

/* What follows may be where it ends. */
static bool is_c_string(const struct callee *callee, unsigned index) {
    const struct parameter *text = &callee->parameters[index];
    return text->is_const && is_any(text->type, "char") &&
           (index + 1 == callee->count || starts_with_any(callee->signature.name, SEARCHERS " CmpHelperSTR") ||
            !(text[1].is_pointer || is_number(&text[1])));
}

static void guess_at_pointer(const struct callee *callee, unsigned index) {
    const struct parameter *pointer = &callee->parameters[index];
    const char *name = callee->signature.name;
    bool is_printed = is_any(pointer->type, "void") && is_any(name, "operator<< _M_insert");
    if (is_any(name, KEEPERS) || is_printed || (callee->signature.makes_or_destroys && is_of_std(pointer))) return;
    struct buffer row = {.how = RF_GUESS_BYTES};
    unsigned end = end_of_range(callee);
    unsigned count = is_any(pointer->type, "char wchar_t") ? count_of_characters(callee, index) : 0;
    if (end && index == end) return;
    if (index < end) {
        row.extent = SPANNED;
        row.count = callee->parameters[end].argument;
    } else if (count) {
        row.size = is_any(pointer->type, "char") ? 1 : sizeof(wchar_t);
        row.count = callee->parameters[count].argument;
    } else if (is_c_string(callee, index)) {
        row.how = RF_GUESS_C_STRING;
    }
    bool is_source = index && is_any(name, "_S_copy_chars");
    guess(callee, pointer->argument, !pointer->is_const && !is_source, row);
}

/* What a string takes by value is a view, or an iterator of its own. */
static bool only_reads_values(const struct callee *callee) {
    bool are_views = callee->count;
    for (const struct parameter *value = callee->parameters; value < callee->parameters + callee->count; value++)
        are_views &= value->argument >= 0 || is_class_among(value->type, "basic_string_view");
    return callee->object.family == TEXTUAL || (are_views && callee->object.argument >= 0);
}

/* A result in memory, or a class that is passed by value. */
static void guess_at_value(const struct callee *callee, int argument) {
    LLVMAttributeRef result = parameter_attribute(callee->ir, argument, "sret");
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(callee->ir));
    guess(callee, argument, result || !only_reads_values(callee),
          (struct buffer){.size = result ? LLVMABISizeOfType(layout, LLVMGetTypeAttributeValue(result)) : 0});
}

void add_guesses(const struct callee *callee) {
    if (synchronizes_itself(callee)) return;
    for (int argument = 0; argument < (int)LLVMCountParams(callee->ir); argument++) {
        if (!is_kind(LLVMGetParam(callee->ir, argument), LLVMPointerTypeKind)) continue;
        unsigned index = 0;
        while (index < callee->count && callee->parameters[index].argument != argument) index++;
        if (argument == callee->object.argument)
            guess_at_object(callee, &callee->object);
        else if (index == callee->count)
            guess_at_value(callee, argument);
        else if (callee->parameters[index].is_reference)
            guess_at_object(callee, &callee->parameters[index]);
        else
            guess_at_pointer(callee, index);
    }
}
