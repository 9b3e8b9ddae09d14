/* parameters.h: the parameters of a C++ function that is defined elsewhere, read from its mangled name.
 *
 * Invariant: a function of the library's reads what it is given as const, and may change the rest
 * ([res.on.data.races]).
 */
#ifndef RF_PASS_PARAMETERS_H
#define RF_PASS_PARAMETERS_H

#include "analysis/analysis.h"

/* Members that are not const, and change nothing. */
#define ACCESSORS                                                                                                      \
    "begin end rbegin rend front back data at operator[] _M_local_data _M_use_local_data _M_get_allocator _M_leak "    \
    "_M_leak_hard is_open"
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

/* A parameter, or the object of a member function. */
struct parameter {
    const char *type; /* without const, & and * */
    int argument;     /* -1 if that is not known */
    bool is_const, is_reference, is_pointer;
    bool is_old_string; /* a VALUE that points to its characters */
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

/* False if it has no such name, or too many parameters. Either way it must be freed. */
bool parse_callee(struct callee *callee);
void free_callee(struct callee *callee);

const char *without_namespaces(const char *type);
uint64_t bytes_behind(const struct callee *callee, int argument); /* 0 if that is not known */
bool is_number(const struct parameter *parameter);
bool is_length(const struct callee *callee, unsigned index);

static inline bool is_of_std(const struct parameter *parameter) { return starts_with(parameter->type, "std::"); }

static inline bool may_change(const struct callee *callee, const struct parameter *parameter) {
    return !parameter->is_const && !(parameter == &callee->object && is_any(callee->signature.name, ACCESSORS));
}

/* Each adds rows for the callee: signatures.c, and then guesses.c. */
void add_certain_uses(const struct callee *callee);
void add_guesses(const struct callee *callee);

#endif
