/* signatures.c: what a function that is compiled into the C++ library does to its arguments, judged by its signature.
 *
 * The standard lets it read what it is given as const, and change the rest ([res.on.data.races]).
 *
 * Invariant: an object counts as written only if its class is known to have no synchronization of its own. Any other
 * object of the library's counts as read, which shows a use that races with its making or its end.
 */
#include "analysis/analysis.h"

#include <stdlib.h>

/* Members that are not const, and change nothing. */
#define ACCESSORS                                                                                                      \
    "begin end rbegin rend front back data at operator[] _M_local_data _M_use_local_data _M_get_allocator _M_leak "    \
    "_M_leak_hard is_open"
#define ASSIGNERS "operator= assign _M_assign __assign_external __assign_no_alias"
#define REPLACERS "replace _M_replace _M_replace_aux"
/* These may stop before the end of a text, and a number after it is no length. */
#define SEARCHERS "find rfind compare __compare starts_with ends_with contains"

enum family {
    OTHER,
    VALUE,   /* whose first word stands for it */
    TEXTUAL, /* a basic_string, or what starts with one */
    INPUT,
    OUTPUT,
    ANY_BUFFER,
    OWN_BUFFER, /* a stringbuf or filebuf, at `offset` */
};

/* Names are without namespaces. */
static const struct class {
    const char *names;
    enum family family;
    unsigned offset;
} classes[] = {
    {"basic_string string path", TEXTUAL, 0},
    {"locale error_code directory_iterator recursive_directory_iterator", VALUE, 0},
    {"basic_istream istream basic_iostream iostream", INPUT, 0},
    {"basic_ostream ostream", OUTPUT, 0},
    {"basic_streambuf", ANY_BUFFER, 0},
    {"basic_stringbuf basic_filebuf", OWN_BUFFER, 0},
    {"basic_ostringstream basic_ofstream", OWN_BUFFER, 8},
    {"basic_istringstream basic_ifstream", OWN_BUFFER, 16},
    {"basic_stringstream basic_fstream", OWN_BUFFER, 24},
};

/* A parameter, or the object of a member function. */
struct parameter {
    const char *type; /* without const, & and * */
    int argument;     /* -1 if that is not known */
    bool is_const, is_reference, is_pointer;
    enum family family;
    unsigned offset, layout; /* the latter in the flags of enum rf_object_use */
};

enum { MOST_PARAMETERS = 12 };

struct callee {
    struct callees *callees;
    LLVMValueRef ir;
    struct signature signature;
    struct parameter object, parameters[MOST_PARAMETERS];
    unsigned count;
};

static bool drop_suffix(char *text, const char *suffix) {
    size_t length = strlen(text), dropped = strlen(suffix);
    if (length < dropped || strcmp(text + length - dropped, suffix) != 0) return false;
    text[length - dropped] = 0;
    return true;
}

static const char *without_namespaces(const char *type) {
    while (starts_with_any(type, "std:: __1:: __cxx11:: __fs:: filesystem::")) type = strchr(type, ':') + 2;
    return type;
}

/* The library compiles in only templates of char and wchar_t with its own traits and allocator. */
static bool has_usual_arguments(const char *list) {
    static const char *const usual = "std __1 char wchar_t char_traits allocator";
    for (int depth = 0; *list; list++) {
        char word[16] = "";
        size_t length = strcspn(list, "<>:, ");
        memcpy(word, list, length < sizeof word ? length : sizeof word - 1);
        if (length && !is_any(word, usual)) return false;
        list += length;
        depth += (*list == '<') - (*list == '>');
        if (!depth) return !*list || !list[1]; /* or else it is a nested class */
    }
    return true;
}

static void classify(struct parameter *parameter) {
    const char *type = parameter->type, *bare = without_namespaces(type), *list = bare + strcspn(bare, "<");
    char name[32] = "";
    if (bare == type || list - bare >= (int)sizeof name || !has_usual_arguments(list)) return;
    memcpy(name, bare, list - bare);
    for (size_t i = 0; i < COUNT(classes); i++)
        if (is_any(name, classes[i].names))
            parameter->family = classes[i].family, parameter->offset = classes[i].offset;
    bool of_llvm = starts_with(type, "std::__1::");
    parameter->layout = (of_llvm ? RF_OBJECT_OF_LLVM : 0) | (starts_with(list, "<wchar_t") ? RF_OBJECT_WIDE : 0);
    /* Before C++11, a string of libstdc++ was one pointer. */
    if (parameter->family == TEXTUAL && !of_llvm && !memmem(type, bare - type, "__cxx11", strlen("__cxx11")))
        parameter->family = VALUE;
}

