/* looking.c: the calls that ask about a file and change nothing.
 *
 * Invariant: no answer shows the upper tree. A stand-in has the identity and owner of its lower file, and a new file
 * has its folder's device and an inode number that is the same in every execution.
 */
#include "os/files/calls.h"

#include <sys/sysmacros.h>

struct rf_ownership rf_shown_ownership(const struct rf_node *node, const struct stat *upper) {
    struct rf_ownership now = {upper->st_mode, upper->st_uid, upper->st_gid};
    const struct rf_origin *lower = node->lower;
    if (lower && now.mode == lower->made.mode) now.mode = lower->found.mode;
    if (lower && now.owner == lower->made.owner) now.owner = lower->found.owner;
    if (lower && now.group == lower->made.group) now.group = lower->found.group;
    return now;
}

/* A descriptor of a merged folder is mostly the lower one's. Returns the node that `status` is now of, or null. */
static const struct rf_node *describe_upper(struct stat *status) {
    const struct rf_node *node = rf_upper_node(status);
    if (rf_is_merged(node) && !node->is_written && node->path) {
        rf_lstat(*node->lower->path ? node->lower->path : "/", status);
        return NULL;
    }
    if (node || !S_ISDIR(status->st_mode) || !(node = rf_lower_node(status))) return node;
    if (!node->path) status->st_nlink = 0;
    struct stat upper;
    if (!node->path || !node->is_written ||
        rf_lstat(rf_join(rf_workspace->places[1].spare, rf_overlay->root, node->path, ""), &upper))
        return NULL;
    *status = upper;
    return node;
}

void rf_overlay_show(struct stat *status) {
    const struct rf_node *node = rf_workspace && rf_overlay->is_touched ? describe_upper(status) : NULL;
    if (!node) return;
    struct rf_ownership shown = rf_shown_ownership(node, status);
    status->st_dev = node->device;
    status->st_ino = node->inode;
    status->st_mode = shown.mode;
    status->st_uid = shown.owner;
    status->st_gid = shown.group;
    if (status->st_nlink) status->st_nlink += (nlink_t)(long)node->more_links;
    if (rf_is_merged(node) && node->lower->links == 1 && status->st_nlink) status->st_nlink = 1; /* as on Btrfs */
    if (rf_is_merged(node)) status->st_size = (off_t)node->lower->size;
    if (rf_is_merged(node) || node->is_hollow) status->st_blocks = (blkcnt_t)node->lower->blocks;
}

static long finish_status(struct rf_request *request, long result) {
    struct stat status;
    long at = request->a[request->number == SYS_fstat ? 1 : 2];
    if (result || !rf_peek(request, &status, at, sizeof status)) return result;
    rf_overlay_show(&status);
    rf_poke(request, at, &status, sizeof status);
    return 0;
}

static void exchange_time(struct statx_timestamp *extended, struct timespec *plain, bool to_plain) {
    if (to_plain) *plain = (struct timespec){extended->tv_sec, extended->tv_nsec};
    *extended = (struct statx_timestamp){plain->tv_sec, .tv_nsec = (uint32_t)plain->tv_nsec};
}

static void exchange_times(struct statx *extended, struct stat *plain, bool to_plain) {
    exchange_time(&extended->stx_atime, &plain->st_atim, to_plain);
    exchange_time(&extended->stx_mtime, &plain->st_mtim, to_plain);
    exchange_time(&extended->stx_ctime, &plain->st_ctim, to_plain);
}

static long finish_extended_status(struct rf_request *request, long result) {
    struct statx all;
    if (result || !rf_peek(request, &all, request->a[4], sizeof all)) return result;
    struct stat status = {.st_dev = makedev(all.stx_dev_major, all.stx_dev_minor),
                          .st_ino = all.stx_ino,
                          .st_nlink = all.stx_nlink,
                          .st_mode = all.stx_mode,
                          .st_uid = all.stx_uid,
                          .st_gid = all.stx_gid,
                          .st_size = (off_t)all.stx_size,
                          .st_blocks = (blkcnt_t)all.stx_blocks};
    exchange_times(&all, &status, true);
    rf_overlay_show(&status);
    exchange_times(&all, &status, false);
    all.stx_dev_major = major(status.st_dev);
    all.stx_dev_minor = minor(status.st_dev);
    all.stx_ino = status.st_ino;
    all.stx_nlink = (uint32_t)status.st_nlink;
    all.stx_mode = (uint16_t)status.st_mode;
    all.stx_uid = status.st_uid;
    all.stx_gid = status.st_gid;
    all.stx_size = (uint64_t)status.st_size;
    all.stx_blocks = (uint64_t)status.st_blocks;
    rf_poke(request, request->a[4], &all, sizeof all);
    return 0;
}

