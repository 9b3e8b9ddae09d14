/* source_code.c: see source_code.h. */
#include "supervisor/report/source_code.h"

enum { LONGEST_CALL = 12 /* lines */, MOST_ARGUMENTS = 8, LONGEST_FUNCTION = 150, LONGEST_WRAPPER = 5 };

/* Some bytes of one line. */
struct span {
    uint32_t line;
    struct rf_bytes text;
};

struct call {
    struct span name, end;                 /* the second is the rest of the line after it */
    struct span arguments[MOST_ARGUMENTS]; /* empty for one that takes several lines */
    uint32_t count;
};

static bool is_letter(char c) { return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }
static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

static const char *find(struct rf_bytes text, const char *part) {
    return text.size ? memmem(text.data, text.size, part, strlen(part)) : NULL;
}

static struct rf_bytes from(struct rf_bytes text, const char *at) {
    return (struct rf_bytes){at, text.size - (size_t)(at - text.data)};
}

static struct rf_bytes code_of(struct rf_report_view *view, const char *file, uint32_t line) {
    struct rf_bytes text = rf_source_line(view, file, line);
    const char *comment = find(text, "//");
    if (comment) text.size = (size_t)(comment - text.data);
    return text;
}

static size_t word_length(struct rf_bytes text, const char *others) {
    size_t length = 0;
    while (length < text.size && (is_letter(text.data[length]) || is_one_of(text.data[length], others))) length++;
    return length;
}

static void add_to_argument(struct call *call, uint32_t line, const char *at) {
    struct span *argument = &call->arguments[call->count];
    if (!argument->line) *argument = (struct span){line, {at, 0}};
    argument->text.size = argument->line == line ? (size_t)(at + 1 - argument->text.data) : 0;
}

static bool parse_call(struct rf_report_view *view, const char *file, uint32_t line, uint32_t column,
                       struct call *call) {
    struct rf_bytes text = code_of(view, file, line);
    if (!column || column > text.size) return false;
    const char *start = text.data + column - 1;
    if (*start == '(') /* GCC's column for a call in C++ */
        while (start > text.data && (is_letter(start[-1]) || start[-1] == ':')) start--;
    text = from(text, start);
    *call = (struct call){.name = {line, {text.data, word_length(text, ":")}}};
    text = rf_trimmed(from(text, text.data + call->name.text.size));
    if (!call->name.text.size || !text.size || *text.data != '(') return false;
    text = from(text, text.data + 1);
    for (uint32_t depth = 0, last = line + LONGEST_CALL; line < last; text = code_of(view, file, ++line)) {
        for (size_t i = 0; i < text.size; i++) {
            char c = text.data[i];
            if (is_one_of(c, "\"'") || (c == '/' && i + 1 < text.size && text.data[i + 1] == '*')) return false;
            if (!depth && c == ')') {
                call->count += call->arguments[call->count].line != 0;
                call->end = (struct span){line, from(text, text.data + i + 1)};
                return true;
            }
            if (!depth && c == ',') {
                if (++call->count == MOST_ARGUMENTS) return false;
            } else if (!is_one_of(c, " \t")) {
                depth += is_one_of(c, "([{") - is_one_of(c, ")]}");
                add_to_argument(call, line, text.data + i);
            }
        }
    }
    return false;
}

static bool is_name(struct rf_bytes text) { return text.size && word_length(text, ":") == text.size; }

static bool spells(struct rf_bytes text, unsigned order) {
    size_t length = strlen(rf_name_of_order(order));
    return is_name(text) && (find(text, "memory_order") || find(text, "__ATOMIC_")) && text.size > length &&
           !strncasecmp(text.data + text.size - length, rf_name_of_order(order), length);
}

/* "memory_order NAME" or "int NAME", in a list of parameters. */
static bool declares_order(struct rf_pool *pool, struct rf_bytes text, struct rf_bytes name) {
    bool may_be_int = find(name, "order") || find(name, "model") || rf_bytes_are(name, "mo");
    for (int i = 0; i <= may_be_int; i++) {
        const char *words = rf_pool_text(pool, "%s %.*s", i ? "int" : "memory_order", (int)name.size, name.data);
        const char *at = find(text, words);
        struct rf_bytes rest = at ? rf_trimmed(from(text, at + strlen(words))) : (struct rf_bytes){0};
        if (rest.size && *rest.data == '=') {
            rest = rf_trimmed(from(rest, rest.data + 1));
            rest = rf_trimmed(from(rest, rest.data + word_length(rest, ":")));
        }
        if (rest.size && is_one_of(*rest.data, ",)")) return true;
    }
    return false;
}

