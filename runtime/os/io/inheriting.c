/* inheriting.c: descriptors that reach another program, by an exec or over a socket.
 *
 * Invariant: a descriptor is known again by its file, since a shell in between may have renumbered it. Only those that
 * have no file of their own, such as an eventfd, go by their numbers.
 */
#include "os/io/descriptors.h"

#include <fcntl.h>

static RF_WORLD struct rf_table bequests;

/* rf opens the output with flags of its own, so the program's own /dev/null is another. */
static uint64_t key_of(long fd, const struct stat *status) {
    bool is_conduit = S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode);
    long detail = is_conduit ? 0 : status->st_mode & S_IFMT ? rf_syscall(SYS_fcntl, fd, F_GETFL) : fd;
    return rf_combine(rf_file_identity(status->st_dev, status->st_ino), (uint64_t)detail) | 1;
}

void rf_bequeath_descriptors(void) {
    for (long fd = 0; fd < rf_descriptor_limit(); fd++) {
        struct rf_descriptor descriptor = rf_known_descriptor(fd);
        bool is_standard = descriptor.kind == RF_FD_OUTPUT || descriptor.kind == RF_FD_INPUT;
        bool is_made = descriptor.kind > RF_FD_FILE && rf_in_zone((uintptr_t)descriptor.conduit, RF_ZONE_EXECUTION);
        struct stat status = {0};
        if ((!is_standard && !is_made) || rf_syscall(SYS_fstat, fd, &status)) continue;
        struct rf_descriptor *bequest = rf_alloc(sizeof *bequest);
        *bequest = (struct rf_descriptor){is_made ? descriptor.conduit : NULL, .kind = descriptor.kind};
        rf_table_put(&bequests, key_of(fd, &status), (uintptr_t)bequest);
    }
}

bool rf_find_bequest(long fd, const struct stat *status, struct rf_descriptor *descriptor) {
    const struct rf_descriptor *bequest =
        bequests.count ? (const struct rf_descriptor *)rf_table_get(&bequests, key_of(fd, status)) : NULL;
    if (bequest) *descriptor = *bequest;
    return bequest;
}
