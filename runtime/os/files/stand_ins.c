/* stand_ins.c: making the upper files that stand in for lower ones.
 *
 * Invariant: the kernel lets the program do with a stand-in what it would with the lower file. So where the stand-in
 * cannot have the same owner, its owner's permissions are those that this user has below.
 */
#include "base/trees.h"
#include "os/files/places.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MQUEUE_MAGIC = 0x19800202, CONFIGFS_MAGIC = 0x62656570 };

static const char *or_root(const char *path) { return *path ? path : "/"; }

static bool covers(const char *path) {
    static const unsigned long kernels[] = {PROC_SUPER_MAGIC,    SYSFS_MAGIC,    DEVPTS_SUPER_MAGIC, CGROUP_SUPER_MAGIC,
                                            CGROUP2_SUPER_MAGIC, DEBUGFS_MAGIC,  TRACEFS_MAGIC,      BPF_FS_MAGIC,
                                            SECURITYFS_MAGIC,    SELINUX_MAGIC,  HUGETLBFS_MAGIC,    EFIVARFS_MAGIC,
                                            MQUEUE_MAGIC,        CONFIGFS_MAGIC, BINFMTFS_MAGIC,     PSTOREFS_MAGIC};
    struct statfs system = {0};
    if (rf_syscall(SYS_statfs, or_root(path), &system) || system.f_flags & ST_RDONLY) return false;
    for (size_t i = 0; i < RF_COUNT(kernels); i++)
        if ((unsigned long)system.f_type == kernels[i]) return false;
    return true;
}

static char *parent_of(struct rf_place *place, const char *path) {
    *strrchr(rf_join(place->spare, path, "", ""), '/') = 0;
    return place->spare;
}

bool rf_is_covered(struct rf_place *place) {
    const struct stat *status = &place->status;
    if (place->is_upper || place->is_opaque) return place->is_upper;
    if (place->folder && (!status->st_mode || status->st_dev == place->folder->device))
        return place->folder->lower->is_covered;
    return covers(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode) ? place->real : parent_of(place, place->real));
}

bool rf_is_worth_copying(struct rf_place *place) {
    enum { LARGE = 16 << 20 }; /* such a file may well be one that nobody writes */
    return place->status.st_size < LARGE && rf_is_covered(place) &&
           (place->status.st_uid == (uid_t)rf_syscall(SYS_geteuid) ||
            !rf_syscall(SYS_faccessat, AT_FDCWD, place->real, W_OK));
}

static uint32_t own_permissions(const char *path) {
    uint32_t mode = 0;
    for (int right = X_OK; right <= R_OK; right *= 2)
        if (!rf_syscall(SYS_faccessat, AT_FDCWD, path, right)) mode |= (uint32_t)right << 6;
    return mode;
}

/* `target` is a link's, or the path of the file that gets another name. */
static long make(const char *path, mode_t type, const char *target) {
    switch (type) {
    case 0: return rf_syscall(SYS_linkat, AT_FDCWD, target, AT_FDCWD, path, 0);
    case S_IFLNK: return rf_syscall(SYS_symlinkat, target, AT_FDCWD, path);
    case S_IFDIR: return rf_syscall(SYS_mkdirat, AT_FDCWD, path, S_IRWXU);
    case S_IFREG:
    case S_IFSOCK: return rf_syscall(SYS_mknodat, AT_FDCWD, path, type | S_IRUSR | S_IWUSR, 0);
    default: return rf_syscall(SYS_mknodat, AT_FDCWD, path, S_IFIFO, 0); /* the lower one is what gets opened */
    }
}

/* Its folder's permissions are meant for the program. */
static long make_entry(struct rf_place *place, mode_t type, const char *target) {
    long error = make(place->real, type, target);
    struct stat status;
    const char *folder = parent_of(place, place->real);
    if (error != -EACCES || rf_lstat(folder, &status)) return error;
    rf_syscall(SYS_fchmodat, AT_FDCWD, folder, S_IRWXU);
    error = make(place->real, type, target);
    rf_syscall(SYS_fchmodat, AT_FDCWD, folder, status.st_mode & ALLPERMS);
    return error;
}