/* Where the overlay makes no difference, the kernel gets the program's own path, and finds its own errors. */
static long redirect(struct rf_request *request, struct rf_path_arguments where, long error) {
    struct rf_place *place = rf_workspace->places;
    if (!place->is_diverted) return RF_ASK_KERNEL;
    return error ? error : rf_route(request, where.path, place);
}

static bool names_a_descriptor(const struct rf_request *request, struct rf_path_arguments where) {
    return where.path < 0 || (where.flags >= 0 && request->a[where.flags] & AT_EMPTY_PATH &&
                              (rf_read_path(request, request->a[where.path]) || !*rf_workspace->text));
}

long rf_prepare_look(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    if (names_a_descriptor(request, where)) return RF_ASK_KERNEL;
    long error = rf_locate(request, where, place);
    if (!error && !request->is_rfs && !S_ISDIR(place->status.st_mode)) rf_mark_path(RF_MARK_LOOKED, place->path);
    return redirect(request, where, error);
}

long rf_prepare_status(struct rf_request *request, struct rf_path_arguments where) {
    long result = rf_prepare_look(request, where);
    if (rf_overlay->is_touched) request->finish = request->number == SYS_statx ? finish_extended_status : finish_status;
    return result;
}

void rf_prefer_lower(struct rf_place *place) {
    const struct rf_origin *lower = place->node ? place->node->lower : NULL;
    if (lower && !S_ISREG(lower->found.mode) && !S_ISLNK(lower->found.mode))
        rf_join(place->real, *lower->path ? lower->path : "/", "", "");
}

long rf_prepare_entering(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    request->may_block = request->number == SYS_execve || request->number == SYS_execveat;
    if (names_a_descriptor(request, where)) return RF_ASK_KERNEL;
    long error = rf_locate(request, where, place);
    if (error) return redirect(request, where, error);
    if (request->may_block) {
        rf_note_use_of(place);
        error = rf_fill(place->node);
    }
    if (request->number == SYS_chdir && rf_is_merged(place->node))
        error = rf_syscall(SYS_faccessat, AT_FDCWD, place->real, X_OK);
    rf_prefer_lower(place);
    return redirect(request, where, error);
}

static long give_text(const struct rf_request *request, long to, const char *text, size_t size) {
    return rf_poke(request, to, text, size) ? (long)size : -EFAULT;
}

long rf_prepare_read_link(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    long error = rf_locate(request, where, place);
    if (error || !rf_overlay->is_touched || place->status.st_dev != rf_overlay->proc_device || (int)request->a[3] <= 0)
        return redirect(request, where, error);
    char *text = rf_workspace->text;
    long size = rf_syscall(SYS_readlinkat, AT_FDCWD, place->real, text, PATH_MAX);
    if (size <= 0 || *text != '/') return redirect(request, where, 0);
    text[size] = 0;
    if (!rf_virtualize(text)) rf_join(text, text, " (deleted)", "");
    return give_text(request, request->a[2], text, RF_MIN(strlen(text), (unsigned)request->a[3]));
}

long rf_prepare_getcwd(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    (void)where;
    if (!rf_overlay->is_touched) return RF_ASK_KERNEL;
    long error = rf_find_place(place, &(struct rf_lookup){request->pid, AT_FDCWD, .text = "."});
    if (!place->is_diverted) return RF_ASK_KERNEL;
    if (place->is_opaque || error == -ENOENT) return -ENOENT;
    const char *path = *place->path ? place->path : "/";
    if (error) return error;
    return strlen(path) >= (size_t)request->a[1] ? -ERANGE : give_text(request, request->a[0], path, strlen(path) + 1);
}
