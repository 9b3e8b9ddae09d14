/* files.h: reading and writing whole files.
 *
 * Invariant: a regular file appears under its name complete or not at all, whenever the writer dies.
 * Functions that return an int return 0 or an errno value.
 */
#ifndef RF_SUPERVISOR_SUPPORT_FILES_H
#define RF_SUPERVISOR_SUPPORT_FILES_H

#include "supervisor/support/pool.h"

/* EFBIG past `limit`. The bytes are followed by a null one. */
int rf_load_file(struct rf_pool *pool, const char *path, size_t limit, struct rf_bytes *bytes);

/* Makes missing folders. "-" is standard output; a device, pipe or link is written in place. */
int rf_store_file(const char *path, struct rf_bytes bytes);

/* Whether rf_store_file is likely to succeed; leaves only the folders behind. */
int rf_probe_file(const char *path);

int rf_write_fully(int descriptor, struct rf_bytes bytes);

const char *rf_path_name(const char *path);
const char *rf_path_folder(struct rf_pool *pool, const char *path);
const char *rf_path_join(struct rf_pool *pool, const char *folder, const char *path); /* an absolute path stays */
const char *rf_path_real(struct rf_pool *pool, const char *path);                     /* null if it does not exist */
const char *rf_path_inside(const char *folder, const char *path); /* the rest of the path; null if it is outside */
const char *rf_path_between(struct rf_pool *pool, const char *from, const char *to); /* of two real paths */

#endif