static long imitate(const char *upper, const char *lower, const struct stat *found) {
    mode_t mode = found->st_mode & ALLPERMS;
    if (S_ISREG(found->st_mode)) {
        rf_syscall(SYS_fchmodat, AT_FDCWD, upper, S_IRUSR | S_IWUSR);
        long error = rf_syscall(SYS_truncate, upper, found->st_size);
        if (error) return error;
    }
    rf_copy_attributes(lower, upper);
    if (rf_syscall(SYS_fchownat, AT_FDCWD, upper, found->st_uid, found->st_gid, AT_SYMLINK_NOFOLLOW)) {
        rf_syscall(SYS_fchownat, AT_FDCWD, upper, -1, found->st_gid, AT_SYMLINK_NOFOLLOW);
        if (found->st_uid != (uid_t)rf_syscall(SYS_geteuid))
            mode = (mode & ~(mode_t)(S_IRWXU | S_ISUID)) | own_permissions(lower);
    }
    if (!S_ISLNK(found->st_mode)) rf_syscall(SYS_fchmodat, AT_FDCWD, upper, mode);
    return rf_syscall(SYS_utimensat, AT_FDCWD, upper, ((struct timespec[]){found->st_atim, found->st_mtim}),
                      AT_SYMLINK_NOFOLLOW);
}

/* For a file that has just been made. Null after a failure. */
static struct rf_node *adopt(const char *upper, const char *lower, const struct stat *found, const char *path) {
    bool is_folder = S_ISDIR(found->st_mode);
    struct rf_layer *layer = is_folder ? &rf_overlay->skeleton : &rf_overlay->passing;
    struct stat made = {0};
    long error = imitate(upper, or_root(lower), found);
    if (!error) error = rf_lstat(upper, &made);
    if (error) return rf_overlay_fail("make a private copy of", lower, error), NULL;
    struct rf_origin *origin = rf_layer_take(layer, sizeof *origin);
    const char *lower_copy = rf_layer_copy(layer, lower), *path_copy = is_folder ? rf_layer_copy(layer, path) : NULL;
    struct rf_node *node = origin && lower_copy ? rf_add_node(layer, &made) : NULL;
    if (!node) return NULL;
    *origin = (struct rf_origin){lower_copy,
                                 {found->st_mode, found->st_uid, found->st_gid},
                                 {made.st_mode, made.st_uid, made.st_gid},
                                 found->st_mtim,
                                 (uint64_t)found->st_size,
                                 (uint64_t)found->st_blocks,
                                 found->st_nlink,
                                 is_folder && covers(lower)};
    *node = (struct rf_node){node->next,
                             found->st_dev,
                             found->st_ino,
                             path_copy,
                             origin,
                             .more_links = (int32_t)(found->st_nlink - made.st_nlink),
                             .is_hollow = S_ISREG(found->st_mode) && found->st_size};
    return rf_bind(layer, RF_BY_LOWER, rf_identity_key(found), node) ? node : NULL;
}

long rf_make_top(struct rf_place *place) {
    if (!*rf_overlay->folder) return rf_overlay_fail("keep an execution's files in", "/tmp or $TMPDIR", -EACCES);
    const char *const folders[] = {rf_overlay->folder, rf_own_path(place->spare, "now"), rf_overlay->root};
    for (size_t i = 0; i < RF_COUNT(folders); i++) {
        long error = make(folders[i], S_IFDIR, NULL);
        if (error && error != -EEXIST) return rf_overlay_fail("keep an execution's files in", folders[0], error);
        rf_syscall(SYS_fchmodat, AT_FDCWD, folders[i], S_IRWXU | S_IXGRP | S_IXOTH);
    }
    struct stat root = {0};
    rf_lstat("/", &root);
    rf_overlay->top = adopt(rf_overlay->root, "", &root, "");
    return rf_overlay->top ? 0 : -ENOMEM;
}

