/* Any text is options or an error, and the options that a schedule stores come back the same. */
#include "supervisor/options/options.h"
#include "supervisor/support/escape.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    struct rf_pool pool = {0};
    struct rf_options options, again;
    rf_options_init(&options);
    rf_options_init(&again);
    if (!rf_options_parse_text(&pool, &options, (struct rf_bytes){data, size})) {
        char **stored = rf_options_stored(&pool, &options);
        if (rf_options_parse_all(&pool, &again, RF_VERB_STORED, stored)) abort();
        if (strcmp(rf_shell_words(&pool, stored), rf_shell_words(&pool, rf_options_stored(&pool, &again))) != 0)
            abort();
    }
    rf_pool_empty(&pool);
    return 0;
}
