/* command.h: the user's program, and what it is started with.
 *
 * Invariant: every worker of a command gets the same arguments, environment and input. The main thread's stack lies
 * below the first two, so its addresses are the same in the search, in shrinking and in a replay.
 */
#ifndef RF_SUPERVISOR_COMMAND_H
#define RF_SUPERVISOR_COMMAND_H

#include "supervisor/support/pool.h"

struct rf_command {
    const char *name;       /* as the user gave it; one without a slash is looked up in PATH */
    char *const *argv;      /* ends in null */
    const char *folder;     /* where it runs; null for here */
    char *const *variables; /* more of the environment, as NAME=VALUE, ending in null; or null */
    bool is_uninstrumented; /* the runtime is to be preloaded */

    /* Set by rf_command_prepare, which also makes `folder` a real path. */
    const char *path;
    char **environment;
};

/* Finds the program and checks that it can be a worker. Returns null or a message. */
const char *rf_command_prepare(struct rf_pool *pool, struct rf_command *command);

/* Whether this file is a program of RF_TESTs, which runs its own campaigns. */
bool rf_tests_itself(const char *path);

/* Null if no folder of PATH has it. */
const char *rf_find_in_path(struct rf_pool *pool, const char *name);

/* input.c: the program's standard input. */
struct rf_input {
    struct rf_bytes bytes;
    bool pending; /* still in a pipe, which is left alone until the program reads */
};

struct rf_input rf_input_from_stdin(struct rf_pool *pool);

/* Reads pending input to its end, giving up at `deadline`. Returns null or a message. */
const char *rf_input_complete(struct rf_pool *pool, struct rf_input *input, uint64_t deadline);

#endif