static bool split_parameters(struct callee *callee) {
    char *list = callee->signature.parameters + 1, *start = list;
    drop_suffix(list, ")");
    for (int depth = 0; *start; list++) {
        depth += (*list == '<' || *list == '(') - (*list == '>' || *list == ')');
        if (*list && (*list != ',' || depth)) continue;
        if (callee->count == MOST_PARAMETERS) return false;
        char *next = *list ? list + 2 : list;
        *list = 0;
        struct parameter *parameter = &callee->parameters[callee->count++];
        *parameter = (struct parameter){.type = start, .argument = -1};
        parameter->is_reference = drop_suffix(start, "&&") || drop_suffix(start, "&");
        parameter->is_pointer = !parameter->is_reference && drop_suffix(start, "*");
        parameter->is_const = drop_suffix(start, " const");
        /* libc++ hands on an optional one by its address. */
        parameter->is_reference |= parameter->is_pointer && is_any(start, "std::__1::error_code");
        if (parameter->is_reference) classify(parameter);
        start = next;
    }
    return true;
}

static bool is_of_std(const struct parameter *parameter) { return starts_with(parameter->type, "std::"); }

static bool is_number(const struct parameter *parameter) {
    return !parameter->is_pointer && !strpbrk(parameter->type, ":<(*") &&
           starts_with_any(parameter->type, "bool char wchar_t short int long unsigned signed float double");
}

static bool is_length(const struct callee *callee, unsigned index) {
    if (index >= callee->count) return false;
    const struct parameter *parameter = &callee->parameters[index];
    return parameter->argument > 0 && !parameter->is_reference && !parameter->is_pointer &&
           (!strcmp(parameter->type, "long") || !strcmp(parameter->type, "unsigned long"));
}

static uint64_t bytes_behind(const struct callee *callee, int argument) {
    LLVMAttributeRef bytes = parameter_attribute(callee->ir, argument, "dereferenceable");
    return bytes ? LLVMGetEnumAttributeValue(bytes) : 0;
}

/* An object that is passed by value may take no argument or two, so the others are counted from both ends. */
static void place_arguments(struct callee *callee) {
    int total = (int)LLVMCountParams(callee->ir), first = total && parameter_attribute(callee->ir, 0, "sret");
    bool in_class = *without_namespaces(callee->signature.scope) &&
                    !is_any(without_namespaces(callee->signature.scope), "std __1 __cxx11 filesystem __detail");
    bool is_static = starts_with(callee->signature.name, "_S_") || first == total || !bytes_behind(callee, first) ||
                     (callee->count && callee->parameters[0].is_reference && total - first == (int)callee->count);
    callee->object.argument = in_class && !is_static ? first++ : -1;
    for (int step = -1; step <= 1; step += 2) {
        int i = step < 0 ? (int)callee->count - 1 : 0, argument = step < 0 ? total - 1 : first;
        for (; i >= 0 && i < (int)callee->count && argument >= first && argument < total; i += step, argument += step) {
            struct parameter *parameter = &callee->parameters[i];
            bool is_simple = parameter->is_reference || parameter->is_pointer || is_number(parameter);
            if (!is_simple || parameter->argument >= 0) break;
            parameter->argument = argument;
        }
    }
}

static void add(const struct callee *callee, const struct parameter *parameter, struct buffer row) {
    row.names = "";
    row.argument = parameter->argument;
    if (row.extent == OBJECT) row.how |= parameter->layout;
    PUSH(callee->callees->buffers, row);
}

static void add_use(const struct callee *callee, const struct parameter *parameter, enum rf_object_use use,
                    enum condition when) {
    add(callee, parameter,
        (struct buffer){.extent = OBJECT, .how = use, .condition = when, .offset = parameter->offset});
}

static bool has_family(const struct callee *callee, enum family family) {
    for (unsigned i = 0; i < callee->count; i++)
        if (callee->parameters[i].family == family) return true;
    return callee->object.family == family;
}

static bool has_length(const struct callee *callee) {
    for (unsigned i = 0; i < callee->count; i++)
        if (is_length(callee, i)) return true;
    return false;
}

/* What an input function fills is checked after it, so that whatever it waited for is ordered first. */
static enum condition when_filled(const struct callee *callee) {
    return has_family(callee, INPUT) ? AFTERWARDS : ALWAYS;
}

/* Threads may use different characters of a string, so those count only where it is certain which. */
static void add_string(const struct callee *callee, const struct parameter *string, bool changes) {
    const char *name = callee->signature.name;
    bool is_object = string == &callee->object;
    enum condition when = changes ? when_filled(callee) : ALWAYS;
    if (!is_object || use_of_std_string(name_of(callee->ir)) != (changes ? STRING_WRITTEN : STRING_READ))
        add_use(callee, string, changes ? RF_OBJECT_STRING_WRITTEN : RF_OBJECT_STRING_READ, when);
    if (is_object && is_any(name, REPLACERS) && is_length(callee, 0) && is_length(callee, 1))
        add(callee, string,
            (struct buffer){.extent = OBJECT,
                            .how = RF_OBJECT_TEXT_WRITTEN,
                            .other = callee->parameters[0].argument,
                            .count = callee->parameters[1].argument});
    else if (is_object ? is_any(name, ASSIGNERS) : changes && when == AFTERWARDS)
        add_use(callee, string, RF_OBJECT_TEXT_WRITTEN, when);
    else if (!is_object && !changes && !has_length(callee) && !starts_with_any(name, SEARCHERS " sto"))
        add_use(callee, string, RF_OBJECT_TEXT_READ, when);
}

