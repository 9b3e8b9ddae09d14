/* signatures.c: what a function that is compiled into the C++ library is certain to do to its arguments.
 *
 * Invariant: an object counts as written only if its class is known to have no synchronization of its own. Any other
 * object of the library's counts as read, which shows a use that races with its making or its end.
 */
#include "analysis/parameters.h"

#define ASSIGNERS "operator= assign _M_assign __assign_external __assign_no_alias"
#define REPLACERS "replace _M_replace _M_replace_aux"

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
    if (!is_object || (!changes && string->layout & RF_OBJECT_OF_LLVM) ||
        use_of_std_string(name_of(callee->ir)) != (changes ? STRING_WRITTEN : STRING_READ))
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
    bool changes = may_change(callee, object);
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

void add_certain_uses(const struct callee *callee) {
    if (callee->object.argument >= 0) add_object(callee, &callee->object);
    add_parameters(callee);
}
