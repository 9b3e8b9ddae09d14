/* calls.c: the system calls that name a file, and where each keeps its path. See calls.h. */
#include "os/files/calls.h"

#include <sys/uio.h>

RF_PROCESS struct rf_workspace *rf_workspace;

enum { SYS_FCHMODAT2 = 452, SYS_SETXATTRAT = 463, SYS_REMOVEXATTRAT = 466, SYS_FILE_SETATTR = 469 };

/* These would have the program's paths mean something else. */
static long refuse(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    return rf_overlay_fail("undo the program's call of", request->number == SYS_mount ? "mount" : "chroot", -EPERM);
}

/* Programs expect a kernel that lacks these. */
static long absent(struct rf_request *request, struct rf_path_arguments where) {
    (void)request, (void)where;
    return -ENOSYS;
}

/* clang-format off */
#define PATH(last) {-1, 0, -1, last}
#define AT(flags, last) {0, 1, flags, last}
#define DESCRIPTOR {0, -1, -1, RF_FOLLOW}
static const struct {
    rf_preparer *prepare;
    struct rf_path_arguments where;
} rows[] = {
    [SYS_newfstatat] = {rf_prepare_status, AT(3, RF_FOLLOW)},
    [SYS_statx] = {rf_prepare_status, AT(2, RF_FOLLOW)},
    [SYS_fstat] = {rf_prepare_status, DESCRIPTOR},
    [SYS_faccessat] = {rf_prepare_look, AT(-1, RF_FOLLOW)},
    [SYS_faccessat2] = {rf_prepare_look, AT(3, RF_FOLLOW)},
    [SYS_getxattr] = {rf_prepare_look, PATH(RF_FOLLOW)},
    [SYS_lgetxattr] = {rf_prepare_look, PATH(RF_NO_FOLLOW)},
    [SYS_listxattr] = {rf_prepare_look, PATH(RF_FOLLOW)},
    [SYS_llistxattr] = {rf_prepare_look, PATH(RF_NO_FOLLOW)},
    [SYS_readlinkat] = {rf_prepare_read_link, AT(-1, RF_NO_FOLLOW)},
    [SYS_statfs] = {rf_prepare_entering, PATH(RF_FOLLOW)},
    [SYS_chdir] = {rf_prepare_entering, PATH(RF_FOLLOW)},
    [SYS_execve] = {rf_prepare_entering, PATH(RF_FOLLOW)},
    [SYS_execveat] = {rf_prepare_entering, AT(4, RF_FOLLOW)},
    [SYS_getcwd] = {.prepare = rf_prepare_getcwd},
    [SYS_getdents64] = {.prepare = rf_prepare_listing},

    [SYS_openat] = {.prepare = rf_prepare_open},
    [SYS_openat2] = {.prepare = rf_prepare_open},
    [SYS_truncate] = {rf_prepare_adjust, PATH(RF_FOLLOW)},
    [SYS_fchmodat] = {rf_prepare_adjust, AT(-1, RF_FOLLOW)},
    [SYS_FCHMODAT2] = {rf_prepare_adjust, AT(3, RF_FOLLOW)},
    [SYS_fchownat] = {rf_prepare_adjust, AT(4, RF_FOLLOW)},
    [SYS_utimensat] = {rf_prepare_adjust, AT(3, RF_FOLLOW)},
    [RF_SYS_futimesat] = {rf_prepare_adjust, AT(-1, RF_FOLLOW)},
    [RF_SYS_utimes] = {rf_prepare_adjust, PATH(RF_FOLLOW)},
    [RF_SYS_utime] = {rf_prepare_adjust, PATH(RF_FOLLOW)},
    [SYS_setxattr] = {rf_prepare_adjust, PATH(RF_FOLLOW)},
    [SYS_lsetxattr] = {rf_prepare_adjust, PATH(RF_NO_FOLLOW)},
    [SYS_removexattr] = {rf_prepare_adjust, PATH(RF_FOLLOW)},
    [SYS_lremovexattr] = {rf_prepare_adjust, PATH(RF_NO_FOLLOW)},
    [SYS_fchmod] = {rf_prepare_adjust, DESCRIPTOR},
    [SYS_fchown] = {rf_prepare_adjust, DESCRIPTOR},
    [SYS_fsetxattr] = {rf_prepare_adjust, DESCRIPTOR},
    [SYS_fremovexattr] = {rf_prepare_adjust, DESCRIPTOR},
    [SYS_ftruncate] = {.prepare = rf_prepare_resize},
    [SYS_fallocate] = {.prepare = rf_prepare_resize},
    [SYS_flock] = {.prepare = rf_prepare_lock},
    [SYS_fcntl] = {.prepare = rf_prepare_lock},
    [SYS_inotify_add_watch] = {rf_prepare_watch, {-1, 1, -1, RF_FOLLOW}},

    [SYS_mkdirat] = {rf_prepare_create, AT(-1, RF_ENTRY)},
    [SYS_mknodat] = {rf_prepare_create, AT(-1, RF_ENTRY)},
    [SYS_symlinkat] = {rf_prepare_create, {1, 2, -1, RF_ENTRY}},
    [SYS_unlinkat] = {rf_prepare_remove, AT(-1, RF_ENTRY)},
    [SYS_renameat] = {rf_prepare_rename, AT(-1, RF_ENTRY)},
    [SYS_renameat2] = {rf_prepare_rename, AT(-1, RF_ENTRY)},
    [SYS_linkat] = {rf_prepare_link, AT(4, RF_NO_FOLLOW)},

    [SYS_bind] = {.prepare = rf_prepare_bind},
    [SYS_connect] = {.prepare = rf_prepare_dial},
    [SYS_sendto] = {.prepare = rf_prepare_dial},
    [SYS_sendmsg] = {.prepare = rf_prepare_dial},
    [SYS_getsockname] = {.prepare = rf_prepare_peer},
    [SYS_getpeername] = {.prepare = rf_prepare_peer},
    [SYS_accept] = {.prepare = rf_prepare_peer},
    [SYS_accept4] = {.prepare = rf_prepare_peer},
    [SYS_recvfrom] = {.prepare = rf_prepare_peer},
    [SYS_recvmsg] = {.prepare = rf_prepare_peer},

    [SYS_shmget] = {.prepare = rf_prepare_key},
    [SYS_semget] = {.prepare = rf_prepare_key},
    [SYS_msgget] = {.prepare = rf_prepare_key},
    [SYS_mq_open] = {.prepare = rf_prepare_queue},
    [SYS_mq_unlink] = {.prepare = rf_prepare_queue},
    [SYS_setuid] = {.prepare = rf_prepare_new_user},
    [SYS_setreuid] = {.prepare = rf_prepare_new_user},
    [SYS_setresuid] = {.prepare = rf_prepare_new_user},
    [SYS_setfsuid] = {.prepare = rf_prepare_new_user},

    [SYS_chroot] = {.prepare = refuse}, [SYS_pivot_root] = {.prepare = refuse}, [SYS_mount] = {.prepare = refuse},
    [SYS_io_uring_setup] = {.prepare = absent}, [SYS_open_by_handle_at] = {.prepare = absent}, [RF_SYS_getdents] = {.prepare = absent},
    [SYS_SETXATTRAT ... SYS_REMOVEXATTRAT] = {.prepare = absent}, [SYS_FILE_SETATTR] = {.prepare = absent},
};
/* clang-format on */