bool rf_passes_order_on(struct rf_report_view *view, const char *file, uint32_t line, uint32_t column, unsigned order) {
    struct call call;
    if (!parse_call(view, file, line, column, &call)) return false;
    bool passes = false;
    for (uint32_t i = 0; i < call.count; i++) {
        struct rf_bytes argument = call.arguments[i].text;
        if (spells(argument, order)) return false;
        for (uint32_t up = 0; is_name(argument) && up < RF_MIN(line, (uint32_t)LONGEST_FUNCTION) && !passes; up++)
            passes = declares_order(view->pool, code_of(view, file, line - up), argument);
    }
    return passes;
}

/* "lock" of "ns::guard<int>::lock(int)". */
static struct rf_bytes short_name(const char *function) {
    const char *end = function;
    for (int depth = 0; *end && (depth || *end != '('); end++) depth += (*end == '<') - (*end == '>');
    const char *start = end;
    while (start > function && is_letter(start[-1])) start--;
    return (struct rf_bytes){start, (size_t)(end - start)};
}

static bool decides(struct rf_bytes text) {
    return find(text, "if (") && !find(text, "abort(") && !find(text, "exit(");
}

/* Its whole body is one or two statements in a few lines, and decides nothing but to give up. */
static bool is_thin(struct rf_report_view *view, const struct rf_frame *frame) {
    struct rf_bytes name = short_name(frame->function);
    const char *opening = rf_pool_text(view->pool, "%.*s(", (int)name.size, name.data);
    for (uint32_t up = RF_MIN(frame->line, (uint32_t)LONGEST_WRAPPER); name.size && up--;) {
        uint32_t first = frame->line - up, depth = 0, statements = 0;
        struct rf_bytes text = code_of(view, frame->file, first);
        const char *at = find(text, opening);
        if (!at) continue;
        text = from(text, at);
        for (uint32_t line = first; line <= first + LONGEST_WRAPPER; text = code_of(view, frame->file, ++line)) {
            if (decides(text)) break;
            for (size_t i = 0; i < text.size && statements <= 2; i++) {
                statements += text.data[i] != ';' ? 0 : depth ? 1 : 3;
                depth += (text.data[i] == '{') - (text.data[i] == '}');
                if (text.data[i] != '}' || depth) continue;
                if (line >= frame->line) return true;
                statements = 3;
            }
        }
    }
    return false;
}

const struct rf_frame *rf_caller_of_wrapper(struct rf_report_view *view, const struct rf_frame *frame) {
    enum { MOST_WRAPPERS = 4 };
    const struct rf_frame *outer = frame;
    for (int i = 0; i < MOST_WRAPPERS && outer && outer->caller && outer->caller->line; i++) {
        if (rf_is_system_frame(outer->caller) || !is_thin(view, outer)) break;
        outer = outer->caller;
    }
    return outer == frame ? NULL : outer;
}

/* Edits. */

static uint32_t column_of(struct rf_report_view *view, const char *file, uint32_t line, const char *at) {
    uint32_t column = 1;
    for (const char *byte = rf_source_line(view, file, line).data; byte < at; byte++)
        column += ((*byte & 0xc0) != 0x80) + ((*byte & 0xf8) == 0xf0);
    return column;
}

static struct rf_edit replacing(struct rf_report_view *view, const char *file, struct span span, const char *text) {
    return (struct rf_edit){file, text, span.line, column_of(view, file, span.line, span.text.data),
                            column_of(view, file, span.line, span.text.data + span.text.size)};
}

static bool is_builtin(const struct call *call) { return find(call->name.text, "__atomic_"); }
static bool is_of_c(const struct call *call) {
    return find(call->name.text, "atomic_") && !find(call->name.text, "std::");
}

/* In the manner of the call, or of the argument that it replaces. */
static const char *spell(struct rf_pool *pool, const struct call *call, struct rf_bytes old,
                         const struct rf_source_change *change) {
    const char *name = rf_name_of_order(change->needed);
    bool is_literal = spells(old, change->written);
    if (is_literal ? !find(old, "__ATOMIC_") : !is_builtin(call))
        return is_literal ? rf_pool_text(pool, "%.*s%s", (int)(old.size - strlen(rf_name_of_order(change->written))),
                                         old.data, name)
                          : rf_pool_text(pool, "%smemory_order_%s", is_of_c(call) ? "" : "std::", name);
    char *text = rf_pool_text(pool, "__ATOMIC_%s", name);
    for (char *at = text; *at; at++) *at = (char)(*at >= 'a' ? *at - 'a' + 'A' : *at);
    return text;
}

static bool is_standard(const struct call *call, struct rf_pool *pool) {
    const char *name = rf_pool_copy(pool, call->name.text.data, call->name.text.size);
    return rf_name_is_among(name, "atomic_* std::atomic_* __atomic_* load store exchange compare_exchange_* fetch_* "
                                  "test test_and_set clear wait");
}

