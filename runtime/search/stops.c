/* stops.c: see stops.h. Verdicts are cached by site id, which outlasts an execution. */
#include "search/stops.h"

#include "base/arena.h"
#include "program/sites.h"

#include <string.h>

enum { CACHED = 1024 };

struct rf_stops {
    const char *patterns;
    uint32_t scanned; /* the last site */
    struct verdict {
        uint64_t site_id;
        bool stops;
    } cache[CACHED];
};

struct rf_stops *rf_stops_create(const char *patterns) {
    struct rf_stops *stops = rf_keep(sizeof *stops);
    stops->patterns = patterns;
    return stops;
}

static bool glob_matches(const char *pattern, const char *end, const char *name) {
    const char *star = NULL, *resume = NULL;
    for (;;) {
        if (pattern < end && *pattern == '*') {
            star = ++pattern;
            resume = name;
        } else if (pattern == end && (!*name || *name == '(')) {
            return true;
        } else if (pattern < end && *name && (*pattern == '?' || *pattern == *name)) {
            pattern++;
            name++;
        } else if (star && *resume) {
            pattern = star;
            name = ++resume;
        } else {
            return false;
        }
    }
}

bool rf_name_matches(const char *patterns, const char *name) {
    while (*patterns && *name) {
        patterns += strspn(patterns, ", ");
        const char *next = patterns + strcspn(patterns, ","), *end = next;
        while (end > patterns && end[-1] == ' ') end--;
        if (end > patterns && glob_matches(patterns, end, name)) return true;
        patterns = next;
    }
    return false;
}

static bool matches(const char *patterns, uint32_t site) {
    if (rf_name_matches(patterns, rf_site_callee(site))) return true;
    for (; site; site = rf_site_inlined_at(site))
        if (rf_name_matches(patterns, rf_site_place(site).function)) return true;
    return false;
}

bool rf_any_site_matches(const char *patterns) {
    for (uint32_t site = 1; site < rf_site_numbers.count; site++)
        if (matches(patterns, site)) return true;
    return false;
}

uint64_t rf_next_stop_point(struct rf_stops *stops) {
    while (stops->scanned + 1 < rf_site_numbers.count) {
        const struct rf_site *site = rf_site(++stops->scanned);
        const char *name =
            site->kind == RF_SITE_FUNCTION ? rf_site_place(stops->scanned).function : rf_site_callee(stops->scanned);
        if (rf_name_matches(stops->patterns, name)) return site->id;
    }
    return 0;
}

bool rf_is_stop(struct rf_stops *stops, uint32_t site) {
    if (!site) return false;
    uint64_t id = rf_site(site)->id;
    struct verdict *verdict = &stops->cache[id % CACHED];
    if (verdict->site_id != id) *verdict = (struct verdict){id, matches(stops->patterns, site)};
    return verdict->stops;
}
