/* demangle.c: see demangle.h. The grammar is that of the Itanium C++ ABI. */
#include "program/demangle.h"
#include "base/text_buffer.h"

struct span {
    const char *text;
    size_t length;
};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

static struct span take_identifier(const char **at) {
    size_t length = 0;
    for (; is_digit(**at); ++*at) length = length * 10 + (size_t)(**at - '0');
    struct span span = {*at, strnlen(*at, length)};
    *at += span.length;
    return span;
}

/* To the E that closes the construct which `at` is inside. */
static const char *skip_to_end(const char *at) {
    for (int depth = 1; *at && depth;) {
        if (is_digit(*at)) {
            take_identifier(&at);
            continue;
        }
        char c = *at++;
        if (is_one_of(c, "STA") && !(*at >= 'a' && *at <= 'z'))
            at += strcspn(at, "_");
        else if (c == 'L' && *at >= 'a' && *at <= 'z')
            at += strcspn(at, "E"), depth++;
        else
            depth += is_one_of(c, "INXJFLZ") - (c == 'E');
    }
    return at;
}

static void add_part(struct rf_text_buffer *name, const char *start, const char *prefix, struct span part) {
    if (name->at != start) rf_text_buffer_add(name, "::");
    rf_text_buffer_add(name, prefix);
    if (rf_begins_with(part.text, "_GLOBAL__N")) return rf_text_buffer_add(name, "(anonymous namespace)");
    for (size_t i = 0; i < part.length; i++) rf_text_buffer_add(name, (char[]){part.text[i], 0});
}

static const char *abbreviation(const char *at) {
    static const char *const table[][2] = {{"St", "std"},
                                           {"Sa", "std::allocator"},
                                           {"Sb", "std::basic_string"},
                                           {"Ss", "std::string"},
                                           {"Si", "std::istream"},
                                           {"So", "std::ostream"},
                                           {"Sd", "std::iostream"},
                                           {"nw", "operator new"},
                                           {"na", "operator new[]"},
                                           {"dl", "operator delete"},
                                           {"da", "operator delete[]"},
                                           {"cl", "operator()"},
                                           {"ls", "operator<<"},
                                           {"rs", "operator>>"},
                                           {"aS", "operator="}};
    for (size_t i = 0; i < RF_COUNT(table); i++)
        if (rf_begins_with(at, table[i][0])) return table[i][1];
    return *at >= 'a' && *at <= 'z' && at[1] ? "operator" : NULL;
}

/* Returns what follows the name, or null. */
static const char *add_name(struct rf_text_buffer *name, const char *start, const char *at) {
    if (*at == 'Z') return (at = add_name(name, start, at + 1)) ? add_name(name, start, skip_to_end(at)) : NULL;
    bool is_nested = *at == 'N';
    if (is_nested) at += 1 + strspn(at + 1, "rVKRO");
    for (struct span last = {"", 0}; !is_nested || *at != 'E';) {
        bool is_scope = rf_begins_with(at, "St");
        at += *at == 'L';
        if (is_digit(*at)) {
            add_part(name, start, "", last = take_identifier(&at));
        } else if (is_one_of(*at, "CD") && is_digit(at[1])) {
            add_part(name, start, *at == 'D' ? "~" : "", last);
            at += 2;
        } else if (rf_begins_with(at, "Ul")) {
            add_part(name, start, "{lambda}", (struct span){"", 0});
            at = skip_to_end(at + 2);
            at += strspn(at, "0123456789");
            at += *at == '_';
        } else if (abbreviation(at)) {
            add_part(name, start, abbreviation(at), (struct span){"", 0});
            at += 2;
        } else {
            return NULL;
        }
        while (*at == 'B' && is_digit(at[1])) at++, take_identifier(&at);
        if (*at == 'I') at = skip_to_end(at + 1);
        if (!is_nested && !is_scope) return at;
    }
    return at + 1;
}

void rf_demangle(char *name, size_t size, const char *symbol) {
    struct rf_text_buffer text = rf_text_buffer(name, size);
    if (rf_begins_with(symbol, "_Z") && add_name(&text, name, symbol + 2)) return;
    text = rf_text_buffer(name, size);
    add_part(&text, name, "", (struct span){symbol, strcspn(symbol, ".@")});
}