/* The argument that holds the order. A compare-and-swap may have one for both of its own. */
static const struct span *order_of(const struct call *call, const struct rf_source_change *change, bool standard,
                                   bool *shared) {
    *shared = false;
    if (standard && call->count) {
        bool is_cas = rf_is_cas(change->operation);
        *shared = is_cas && call->count == 3;
        uint32_t back = is_cas && !*shared && change->kind == RF_CHANGE_ORDER ? 2 : 1;
        return back <= call->count && is_name(call->arguments[call->count - back].text)
                   ? &call->arguments[call->count - back]
                   : NULL;
    }
    const struct span *found = NULL;
    for (uint32_t i = 0; i < call->count; i++) {
        if (!spells(call->arguments[i].text, change->written)) continue;
        if (found) return NULL;
        found = &call->arguments[i];
    }
    return found;
}

static bool edit_order(struct rf_report_view *view, const struct call *call, const struct rf_source_change *change,
                       struct rf_edit *edit) {
    bool shared;
    const struct span *argument = order_of(call, change, is_standard(call, view->pool), &shared);
    if (!argument) return false;
    const char *text = spell(view->pool, call, argument->text, change);
    *edit = replacing(view, change->file, *argument, text);
    if (shared && change->kind == RF_CHANGE_FAILURE_ORDER) {
        edit->column = edit->end_column;
        edit->text = rf_pool_text(view->pool, ", %s", text);
    }
    return true;
}

/* Only beside a statement of its own, which does nothing but the call and perhaps keep its result. */
static bool edit_fence(struct rf_report_view *view, const struct call *call, const struct rf_source_change *change,
                       struct rf_edit *edit) {
    struct rf_bytes line = rf_source_line(view, change->file, change->line), code = rf_trimmed(line), before = {0};
    for (uint32_t up = change->line - 1; up && (!before.size || *before.data == '#'); up--)
        before = rf_trimmed(code_of(view, change->file, up));
    struct rf_bytes start = {code.data, (size_t)(call->name.text.data - code.data)}, rest = rf_trimmed(call->end.text);
    if (!is_standard(call, view->pool) || !before.size || !is_one_of(before.data[before.size - 1], ";{}/") ||
        !rf_bytes_are(rest, ";") || word_length(start, " \t.->:*=[]") != start.size || find(start, "return") ||
        find(start, "else"))
        return false;
    const char *fence = rf_pool_text(view->pool, "%satomic_thread_fence(%s);",
                                     is_builtin(call) ? "__"
                                     : is_of_c(call)  ? ""
                                                      : "std::",
                                     spell(view->pool, call, (struct rf_bytes){0}, change));
    int indent = (int)(code.data - line.data);
    if (change->kind == RF_FENCE_BEFORE) {
        *edit = replacing(view, change->file, (struct span){change->line, {code.data, 0}},
                          rf_pool_text(view->pool, "%s\n%.*s", fence, indent, line.data));
        return true;
    }
    struct rf_bytes last = rf_source_line(view, change->file, call->end.line);
    *edit = replacing(view, change->file, (struct span){call->end.line, {last.data + last.size, 0}},
                      rf_pool_text(view->pool, "\n%.*s%s", indent, line.data, fence));
    return true;
}

static bool edit_for(struct rf_report_view *view, const struct rf_source_change *change, struct rf_edit *edit) {
    struct call call;
    if (!parse_call(view, change->file, change->line, change->column, &call)) return false;
    if (change->kind <= RF_CHANGE_FAILURE_ORDER) return edit_order(view, &call, change, edit);
    if (change->kind != RF_MAKE_STRONG) return edit_fence(view, &call, change, edit);
    const char *weak = find(call.name.text, "_weak");
    if (weak) *edit = replacing(view, change->file, (struct span){change->line, {weak, strlen("_weak")}}, "_strong");
    return weak;
}

static bool clash(const struct rf_edit *a, const struct rf_edit *b) {
    return a->line == b->line && a->column < b->end_column && b->column < a->end_column && !strcmp(a->file, b->file);
}

uint32_t rf_edits_of(struct rf_report_view *view, const struct rf_repair *repair, struct rf_edit **edits) {
    *edits = rf_pool_take(view->pool, repair->count * sizeof **edits);
    for (uint32_t i = 0; i < repair->count; i++) {
        if (!edit_for(view, &repair->changes[i], &(*edits)[i])) return 0;
        for (uint32_t j = 0; j < i; j++)
            if (clash(&(*edits)[i], &(*edits)[j])) return 0;
    }
    return repair->count;
}
