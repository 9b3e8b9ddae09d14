/* suppressions.c: see suppressions.h. */
#include "supervisor/formats/suppressions.h"
#include "supervisor/formats/schedule_file.h"
#include "supervisor/report/report_view.h"
#include "supervisor/support/files.h"

#include <strings.h>

#define KIND(kind) (1U << (kind))

/* ThreadSanitizer's types. rf reports no leaked threads, but files written for both tools name them. */
static const struct {
    const char *name;
    uint32_t kinds;
    bool top_only;
} types[] = {
    {"race", KIND(RF_DATA_RACE) | KIND(RF_USE_AFTER_FREE), false},
    {"race_top", KIND(RF_DATA_RACE) | KIND(RF_USE_AFTER_FREE), true},
    {"mutex", KIND(RF_SYNC_MISUSE), false},
    {"called_from_lib", KIND(RF_DATA_RACE) | KIND(RF_SYNC_MISUSE), true},
    {"thread", 0, false},
    {"signal", KIND(RF_SIGNAL_RACE), false},
};

static bool find_type(struct rf_suppression *rule) {
    for (size_t i = 0; i < RF_COUNT(types); i++) {
        if (strcasecmp(rule->type, types[i].name) != 0) continue;
        rule->kinds = types[i].kinds;
        rule->top_only = types[i].top_only;
        return true;
    }
    for (unsigned kind = RF_DATA_RACE; kind < RF_FINDING_KIND_COUNT; kind++)
        if (!strcasecmp(rule->type, rf_name_of_finding(kind))) rule->kinds = KIND(kind);
    return rule->kinds;
}

/* A name may hold '#', as in {lambda()#1}, but never after a blank. */
static struct rf_bytes without_comment(struct rf_bytes line) {
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] == '#' && (!i || line.data[i - 1] == ' ' || line.data[i - 1] == '\t')) line.size = i;
    return rf_trimmed(line);
}

static const char *copy_trimmed(struct rf_pool *pool, const char *begin, const char *end) {
    struct rf_bytes text = rf_trimmed((struct rf_bytes){begin, (size_t)(end - begin)});
    return rf_pool_copy(pool, text.data, text.size);
}

const char *rf_suppressions_parse(struct rf_pool *pool, struct rf_bytes bytes, struct rf_suppressions *suppressions) {
    *suppressions = (struct rf_suppressions){0};
    if (memchr(bytes.data, 0, bytes.size)) return "it is UTF-16 or not text; save it as UTF-8";
    for (unsigned number = 1; bytes.size; number++) {
        /* Files that were joined have a byte order mark in the middle. */
        struct rf_bytes line = without_comment(rf_without_bom(rf_take_line(&bytes)));
        if (!line.size) continue;
        const char *colon = memchr(line.data, ':', line.size);
        if (!colon) return rf_pool_text(pool, "line %u: expected TYPE:PATTERN, as in race:my_function", number);
        struct rf_suppression rule = {.type = copy_trimmed(pool, line.data, colon), .line = number};
        rule.pattern = copy_trimmed(pool, colon + 1, line.data + line.size);
        if (!find_type(&rule))
            return rf_pool_text(pool,
                                "line %u: unknown type '%s'; use race, race_top, deadlock, mutex, called_from_lib "
                                "or a kind of finding",
                                number, rule.type);
        if (!*rule.pattern) return rf_pool_text(pool, "line %u: the pattern is empty; * matches everything", number);
        RF_POOL_APPEND(pool, suppressions->rules, suppressions->count, rule);
    }
    return NULL;
}

const char *rf_suppressions_named_in(struct rf_pool *pool, const char *options) {
    static const char separators[] = " ,:\n\t\r";
    const char *path = "";
    while (options && *(options += strspn(options, separators))) {
        const char *name = options, *value = strchrnul(name, '=');
        value += *value == '=';
        bool is_quoted = *value == '"' || *value == '\'';
        const char *end = is_quoted ? strchrnul(value + 1, *value) : value + strcspn(value, separators);
        value += is_quoted;
        if (rf_begins_with(name, "suppressions=")) path = rf_pool_copy(pool, value, (size_t)(end - value));
        options = end + (*end != 0);
    }
    return *path ? path : NULL;
}

bool rf_pattern_matches(const char *pattern, struct rf_bytes text) {
    bool anchored = *pattern == '^';
    pattern += anchored;
    if (!text.size) return false;
    for (;; anchored = false) {
        size_t length = strcspn(pattern, "*");
        if (!pattern[length] && length && pattern[length - 1] == '$') {
            length--;
            if (length > text.size || (anchored && length != text.size)) return false;
            return !memcmp(text.data + text.size - length, pattern, length);
        }
        const char *found = length ? memmem(text.data, text.size, pattern, length) : text.data;
        if (!found || (anchored && found != text.data)) return false;
        if (!pattern[length]) return true;
        text = (struct rf_bytes){found + length, text.size - (size_t)(found - text.data) - length};
        pattern += length + 1;
    }
}

/* Also tries the name up to each of `suffixes`: a function without its parameters, a variable without its member. */
static bool name_matches(const char *pattern, const char *name, const char *suffixes) {
    for (size_t length = 0;; length++) {
        length += strcspn(name + length, suffixes);
        if (rf_pattern_matches(pattern, (struct rf_bytes){name, length})) return true;
        if (!name[length]) return false;
    }
}

static bool stack_matches(const struct rf_suppression *rule, const struct rf_frame *stack) {
    RF_EACH_FRAME (frame, stack) {
        if (name_matches(rule->pattern, frame->function, "(") || name_matches(rule->pattern, frame->file, "") ||
            name_matches(rule->pattern, rf_path_name(frame->file), "") ||
            name_matches(rule->pattern, frame->object, ""))
            return true;
        if (rule->top_only) break;
    }
    return false;
}

static bool rule_matches(const struct rf_suppression *rule, const struct rf_report *report) {
    if (!(rule->kinds & KIND(report->verdict.kind))) return false;
    if (!strcmp(rule->pattern, "*") || name_matches(rule->pattern, report->object, "+#.[")) return true;
    uint32_t count = rule->top_only ? RF_MIN(report->party_count, 2U) : report->party_count;
    for (uint32_t i = 0; i < count; i++)
        if (stack_matches(rule, report->parties[i].stack)) return true;
    return false;
}

bool rf_suppressions_match(struct rf_suppressions *suppressions, const struct rf_report *report) {
    bool matched = false;
    for (size_t i = 0; i < suppressions->count; i++)
        if (rule_matches(&suppressions->rules[i], report)) matched = suppressions->rules[i].used = true;
    return matched;
}

bool rf_suppressions_cover(const struct rf_suppressions *suppressions, const struct rf_frame *frame) {
    for (size_t i = 0; i < suppressions->count; i++) {
        struct rf_suppression rule = suppressions->rules[i];
        rule.top_only = true;
        if (rule.kinds & KIND(RF_DATA_RACE) && stack_matches(&rule, frame)) return true;
    }
    return false;
}