bool rf_overlay_concerns(long number) {
    return rf_workspace && (size_t)number < RF_COUNT(rows) && rows[number].prepare;
}

int rf_path_argument(long number) {
    if (rows[number].prepare == rf_prepare_open) return 1;
    return rows[number].where.at == rows[number].where.path ? -1 : rows[number].where.path;
}

long rf_prepare_request(struct rf_request *request) {
    return rows[request->number].prepare(request, rows[request->number].where);
}

static bool transfer(const struct rf_request *request, long number, void *here, long there, size_t size) {
    return rf_syscall(number, request->pid, (&(struct iovec){here, size}), 1, (&(struct iovec){(void *)there, size}), 1,
                      0) == (long)size;
}

bool rf_peek(const struct rf_request *request, void *to, long from, size_t size) {
    if (request->pid) return transfer(request, SYS_process_vm_readv, to, from, size);
    return from >= RF_PAGE && memcpy(to, (const void *)from, size);
}

bool rf_poke(const struct rf_request *request, long to, const void *from, size_t size) {
    if (request->pid) return transfer(request, SYS_process_vm_writev, (void *)from, to, size);
    return to >= RF_PAGE && memcpy((void *)to, from, size);
}

long rf_hand_to_caller(struct rf_request *request, const void *data, size_t size) {
    if (!request->pid) return (long)data;
    request->stack = rf_align_down(request->stack - size, 16);
    if (rf_poke(request, (long)request->stack, data, size)) return (long)request->stack;
    rf_overlay_fail("pass a path to the child process that opens", rf_workspace->places[0].path, -EFAULT);
    return 0;
}

