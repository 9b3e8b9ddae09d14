/* contents.c: opening a file, and changing what is in it or known about it.
 *
 * Invariant: only a descriptor that can do nothing but append is ever open on a hollow file. A lower file is open for
 * reading only, and is marked so.
 */
#include "os/files/calls.h"

#include <linux/openat2.h>
#include <sys/inotify.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static bool only_appends(long flags) {
    return (flags & (O_ACCMODE | O_APPEND | O_TRUNC | O_EXCL | O_DIRECTORY)) == (O_WRONLY | O_APPEND);
}

static long finish_open(struct rf_request *request, long fd) {
    struct rf_place *place = rf_workspace->places;
    bool has_no_name = (request->flags & O_TMPFILE) == O_TMPFILE;
    struct rf_node *node = place->node, *folder = has_no_name ? node : place->folder;
    struct stat status;
    if (fd < 0) return fd;
    if ((has_no_name || !node) && folder && !rf_status_of(&(struct rf_request){request->pid, .a = {fd}}, &status)) {
        if (!has_no_name) rf_note_change_of(folder);
        node = rf_add_created(&status, folder->device);
    }
    if (!node) return fd;
    if (request->flags & O_TRUNC) node->is_hollow = false;
    rf_note_change_of(node);
    if (only_appends(request->flags) && !node->path && !place->is_opaque)
        node->path = rf_layer_copy(&rf_overlay->passing, place->path);
    return fd;
}

static long open_special(struct rf_request *request, struct rf_place *place, long flags) {
    mode_t mode = place->status.st_mode;
    long rights = (flags & O_ACCMODE) == O_RDONLY ? R_OK : (flags & O_ACCMODE) == O_WRONLY ? W_OK : R_OK | W_OK;
    if (S_ISBLK(mode) && rights & W_OK) rf_cannot_undo("writing to ", place->path);
    if (S_ISDIR(mode) && rights & W_OK) return -EISDIR;
    if (place->node && place->node->is_adjusted && !S_ISLNK(mode) && !(flags & O_PATH) &&
        rf_syscall(SYS_faccessat, AT_FDCWD, place->real, rights))
        return -EACCES;
    request->may_block = !S_ISDIR(mode);
    rf_prefer_lower(place);
    return 0;
}

/* A traced process's descriptor cannot be moved to a copy later, so it gets one now if it may come to matter. What the
 * loader and libc read is closed on exec; what a shell redirects is not. */
static bool may_outdate(const struct rf_request *request, struct rf_place *place, long flags) {
    return request->pid && !(flags & (O_CLOEXEC | O_PATH)) && rf_is_worth_copying(place) &&
           !rf_syscall(SYS_faccessat, AT_FDCWD, place->real, R_OK);
}

static long open_regular(struct rf_request *request, struct rf_place *place, long flags) {
    const struct stat *status = &place->status;
    bool writes = flags & (O_ACCMODE | O_TRUNC), exists = status->st_mode;
    if (!only_appends(flags) && !(flags & O_PATH)) rf_note_use_of(place);
    if (!exists && !(flags & O_CREAT)) return place->is_opaque ? 0 : -ENOENT;
    if (!place->is_upper && !writes && !(flags & O_CREAT) && !may_outdate(request, place, flags)) {
        rf_file_mark(rf_overlay->marks, RF_MARK_OPENED, rf_combine(status->st_dev, status->st_ino), true);
        return 0;
    }
    long error = exists && writes && !place->is_upper ? rf_syscall(SYS_faccessat, AT_FDCWD, place->real, W_OK) : 0;
    long claimed = error ? error : rf_claim_to_change(place);
    if (claimed <= 0) return claimed;
    request->flags = flags;
    if (writes || !exists) request->finish = finish_open;
    if (flags & (O_TRUNC | O_PATH) || only_appends(flags) || !place->node) return 0;
    error = place->node->is_hollow ? rf_syscall(SYS_faccessat, AT_FDCWD, place->real, writes ? W_OK : R_OK) : 0;
    return error ? error : rf_fill(place->node);
}

