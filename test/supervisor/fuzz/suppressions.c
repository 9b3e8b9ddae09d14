/* Any file is rules or an error, and a pattern without anchors matches the file that holds it. */
#include "supervisor/formats/suppressions.h"
#include "supervisor/support/escape.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    struct rf_pool pool = {0};
    struct rf_suppressions suppressions;
    rf_suppressions_parse(&pool, (struct rf_bytes){data, size}, &suppressions);
    for (size_t i = 0; i < suppressions.count; i++) {
        const char *pattern = suppressions.rules[i].pattern;
        if (!rf_pattern_matches(pattern, (struct rf_bytes){data, size}) && !strpbrk(pattern, "^$")) abort();
    }
    rf_pool_empty(&pool);
    return 0;
}
