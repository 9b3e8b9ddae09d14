/* files.c: see files.h. */
#include "supervisor/support/files.h"
#include "supervisor/support/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int rf_load_file(struct rf_pool *pool, const char *path, size_t limit, struct rf_bytes *bytes) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return errno;
    struct rf_draft draft;
    FILE *out = rf_draft_open(&draft);
    int error = 0;
    for (size_t total = 0; !error;) {
        char block[4096]; /* `ulimit -s` may be low */
        ssize_t size = read(descriptor, block, sizeof block);
        if (size < 0) error = errno;
        if (size <= 0) break;
        total += fwrite(block, 1, (size_t)size, out);
        if (total > limit) error = EFBIG;
    }
    close(descriptor);
    *bytes = rf_draft_close(&draft, pool);
    return error;
}

int rf_write_fully(int descriptor, struct rf_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t size = write(descriptor, bytes.data + done, bytes.size - done);
        if (size < 0 && errno != EINTR) return errno;
        if (size > 0) done += (size_t)size;
    }
    return 0;
}

static int write_and_close(int descriptor, struct rf_bytes bytes) {
    if (descriptor < 0) return errno;
    int error = rf_write_fully(descriptor, bytes);
    return close(descriptor) && !error ? errno : error;
}

static int make_folders(struct rf_pool *pool, const char *folder) {
    if (!access(folder, F_OK)) return 0;
    char *path = rf_pool_text(pool, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (access(path, F_OK) && mkdir(path, 0777) && errno != EEXIST) return errno;
        *slash = '/';
    }
    return 0;
}

/* A file without a name leaves nothing behind if the writer is killed. Not every file system has them. */
static bool write_unnamed(struct rf_pool *pool, const char *folder, const char *name, struct rf_bytes bytes) {
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return false;
    const char *link = rf_pool_text(pool, "/proc/self/fd/%d", descriptor);
    bool written = !rf_write_fully(descriptor, bytes) && !linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    close(descriptor);
    return written;
}

/* Writes beside `path`, and then renames the result or removes it. */
static int write_beside(const char *path, struct rf_bytes bytes, bool keep) {
    struct rf_pool pool = {0};
    struct timespec now; /* process ids repeat between machines that share a folder */
    clock_gettime(CLOCK_REALTIME, &now);
    const char *folder = rf_path_folder(&pool, path);
    const char *name = rf_pool_text(&pool, "%s/.rf-%d-%ld.tmp", folder, getpid(), now.tv_nsec);
    int error = make_folders(&pool, folder);
    if (!error && !write_unnamed(&pool, folder, name, bytes))
        error = write_and_close(open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), bytes);
    if (!error && keep && rename(name, path)) error = errno;
    if (error || !keep) unlink(name);
    rf_pool_empty(&pool);
    return error;
}

static bool is_special(const char *path) {
    struct stat status;
    return !lstat(path, &status) && !S_ISREG(status.st_mode);
}

int rf_store_file(const char *path, struct rf_bytes bytes) {
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")) return rf_write_fully(STDOUT_FILENO, bytes);
    if (!strcmp(path, "/dev/stderr")) return rf_write_fully(STDERR_FILENO, bytes);
    if (is_special(path)) return write_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), bytes);
    return write_beside(path, bytes, true);
}

int rf_probe_file(const char *path) {
    struct stat status;
    if (!stat(path, &status) && S_ISDIR(status.st_mode)) return EISDIR;
    return !strcmp(path, "-") || is_special(path) ? 0 : write_beside(path, rf_bytes_of("\n"), false);
}

const char *rf_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *rf_path_folder(struct rf_pool *pool, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return ".";
    return slash == path ? "/" : rf_pool_copy(pool, path, (size_t)(slash - path));
}

const char *rf_path_join(struct rf_pool *pool, const char *folder, const char *path) {
    if (*path == '/' || !*folder) return path;
    return rf_pool_text(pool, "%s%s%s", folder, *rf_path_name(folder) ? "/" : "", path);
}

const char *rf_path_real(struct rf_pool *pool, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? rf_pool_text(pool, "%s", real) : NULL;
}

const char *rf_path_inside(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return length && !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1 : NULL;
}

const char *rf_path_between(struct rf_pool *pool, const char *from, const char *to) {
    const char *up = ".";
    for (;; from = rf_path_folder(pool, from), up = strcmp(up, ".") ? rf_path_join(pool, up, "..") : "..") {
        if (!strcmp(from, to)) return up;
        if (!strcmp(from, "/") || *from != '/') return to;
        const char *rest = rf_path_inside(from, to);
        if (rest) return rf_path_join(pool, up, rest);
    }
}
