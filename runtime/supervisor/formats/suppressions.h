/* suppressions.h: findings that the user does not want to hear of, in ThreadSanitizer's syntax.
 *
 * Invariant: a line that cannot be understood is an error, never a rule that silently matches nothing.
 */
#ifndef RF_SUPERVISOR_FORMATS_SUPPRESSIONS_H
#define RF_SUPERVISOR_FORMATS_SUPPRESSIONS_H

#include "protocol/finding.h"
#include "supervisor/support/pool.h"

struct rf_suppression {
    const char *type, *pattern;
    uint32_t kinds; /* a bit for each enum rf_finding_kind that it applies to */
    unsigned line;
    bool top_only, used;
};

struct rf_suppressions {
    struct rf_suppression *rules;
    size_t count;
};

/* Null, or what is wrong, as "line 3: ...". */
const char *rf_suppressions_parse(struct rf_pool *pool, struct rf_bytes bytes, struct rf_suppressions *suppressions);

/* The file that a sanitizer's options name, or null. They may be null. */
const char *rf_suppressions_named_in(struct rf_pool *pool, const char *options);

/* Marks every rule that matches as used. */
bool rf_suppressions_match(struct rf_suppressions *suppressions, const struct rf_report *report);

/* Whether every race is suppressed that has this innermost frame, whatever its callers and its other access. */
bool rf_suppressions_cover(const struct rf_suppressions *suppressions, const struct rf_frame *frame);

/* A pattern matches any part of the text; `*` stands for any run of bytes, and `^` and `$` for the text's ends. */
bool rf_pattern_matches(const char *pattern, struct rf_bytes text);

#endif