/* Whether it moves characters, as opposed to making, moving or ending a stream, or calling a manipulator. */
static bool transfers(const struct callee *callee) {
    enum family own = callee->object.family;
    if ((own == INPUT || own == OUTPUT || own == ANY_BUFFER) && callee->signature.makes_or_destroys) return false;
    return !is_any(callee->signature.name, "swap operator=") &&
           !(callee->count && strchr(callee->parameters[0].type, '('));
}

static void add_object(const struct callee *callee, const struct parameter *object) {
    const char *name = callee->signature.name;
    bool is_object = object == &callee->object;
    bool changes = !object->is_const && !(is_object && is_any(name, ACCESSORS));
    switch (object->family) {
    case TEXTUAL: add_string(callee, object, changes); return;
    case VALUE: add(callee, object, (struct buffer){.write = changes, .size = sizeof(int)}); return;
    case INPUT:
    case OUTPUT:
    case ANY_BUFFER:
        if (!changes || !transfers(callee)) break;
        add_use(callee, object,
                object->family == INPUT    ? RF_OBJECT_INPUT
                : object->family == OUTPUT ? RF_OBJECT_OUTPUT
                                           : RF_OBJECT_BUFFER,
                ALWAYS);
        return;
    case OWN_BUFFER:
        if (!changes && !is_any(name, "str view")) break;
        add_use(callee, object, changes ? RF_OBJECT_OWN_BUFFER_WRITTEN : RF_OBJECT_OWN_BUFFER_READ, ALWAYS);
        return;
    case OTHER:
        /* A template may hold the program's atomics, and an empty object shares its address. */
        if (!is_of_std(object) || strchr(object->type, '<') ||
            bytes_behind(callee, object->argument) < sizeof(void *) || synchronizes_in_std(name_of(callee->ir)))
            return;
    }
    add(callee, object, (struct buffer){.size = 1});
}

/* Characters that a string takes, or that a stream takes or gives. Two pointers are a range, which is left out. */
static void add_characters(const struct callee *callee, unsigned index) {
    const struct parameter *text = &callee->parameters[index];
    const char *name = callee->signature.name;
    bool is_wide = is_any(text->type, "wchar_t");
    for (unsigned i = 0; i < callee->count; i++)
        if (i != index && callee->parameters[i].is_pointer) return;
    if (starts_with_any(name, SEARCHERS)) return;
    if (!text->is_const) {
        if (callee->object.family == INPUT && callee->object.argument >= 0 && is_length(callee, index + 1))
            add(callee, &callee->object,
                (struct buffer){
                    .extent = OBJECT, .how = RF_OBJECT_EXTRACTED, .condition = AFTERWARDS, .other = text->argument});
    } else if (is_length(callee, index + 1)) {
        add(callee, text,
            (struct buffer){
                .extent = COUNTED, .size = is_wide ? 4 : 1, .count = callee->parameters[index + 1].argument});
    } else if (!is_wide && (*name != '_' || is_any(name, ASSIGNERS))) {
        add(callee, text, (struct buffer){.extent = STRING});
    }
}

static void add_parameters(const struct callee *callee) {
    bool handles_text = has_family(callee, TEXTUAL) || has_family(callee, INPUT) || has_family(callee, OUTPUT) ||
                        has_family(callee, ANY_BUFFER) || has_family(callee, OWN_BUFFER);
    for (unsigned i = 0; i < callee->count; i++) {
        const struct parameter *parameter = &callee->parameters[i];
        if (parameter->argument < 0) continue;
        if (parameter->is_pointer && handles_text && is_any(parameter->type, "char wchar_t"))
            add_characters(callee, i);
        else if (parameter->is_reference && is_number(parameter) && !parameter->is_const && has_family(callee, INPUT))
            add(callee, parameter,
                (struct buffer){
                    .write = true, .size = bytes_behind(callee, parameter->argument), .condition = AFTERWARDS});
        else if (parameter->is_reference)
            add_object(callee, parameter);
    }
}

void add_buffers_by_signature(struct callees *callees, LLVMValueRef ir) {
    struct callee callee = {.callees = callees, .ir = ir};
    if (!starts_with_any(name_of(ir), "_ZS _ZNS _ZNKS _ZNOS _ZNKRS") || !shim_signature(name_of(ir), &callee.signature))
        return;
    if (split_parameters(&callee)) {
        callee.object =
            (struct parameter){.type = callee.signature.scope, .is_const = starts_with(name_of(ir), "_ZNK")};
        classify(&callee.object);
        place_arguments(&callee);
        if (callee.object.argument >= 0) add_object(&callee, &callee.object);
        add_parameters(&callee);
    }
    free(callee.signature.scope);
    free(callee.signature.name);
    free(callee.signature.parameters);
}