static struct rf_node *make_anchor(struct rf_place *place, const char *lower) {
    const struct stat *found = &place->status;
    char anchor[RF_ANCHOR_PATH];
    uint32_t number = ++rf_overlay->anchors;
    long size = S_ISLNK(found->st_mode) ? rf_syscall(SYS_readlinkat, AT_FDCWD, lower, place->spare, PATH_MAX) : 0;
    place->spare[RF_MAX(size, 0)] = 0;
    long error =
        make(rf_anchor_path(anchor, &(struct rf_node){.anchor = number}), found->st_mode & S_IFMT, place->spare);
    if (error) return rf_overlay_fail("make a private copy of", lower, error), NULL;
    struct rf_node *node = adopt(anchor, lower, found, NULL);
    if (!node) return NULL;
    node->anchor = number;
    if (!rf_file_mark(rf_overlay->marks, RF_MARK_OPENED, rf_combine(node->device, node->inode), false)) return node;
    rf_overlay->outdated++;
    return rf_fill(node) ? NULL : node;
}

long rf_stand_in(struct rf_place *place) {
    const char *lower = rf_join(place->lower, place->real, "", "");
    bool is_folder = S_ISDIR(place->status.st_mode);
    struct rf_node *node = NULL;
    long error = 0;
    rf_join(place->real, rf_overlay->root, place->path, "");
    if (is_folder) {
        if (!(error = make_entry(place, S_IFDIR, NULL))) node = adopt(place->real, lower, &place->status, place->path);
    } else if (place->status.st_mode) {
        char anchor[RF_ANCHOR_PATH];
        if (!(node = rf_lower_node(&place->status))) node = make_anchor(place, lower);
        if (node) error = make_entry(place, 0, rf_anchor_path(anchor, node));
    }
    if (error) return rf_overlay_fail("make a private copy of", lower, error);
    if ((place->status.st_mode && !node) || !rf_add_claim(place->folder, place->name, node)) return -ENOMEM;
    place->is_upper = true;
    place->node = node;
    if (!node) return 0;
    (is_folder ? place->folder : node)->more_links--; /* the upper tree counts this link from now on */
    return rf_lstat(place->real, &place->status);
}

long rf_open_anchor(const struct rf_node *node, long flags) {
    char anchor[RF_ANCHOR_PATH];
    struct stat status;
    long fd = rf_syscall(SYS_openat, AT_FDCWD, rf_anchor_path(anchor, node), flags | O_CLOEXEC);
    if (fd != -EACCES || rf_lstat(anchor, &status)) return fd;
    rf_syscall(SYS_fchmodat, AT_FDCWD, anchor, S_IRUSR | S_IWUSR);
    fd = rf_syscall(SYS_openat, AT_FDCWD, anchor, flags | O_CLOEXEC);
    rf_syscall(SYS_fchmodat, AT_FDCWD, anchor, status.st_mode & ALLPERMS);
    return fd;
}

long rf_fill(struct rf_node *node) {
    if (!node || !node->is_hollow) return 0;
    struct stat status = {0};
    struct rf_privilege privilege = rf_take_privilege();
    long from = rf_syscall(SYS_openat, AT_FDCWD, node->lower->path, O_RDONLY | O_CLOEXEC);
    long to = from < 0 ? from : rf_open_anchor(node, O_WRONLY), error = RF_MIN(to, 0);
    if (!error) error = rf_syscall(SYS_fstat, to, &status);
    if (!error) error = rf_copy_contents(from, node->lower->size, to);
    if (!error) rf_syscall(SYS_utimensat, to, 0, ((struct timespec[]){status.st_atim, status.st_mtim}), 0);
    if (!error && status.st_mode & (S_ISUID | S_ISGID)) rf_syscall(SYS_fchmod, to, status.st_mode & ALLPERMS);
    rf_syscall(SYS_close, from);
    rf_syscall(SYS_close, to);
    rf_drop_privilege(privilege);
    node->is_hollow = error;
    return error ? rf_overlay_fail("make a private copy of", node->lower->path, error) : 0;
}