static long open_at(struct rf_request *request, struct rf_place *place, long flags) {
    mode_t mode = place->status.st_mode;
    if ((flags & O_TMPFILE) == O_TMPFILE) {
        request->flags = flags;
        request->finish = finish_open;
        return S_ISDIR(mode) ? RF_MIN(rf_claim_to_change(place), 0) : mode ? -ENOTDIR : -ENOENT;
    }
    if (flags & O_CREAT && !strcmp(place->tail, "/") && !(flags & O_DIRECTORY)) return -EISDIR;
    if (mode && flags & O_CREAT && flags & O_EXCL) return rf_note_use_of(place), -EEXIST;
    if (S_ISREG(mode) && flags & O_DIRECTORY) return -ENOTDIR;
    return mode && !S_ISREG(mode) ? open_special(request, place, flags) : open_regular(request, place, flags);
}

long rf_prepare_open(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct rf_place *place = rf_workspace->places;
    struct open_how *how = (struct open_how *)rf_workspace->buffer;
    *how = (struct open_how){.flags = (unsigned)request->a[2]};
    bool has_how = request->number == SYS_openat2;
    if (has_how && (size_t)request->a[3] < sizeof *how) return -EINVAL;
    if (has_how && !rf_peek(request, how, request->a[2], sizeof *how)) return -EFAULT;
    long flags = (long)how->flags, error = rf_read_path(request, request->a[1]);
    if (flags & O_PATH) flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW;
    if (error || !*rf_workspace->text) return error ? error : -ENOENT;

    bool names_a_folder = strchr(rf_workspace->text, 0)[-1] == '/';
    enum rf_last_link last = flags & O_NOFOLLOW ? RF_NO_FOLLOW : RF_FOLLOW;
    if (flags & O_CREAT && (flags & O_EXCL || names_a_folder)) last = RF_ENTRY;
    error = rf_find_place(
        place, &(struct rf_lookup){request->pid, (int)request->a[0], rf_workspace->text, last, how->resolve});
    if (!error) error = open_at(request, place, flags);
    if (!place->is_diverted && !(flags & (O_ACCMODE | O_CREAT | O_TRUNC))) return RF_ASK_KERNEL;
    if (error) return error;
    if (has_how) {
        how->resolve = 0;
        request->a[2] = rf_hand_to_caller(request, how, sizeof *how);
        request->a[3] = sizeof *how;
    }
    return rf_route(request, 1, place);
}

static long finish_adjusting(struct rf_request *request, long result) {
    struct rf_node *node = rf_workspace->places->node;
    if (result || !node) return result;
    if (request->number == SYS_truncate || rf_is_merged(node)) rf_note_change_of(node);
    node->is_adjusted = true;
    rf_overlay->is_disturbed |= rf_is_merged(node);
    return 0;
}

/* The descriptor is the lower file's, so the call becomes one that takes a path. */
static long adjust_by_path(struct rf_request *request, struct rf_place *place) {
    long *a = request->a;
    switch (request->number) {
    case SYS_fsetxattr: request->number = SYS_setxattr; return rf_route(request, 0, place);
    case SYS_fremovexattr: request->number = SYS_removexattr; return rf_route(request, 0, place);
    case SYS_fchmod: request->number = SYS_fchmodat, a[2] = a[1]; break;
    case SYS_fchown: request->number = SYS_fchownat, a[4] = 0, a[3] = a[2], a[2] = a[1]; break;
    }
    return rf_route(request, 1, place);
}