long rf_status_of(const struct rf_request *request, struct stat *status) {
    char link[RF_ANCHOR_PATH];
    *status = (struct stat){0};
    if (!request->pid) return rf_syscall(SYS_fstat, request->a[0], status);
    return rf_syscall(SYS_newfstatat, AT_FDCWD, rf_descriptor_path(link, request->pid, (int)request->a[0]), status, 0);
}

long rf_read_path(const struct rf_request *request, long address) {
    char *text = rf_workspace->text, byte;
    /* The kernel says whether the address is good. */
    if (!request->pid && rf_syscall(SYS_readlinkat, -1, address, &byte, 1) == -EFAULT) return -EFAULT;
    if (!request->pid) return memccpy(text, (const char *)address, 0, PATH_MAX) ? 0 : -ENAMETOOLONG;
    for (size_t done = 0, size; done < PATH_MAX; done += size) {
        size = RF_MIN(RF_PAGE - ((size_t)address + done) % RF_PAGE, PATH_MAX - done);
        if (!rf_peek(request, text + done, address + (long)done, size)) return -EFAULT;
        if (memchr(text + done, 0, size)) return 0;
    }
    return -ENAMETOOLONG;
}

long rf_locate(const struct rf_request *request, struct rf_path_arguments where, struct rf_place *place) {
    long flags = where.flags < 0 ? 0 : request->a[where.flags];
    struct rf_lookup lookup = {request->pid, where.at < 0 ? AT_FDCWD : (int)request->a[where.at], "",
                               .last = where.last};
    if (flags & AT_SYMLINK_NOFOLLOW) lookup.last = RF_NO_FOLLOW;
    if (flags & AT_SYMLINK_FOLLOW) lookup.last = RF_FOLLOW;
    place->is_diverted = false;
    if (where.path >= 0) {
        long error = rf_read_path(request, request->a[where.path]);
        if (error) return error;
        lookup.text = rf_workspace->text;
        if (!*lookup.text && !(flags & AT_EMPTY_PATH)) return -ENOENT;
    }
    if (!*lookup.text) lookup.last = RF_FOLLOW;
    long error = rf_find_place(place, &lookup);
    return !*lookup.text && (error || !place->status.st_mode) ? -EBADF : error;
}

long rf_route(struct rf_request *request, int argument, struct rf_place *place) {
    /* No call changes a folder by the name "..", and this one is where that name has led already. */
    const char *tail = !strcmp(place->tail, "/..") ? "/." : place->tail;
    const char *path = rf_join(place->spare, place->real, tail, "");
    request->a[argument] = rf_hand_to_caller(request, path, strlen(path) + 1);
    return RF_ASK_KERNEL;
}

static bool is_about_a_process(const char *path) {
    const char *rest = rf_path_after(path, "/proc");
    return rest && *rest && rest[1] >= '0' && rest[1] <= '9';
}

long rf_claim_to_change(struct rf_place *place) {
    if (rf_is_covered(place)) {
        long error = rf_claim_place(place);
        return error ? error : 1;
    }
    char *changed = rf_join(place->spare, place->real, "", "");
    if (!place->status.st_mode) strrchr(changed, '/')[1] = 0;
    if (!is_about_a_process(changed) && !rf_syscall(SYS_faccessat, AT_FDCWD, changed, W_OK))
        rf_cannot_undo("a change to ", place->real);
    return 0;
}

void rf_note_use_of(const struct rf_place *place) {
    if (!place->is_opaque) rf_mark_path(RF_MARK_USED, place->path);
    if (place->node && place->node->path) rf_mark_path(RF_MARK_USED, place->node->path);
}

void rf_note_change_of(struct rf_node *node) {
    if (node) node->is_written = true;
}

void rf_note_created(const struct rf_place *place) {
    struct stat status;
    rf_note_change_of(place->folder);
    if (place->folder && !rf_lstat(place->real, &status)) rf_add_created(&status, place->folder->device);
}
