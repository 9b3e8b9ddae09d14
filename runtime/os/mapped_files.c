/* mapped_files.c: system calls on a file against accesses to its mappings.
 *
 * Invariant: once there are threads, a call that could conflict with such an access makes the execution approximate.
 */
#include "base/table.h"
#include "memory/sharing.h"
#include "os/handlers.h"
#include "os/io/descriptors.h"
#include "sched/storage.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>

/* By a descriptor's `file`: the world address of a file that has been mapped shared, or ONLY_PRIVATELY. */
static RF_WORLD struct rf_table mapped_files;
enum { ONLY_PRIVATELY = 1 };

void rf_note_mapped_file(uint64_t file, uintptr_t address) {
    const struct rf_shared_range *range = rf_range_of(address);
    if (file && (range || !rf_table_get(&mapped_files, file)))
        rf_table_put(&mapped_files, file, range ? range->world - rf_offset_in_object(range->world) : ONLY_PRIVATELY);
}

/* The bytes from `start` to `end` are known to change, so this process's accesses to them are tried on both sides of
 * the call. Those of other processes are not, nor those through a private mapping. */
static void meet_file(struct rf_thread *self, uint64_t file, bool changes, size_t start, size_t end) {
    uintptr_t world = file ? rf_table_get(&mapped_files, file) : 0;
    if (!world || (world == ONLY_PRIVATELY && !changes)) return;
    rf_approximate("the order of system calls on a file and accesses to its mappings");
    for (uint32_t i = 0; i < rf_sharing.count; i++) {
        struct rf_shared_range range = rf_sharing.ranges[i];
        size_t offset = rf_offset_in_object(range.world), from = RF_MAX(rf_align_down(start, RF_PAGE), offset);
        size_t to = RF_MIN(end, offset + (range.end - range.start));
        if (range.world - offset == world && from < to) rf_change_pages(self, range.start + (from - offset), to - from);
    }
}

static void meet_descriptor(struct rf_thread *self, long fd, bool changes, size_t start, size_t end) {
    meet_file(self, rf_descriptor(fd).file, changes, start, end);
}

static void meet_path(struct rf_thread *self, long folder, long path) {
    struct stat status = {0};
    if (!rf_pass(&(struct rf_system_call){self, SYS_newfstatat, .a = {folder, path, (long)&status}}))
        meet_file(self, rf_file_identity(status.st_dev, status.st_ino), true, 0, SIZE_MAX);
}

void rf_meet_mappings(const struct rf_system_call *call) {
    if (!mapped_files.count || !rf_is_threaded()) return;
    struct rf_thread *self = call->self;
    const long *a = call->a;
    switch (call->number) {
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2: meet_descriptor(self, a[0], false, 0, 0); break;
    case SYS_write:
    case SYS_writev:
    case SYS_pwritev:
    case SYS_pwritev2: meet_descriptor(self, a[0], true, 0, 0); break;
    case SYS_pwrite64: meet_descriptor(self, a[0], true, (size_t)a[3], (size_t)a[3] + (size_t)a[2]); break;
    case SYS_ftruncate:
    case SYS_fallocate: meet_descriptor(self, a[0], true, 0, SIZE_MAX); break;
    case SYS_truncate: meet_path(self, AT_FDCWD, a[0]); break;
    case SYS_openat:
    case SYS_openat2: {
        bool has_how = call->number == SYS_openat2 && a[2] && (size_t)a[3] >= sizeof(struct open_how);
        if ((has_how ? (long)((const struct open_how *)a[2])->flags : a[2]) & O_TRUNC) meet_path(self, a[0], a[1]);
        break;
    }
    case SYS_sendfile:
        meet_descriptor(self, a[1], false, 0, 0);
        meet_descriptor(self, a[0], true, 0, 0);
        break;
    case SYS_splice:
    case SYS_copy_file_range:
        meet_descriptor(self, a[0], false, 0, 0);
        meet_descriptor(self, a[2], true, 0, 0);
        break;
    default: break;
    }
}
