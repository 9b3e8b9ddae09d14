/* trees.c: see trees.h. */
#include "base/trees.h"
#include "arch/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

long rf_open_folder(long at, const char *path) {
    return rf_syscall(SYS_openat, at, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

const struct dirent64 *rf_next_entry(struct rf_folder_reader *reader) {
    for (;;) {
        if (reader->at >= reader->size) {
            reader->at = 0;
            reader->size = reader->fd < 0
                               ? reader->fd
                               : rf_syscall(SYS_getdents64, reader->fd, reader->buffer, sizeof reader->buffer);
        }
        if (reader->size <= 0) break;
        const struct dirent64 *entry = (const struct dirent64 *)(reader->buffer + reader->at);
        reader->at += entry->d_reclen;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) return entry;
    }
    if (reader->fd >= 0) rf_syscall(SYS_close, reader->fd);
    return NULL;
}

long rf_remove_tree(long at, const char *path) {
    long error = rf_syscall(SYS_unlinkat, at, path, 0);
    if (error == -EISDIR) error = rf_syscall(SYS_unlinkat, at, path, AT_REMOVEDIR);
    if (error != -ENOTEMPTY && error != -EEXIST) return error == -ENOENT ? 0 : error;
    rf_syscall(SYS_fchmodat, at, path, S_IRWXU);
    struct rf_folder_reader reader = {.fd = rf_open_folder(at, path)};
    for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));) rf_remove_tree(reader.fd, entry->d_name);
    return rf_syscall(SYS_unlinkat, at, path, AT_REMOVEDIR);
}

/* For a file system without sendfile, or a destination that is open for appending. */
static long copy_block(long from, uint64_t *offset, uint64_t size, long to) {
    char block[1024];
    long done = rf_syscall(SYS_pread64, from, block, RF_MIN(size, sizeof block), *offset);
    if (done > 0) done = rf_syscall(SYS_write, to, block, done);
    *offset += (uint64_t)RF_MAX(done, 0);
    return done;
}

long rf_copy_bytes(long from, uint64_t offset, uint64_t size, long to) {
    for (uint64_t end = offset + size; offset < end;) {
        long done = rf_syscall(SYS_sendfile, to, from, &offset, RF_MIN(end - offset, 1U << 30));
        if (done == -EINVAL || done == -ENOSYS) done = copy_block(from, &offset, end - offset, to);
        if (done <= 0 && done != -EINTR) return done;
    }
    return 0;
}

long rf_copy_contents(long from, uint64_t size, long to) {
    enum { MAY_BE_SPARSE = 1 << 20 };
    for (long start = 0, end; (uint64_t)start < size; start = end) {
        long data = size < MAY_BE_SPARSE ? -EINVAL : rf_syscall(SYS_lseek, from, start, SEEK_DATA);
        if (data == -ENXIO || data >= (long)size) break;
        end = data < 0 ? 0 : rf_syscall(SYS_lseek, from, start = data, SEEK_HOLE);
        if (end <= start || (uint64_t)end > size) end = (long)size;
        rf_syscall(SYS_lseek, to, start, SEEK_SET);
        long error = rf_copy_bytes(from, (uint64_t)start, (uint64_t)(end - start), to);
        if (error) return error;
    }
    return 0;
}

void rf_copy_attributes(const char *from, const char *to) {
    char names[512] = "", value[1024];
    long size = rf_syscall(SYS_llistxattr, from, names, sizeof names);
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        long length = rf_syscall(SYS_lgetxattr, from, name, value, sizeof value);
        if (length >= 0) rf_syscall(SYS_lsetxattr, to, name, value, length, 0);
    }
}
