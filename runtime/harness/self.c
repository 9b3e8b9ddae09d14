/* self.c: a program as its own supervisor, from RF_OPTIONS or from a harness.
 *
 * Invariant: this may run before any constructor, so it relies on nothing but libc.
 */
#include "harness/harness.h"
#include "protocol/channel.h"
#include "supervisor/outputs.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"

#include <stdlib.h>

/* A schedule must name the file, not the link to it that only this process has, unless the file is gone. */
struct rf_command rf_own_command(struct rf_pool *pool, char *const *argv) {
    const char *link = "/proc/self/exe", *real = rf_path_real(pool, link);
    return (struct rf_command){.name = real ? real : link, .argv = argv};
}

int rf_supervise_self(const char *text, char **argv) {
    struct rf_pool pool = {0};
    struct rf_options options;
    const char *error = rf_options_from_variable(&pool, &options, text);

    struct rf_command command = rf_own_command(&pool, argv);
    int status = RF_STATUS_CLEAN;
    if (error) {
        status = rf_reject_options(&options, error);
    } else if (options.version) {
        puts("rf " RF_VERSION);
    } else if (options.help) {
        puts("This program was built with rf, and tests itself with these options:");
        rf_print_options(stdout, RF_VERB_RUN, 0);
    } else {
        status = rf_supervise_campaign(&options, &command);
    }
    fflush(stdout);
    rf_pool_empty(&pool);
    return status;
}
