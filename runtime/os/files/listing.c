/* listing.c: the entries of a folder that is partly lower and partly upper.
 *
 * Invariant: an entry that is there throughout a listing appears once. The kernel lists the folder that the descriptor
 * is of, whose offset it keeps, so a folder may become merged in the middle. At its end the entries that only the other
 * tree has follow, from an offset that the overlay keeps.
 */
#include "base/trees.h"
#include "os/files/calls.h"

/* Which tree a batch of entries is from, and whether it is the descriptor's own. */
struct batch {
    struct rf_node *folder;
    bool is_upper, is_own;
};

static bool show_entry(struct batch batch, struct dirent64 *entry) {
    const struct rf_claim *claim = batch.folder->lower ? rf_find_claim(batch.folder, entry->d_name) : NULL;
    bool is_dots = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
    if (!batch.is_own && (is_dots || (batch.is_upper ? claim && claim->node : claim != NULL))) return false;
    if (!batch.is_upper && !claim) return true;
    struct stat status = {.st_dev = rf_overlay->devices[entry->d_type == DT_DIR], .st_ino = entry->d_ino};
    if (!batch.is_upper) {
        char *path = rf_join(rf_workspace->text, rf_overlay->root, batch.folder->path, "/");
        if (rf_lstat(rf_join(path, path, entry->d_name, ""), &status) == -ENOENT) return false;
        entry->d_type = IFTODT(status.st_mode);
    }
    const struct rf_node *node = rf_upper_node(&status);
    if (node) entry->d_ino = node->inode;
    if (node && node->lower) entry->d_type = IFTODT(node->lower->found.mode);
    return true;
}

/* Returns the size of what is left in the buffer. `next` gets the offset that follows the last entry. */
static long sift(struct batch batch, long size, long *next) {
    char *buffer = rf_workspace->buffer;
    long kept = 0;
    for (long at = 0, length; at < size; at += length) {
        struct dirent64 *entry = (struct dirent64 *)(buffer + at);
        length = entry->d_reclen;
        *next = entry->d_off;
        if (!show_entry(batch, entry)) continue;
        memmove(buffer + kept, entry, (size_t)length);
        kept += length;
    }
    return kept;
}

static long list_other(const struct rf_request *request, struct batch batch, long *offset) {
    const struct rf_node *folder = batch.folder;
    char *path = batch.is_upper ? rf_join(rf_workspace->text, rf_overlay->root, folder->path, "")
                                : rf_join(rf_workspace->text, folder->lower->path, "/", "");
    long fd = rf_open_folder(AT_FDCWD, path), size = 0, kept = 0;
    if (fd < 0) return rf_overlay_fail("list", folder->lower->path, fd);
    rf_syscall(SYS_lseek, fd, *offset, SEEK_SET);
    while (!kept && (size = rf_syscall(SYS_getdents64, fd, rf_workspace->buffer, request->a[2])) > 0)
        kept = sift(batch, size, offset);
    rf_syscall(SYS_close, fd);
    return size < 0 ? size : kept;
}

static long finish_listing(struct rf_request *request, long result, bool is_upper) {
    if (result < 0) return result;
    struct rf_node *folder = request->folder;
    uint64_t key = rf_combine(rf_combine((uintptr_t)folder, (uint64_t)request->pid), (uint32_t)request->a[0]);
    long *offset = (long *)rf_binding(RF_BY_LISTING, key), unused;
    if (result) {
        if (offset) *offset = 0;
        if (!rf_peek(request, rf_workspace->buffer, request->a[1], (size_t)result)) return -EFAULT;
        result = sift((struct batch){folder, is_upper, true}, result, &unused);
        if (!result) return RF_ASK_AGAIN;
    } else if (folder->lower && (is_upper || folder->is_written)) {
        if (!offset && !(offset = (long *)rf_bind(&rf_overlay->passing, RF_BY_LISTING, key, NULL))) return -ENOMEM;
        result = list_other(request, (struct batch){folder, !is_upper, false}, offset);
    }
    return result <= 0 || rf_poke(request, request->a[1], rf_workspace->buffer, (size_t)result) ? result : -EFAULT;
}

static long finish_upper(struct rf_request *request, long result) { return finish_listing(request, result, true); }
static long finish_lower(struct rf_request *request, long result) { return finish_listing(request, result, false); }

long rf_prepare_listing(struct rf_request *request, struct rf_path_arguments where) {
    (void)where;
    struct stat status;
    if (!rf_overlay->is_touched || rf_status_of(request, &status) || !S_ISDIR(status.st_mode)) return RF_ASK_KERNEL;
    struct rf_node *upper = rf_upper_node(&status), *folder = upper ? upper : rf_lower_node(&status);
    if (!folder || (!upper && !folder->is_written && folder->path)) return RF_ASK_KERNEL;
    if (folder->lower && !folder->path) return -ENOENT;
    request->a[2] = RF_MIN((unsigned)request->a[2], sizeof rf_workspace->buffer);
    request->folder = folder;
    request->finish = upper ? finish_upper : finish_lower;
    return RF_ASK_KERNEL;
}
