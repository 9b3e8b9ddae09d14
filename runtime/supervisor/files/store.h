/* store.h: the folder in which a task's workers keep their files under --files=undo (protocol/files.h).
 *
 * Invariant: a store is locked while its supervisor lives. One that is not was left by a kill, and the next task
 * removes it, after finishing or taking back a commit that had begun.
 */
#ifndef RF_SUPERVISOR_FILES_STORE_H
#define RF_SUPERVISOR_FILES_STORE_H

#include "protocol/files.h"
#include "supervisor/support/pool.h"

struct rf_file_store {
    const char *path; /* null if there is none */
    int lock;
    unsigned workers;
    bool is_private;             /* nothing leaves it, not even a log */
    struct rf_file_marks *marks; /* of those that are gone */
};

/* Leaves the path null if no folder will take one. `spare` is the last resort, or null. */
void rf_store_open(struct rf_pool *pool, struct rf_file_store *store, const char *spare);

/* Names a new worker's folder, and returns its number. */
unsigned rf_store_admit(struct rf_file_store *store, char folder[RF_STORE_PATH]);
void rf_store_note_marks(struct rf_file_store *store, const struct rf_file_marks *marks);
void rf_store_dismiss(const struct rf_file_store *store, unsigned worker); /* which has ended */

/* Appends to the logs, and if the task `is_clean` first commits a worker's result. Then removes the store. Returns
 * null or a message. */
const char *rf_store_close(struct rf_pool *pool, struct rf_file_store *store, bool is_clean);

/* commit.c. Both return null or a message. A commit that fails while it only prepares changes nothing. */
const char *rf_commit(struct rf_pool *pool, const struct rf_file_store *store, const char *worker_folder);
const char *rf_recover_commit(struct rf_pool *pool, const char *store);

#endif
