/* record.h: how `rf test` learns what its command runs. Each instrumented program writes down its *launch*, and then
 * runs as it always does. RF_RECORD_VARIABLE names a folder, which holds:
 *
 *   begun          hashes of rf test's own variables, and the inode of --out; its time is when the command began
 *   ID.launch      the program, its arguments, folder and new variables, and the files around it; IDs sort by time
 *   ID.status      its exit status, unless a signal has ended it
 *   ID.input       what it could read on its standard input
 *   copies/        the contents of files, each version once
 *
 * Invariant: the program cannot tell, but for a pipe that stands in for its input. A launch that cannot be written
 * down ends the program with status 2, so that none goes unsearched.
 */
#ifndef RF_SUPERVISOR_SUITE_RECORD_H
#define RF_SUPERVISOR_SUITE_RECORD_H

#include "supervisor/formats/sealed.h"
#include "supervisor/options/options.h"

#include <sys/stat.h>

enum { RF_NO_EXIT_STATUS = -1, RF_LARGEST_COPY = 256 << 20 };

struct rf_record {
    const char *folder;
    struct timespec begun;
    uint64_t out_inode;
    const uint64_t *variables;
    size_t variable_count;
};

struct rf_seen_file {
    const char *path;
    const char *content; /* a name in copies/, a link's target, or empty */
    uint32_t mode;
};

/* The files around a program at one moment. */
struct rf_surroundings {
    struct rf_word_list roots;  /* its folder, and the paths that it is given */
    struct rf_seen_file *fresh; /* what is named, or has changed since the command began; folders come first */
    size_t fresh_count;
    const char *index; /* in copies/: the hashes of all paths below the roots; empty if they were too many */
};

struct rf_launch {
    const char *id, *program, *folder;
    struct rf_word_list arguments, variables; /* the first from argv[0] on */
    bool is_campaign;
    struct rf_word_list options; /* of an `rf run` that the command has made of it */
    struct rf_surroundings files;
    int status;
    const char *scene; /* or null */
};

/* record.c. The first, in rf test, makes the folder; it returns 0 or an errno value. */
int rf_record_begin(struct rf_pool *pool, const char *out, struct rf_record *record);

/* Writes down this process's launch. Returns what is to be told if it ends by _exit. */
void (*rf_record_self(const char *folder, char *const *argv))(int status, void *unused);

/* The same for `rf run`, of the program that it is about to search. */
void rf_record_campaign(const char *folder, const char *program, char *const *argv, char *const *options, size_t count);

/* Null, or what is wrong with it. */
const char *rf_load_launch(struct rf_pool *pool, const struct rf_record *record, const char *id,
                           struct rf_launch *launch);

/* tap.c. Has what this process can read on its standard input written to a file. False if that fails. */
bool rf_tap_input(const char *path);

/* scene.c. The first returns 0 or an errno value. The second, once the command has ended, sets `scene` of each launch
 * whose files are no longer as they were, and may move `folder` and `program` to what there still is. */
int rf_look_around(struct rf_pool *pool, const struct rf_record *record, struct rf_launch *launch);
const char *rf_make_scenes(struct rf_pool *pool, const struct rf_record *record, const char *home,
                           struct rf_launch *launches, size_t count);

#endif
