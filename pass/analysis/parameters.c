/* parameters.c: see parameters.h. */
#include "analysis/parameters.h"

#include <stdlib.h>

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

static bool drop_suffix(char *text, const char *suffix) {
    size_t length = strlen(text), dropped = strlen(suffix);
    if (length < dropped || strcmp(text + length - dropped, suffix) != 0) return false;
    text[length - dropped] = 0;
    return true;
}

const char *without_namespaces(const char *type) {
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
    parameter->is_old_string =
        parameter->family == TEXTUAL && !of_llvm && !memmem(type, bare - type, "__cxx11", strlen("__cxx11"));
    if (parameter->is_old_string) parameter->family = VALUE;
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

bool is_number(const struct parameter *parameter) {
    return !parameter->is_pointer && !strpbrk(parameter->type, ":<(*") &&
           starts_with_any(parameter->type, "bool char wchar_t short int long unsigned signed float double");
}

bool is_length(const struct callee *callee, unsigned index) {
    if (index >= callee->count) return false;
    const struct parameter *parameter = &callee->parameters[index];
    return parameter->argument > 0 && !parameter->is_reference && !parameter->is_pointer &&
           (!strcmp(parameter->type, "long") || !strcmp(parameter->type, "unsigned long"));
}

uint64_t bytes_behind(const struct callee *callee, int argument) {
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

bool parse_callee(struct callee *callee) {
    const char *mangled = name_of(callee->ir);
    callee->object.argument = -1;
    if (!shim_signature(mangled, &callee->signature) || !split_parameters(callee)) return false;
    callee->object = (struct parameter){.type = callee->signature.scope, .is_const = starts_with(mangled, "_ZNK")};
    classify(&callee->object);
    place_arguments(callee);
    return true;
}

void free_callee(struct callee *callee) {
    free(callee->signature.scope);
    free(callee->signature.name);
    free(callee->signature.parameters);
}
