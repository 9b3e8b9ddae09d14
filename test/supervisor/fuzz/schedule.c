/* A schedule file that parses prints to one that parses to the same. */
// cflags: -D_GNU_SOURCE
#include "supervisor/formats/schedule_file.h"

#include <stdlib.h>

static void check(struct rf_pool *pool, struct rf_bytes bytes) {
    struct rf_schedule_file file;
    if (rf_schedule_parse(pool, bytes, &file)) return;
    struct rf_bytes printed = rf_schedule_print(pool, &file);
    if (rf_schedule_parse(pool, printed, &file)) abort();
    if (!rf_bytes_are(rf_schedule_print(pool, &file), printed.data)) abort();
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    struct rf_pool pool = {0};
    struct rf_bytes bytes = {data, size};
    check(&pool, bytes);
    /* No mutation finds a checksum, so the lines are also tried under a right one. */
    rf_take_line(&bytes);
    const char *end = memmem(bytes.data, bytes.size, "\nend ", 5);
    if (end) check(&pool, rf_seal(&pool, RF_SCHEDULE_FORMAT, (struct rf_bytes){bytes.data, end + 1 - bytes.data}));
    rf_pool_empty(&pool);
    return 0;
}