/* The kernel would allow these, since the stand-in belongs to this user. */
static bool needs_owner(const struct rf_request *request) {
    const long *a = request->a;
    switch (request->number) {
    case SYS_fchmod:
    case SYS_fchmodat: return true;
    case SYS_fchown: return (int)a[1] != -1 || (int)a[2] != -1;
    case SYS_fchownat: return (int)a[2] != -1 || (int)a[3] != -1;
    case SYS_utimensat: return a[2];
    default: return false;
    }
}

long rf_prepare_adjust(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    if (where.path == 1 && !request->a[1] && (int)request->a[0] != AT_FDCWD) where.path = -1; /* futimens */
    long error = rf_locate(request, where, place);
    if (error) return error;
    if (!place->status.st_mode && !place->is_opaque) return -ENOENT;
    bool is_new = place->node && !place->node->lower;
    long claimed = rf_claim_to_change(place);
    if (claimed < 0) return claimed;
    if (claimed && place->node) {
        if (needs_owner(request) && rf_belongs_to_another(place->node)) return -EPERM;
        if (request->number == SYS_truncate) rf_note_use_of(place);
        if (request->number == SYS_truncate && (error = rf_fill(place->node))) return error;
        request->finish = finish_adjusting;
    }
    if (where.path >= 0) return rf_route(request, where.path, place);
    return !claimed || is_new ? RF_ASK_KERNEL : adjust_by_path(request, place);
}

/* A failed fallocate gives its room back, so the store would not look full. No disk may have room for a huge one. */
static long finish_resizing(struct rf_request *request, long result) {
    bool is_refused = (result == -ENOSPC || result == -EDQUOT) && request->a[3] < 1L << 40;
    return is_refused ? rf_overlay_fail("keep an execution's files in", rf_overlay->folder, result) : result;
}

long rf_prepare_resize(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct stat status;
    struct rf_node *node = rf_overlay->is_touched && !rf_status_of(request, &status) ? rf_upper_node(&status) : NULL;
    if (node && request->number == SYS_fallocate) request->finish = finish_resizing;
    if (node && node->path) rf_mark_path(RF_MARK_USED, node->path);
    long error = rf_fill(node);
    return error ? error : RF_ASK_KERNEL;
}

/* A lock is taken on the stand-in, where other workers do not meet it; the caller moves the descriptor there. */
long rf_prepare_lock(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    int command = (int)request->a[1];
    request->may_block = true;
    if (request->number == SYS_fcntl && command == F_SETFL && !(request->a[2] & O_APPEND))
        return rf_prepare_resize(request, where);
    if (request->number == SYS_fcntl && command != F_SETLK && command != F_SETLKW && command != F_OFD_SETLK &&
        command != F_OFD_SETLKW)
        return RF_ASK_KERNEL;
    struct stat status;
    if (rf_status_of(request, &status) || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) return RF_ASK_KERNEL;
    struct rf_node *node = rf_upper_node(&status);
    if (!node && !request->pid && !rf_locate(request, (struct rf_path_arguments){0, -1, -1, RF_FOLLOW}, place) &&
        rf_is_covered(place) && !rf_claim_place(place) && S_ISDIR(status.st_mode))
        rf_move_descriptor((int)request->a[0], rf_syscall(SYS_openat, AT_FDCWD, place->real, O_RDONLY | O_CLOEXEC));
    /* Filling it later would close a descriptor, which drops the process's locks. */
    long error = rf_fill(node);
    return error ? error : RF_ASK_KERNEL;
}

/* A stand-in that was made later would look like an event. */
long rf_prepare_watch(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    if (request->a[2] & IN_DONT_FOLLOW) where.last = RF_NO_FOLLOW;
    long error = rf_locate(request, where, place);
    if (!error && (S_ISREG(place->status.st_mode) || S_ISDIR(place->status.st_mode)) && rf_is_covered(place)) {
        error = rf_claim_place(place);
        if (!error) error = rf_fill(place->node);
        if (!error) error = rf_claim_entries(place, place + 1, SIZE_MAX);
    }
    return error ? error : rf_route(request, where.path, place);
}
