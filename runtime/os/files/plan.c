/* plan.c: the changes that would make the real files what this execution has made of them (protocol/files.h).
 *
 * Invariant: a lower folder is never moved. Under its new name it is made anew, of links to its files, and the old
 * names are removed one by one. So nothing is removed that the execution did not know of.
 */
#include "base/trees.h"
#include "os/files/calls.h"

#include <sys/uio.h>
#include <unistd.h>

struct planner {
    long file, error;
    uint32_t count;
    char *path, *lower, *upper; /* as the program knows it, and in either tree */
};

/* The commit itself changes the times of folders, and of the files that it changes in place. */
static void note_found(struct rf_file_change *change, const char *path) {
    struct stat status;
    if (change->is_inside || rf_lstat(path, &status)) return;
    const struct rf_node *node = rf_lower_node(&status);
    change->found_inode = status.st_ino;
    if (!S_ISDIR(status.st_mode) && !(node && node->is_adjusted)) change->found_modified = rf_stamp_key(status.st_mtim);
}

static void emit(struct planner *planner, struct rf_file_change change, const char *path, const char *source) {
    const char *inside = rf_path_after(source, rf_overlay->folder);
    if (inside) source = inside + strlen("/now/");
    change.path_size = (uint32_t)strlen(path) + 1;
    change.source_size = (uint32_t)strlen(source) + 1;
    note_found(&change, path);
    struct iovec parts[] = {
        {&change, sizeof change}, {(void *)path, change.path_size}, {(void *)source, change.source_size}};
    long written = rf_syscall(SYS_writev, planner->file, parts, RF_COUNT(parts));
    if (written != (long)sizeof change + change.path_size + change.source_size) planner->error = -ENOSPC;
    planner->count++;
}

static struct rf_file_change change_to(enum rf_change_kind kind, const struct rf_node *node,
                                       const struct stat *status) {
    struct rf_ownership shown = rf_shown_ownership(node ? node : &(struct rf_node){0}, status);
    return (struct rf_file_change){kind,
                                   .mode = shown.mode,
                                   .owner = shown.owner,
                                   .group = shown.group,
                                   .is_log = node && node->path && !S_ISDIR(shown.mode),
                                   .times = {status->st_atim, status->st_mtim},
                                   .inode = node ? node->inode : status->st_ino,
                                   .device = status->st_rdev};
}

static bool has_other_contents(const struct rf_node *node, const struct stat *status) {
    enum { HALF = sizeof rf_workspace->buffer / 2 };
    if (!node->is_written || !S_ISREG(status->st_mode)) return false;
    if ((uint64_t)status->st_size != node->lower->size || node->is_hollow)
        return (uint64_t)status->st_size != node->lower->size;
    long lower = rf_syscall(SYS_openat, AT_FDCWD, node->lower->path, O_RDONLY), upper = rf_open_anchor(node, O_RDONLY),
         size;
    char *before = rf_workspace->buffer, *after = before + HALF;
    while ((size = rf_syscall(SYS_read, upper, after, HALF)) > 0)
        if (rf_syscall(SYS_read, lower, before, size) != size || memcmp(before, after, (size_t)size) != 0) break;
    rf_syscall(SYS_close, lower);
    rf_syscall(SYS_close, upper);
    return size;
}

/* A new file in its place would lose other names or its owner, or could not be put there. */
static bool must_stay(const struct rf_node *node, char *spare) {
    const struct rf_origin *lower = node->lower;
    struct stat folder = {0};
    strrchr(rf_join(spare, lower->path, "", ""), '/')[1] = 0;
    return lower->links > 1 || lower->found.owner != lower->made.owner || lower->found.group != lower->made.group ||
           rf_syscall(SYS_faccessat, AT_FDCWD, spare, W_OK) || rf_lstat(spare, &folder) ||
           folder.st_dev != node->device;
}

/* Changes lower files under their old names, or else leaves `is_written` set for those that are to be replaced. */
static void plan_contents(struct planner *planner) {
    for (struct rf_node *node = rf_overlay->passing.nodes; node; node = node->next) {
        struct stat status;
        if (!node->lower || rf_lstat(rf_anchor_path(planner->upper, node), &status)) continue;
        bool differs = has_other_contents(node, &status);
        bool stays = !differs || node->is_hollow || must_stay(node, planner->lower);
        bool is_touched = memcmp(&status.st_mtim, &node->lower->modified, sizeof status.st_mtim) != 0;
        struct rf_file_change change = change_to(differs ? RF_CHANGE_OVERWRITE : RF_CHANGE_ADJUST, node, &status);
        change.kept = node->is_hollow ? node->lower->size : 0;
        node->is_adjusted = stays && (differs || node->is_adjusted || is_touched);
        if (node->is_adjusted) emit(planner, change, node->lower->path, planner->upper);
        node->is_written = !stays;
    }
}

static void plan_folder(struct planner *planner, struct rf_node *folder, bool is_new);

/* Visits an entry with its name added to the paths. */
static void descend(struct planner *planner, struct rf_node *folder, const char *name, bool is_new,
                    void (*visit)(struct planner *planner, struct rf_node *folder, bool is_new)) {
    size_t path = strlen(planner->path), lower = strlen(planner->lower);
    rf_join(planner->path, planner->path, "/", name);
    rf_join(planner->lower, planner->lower, "/", name);
    visit(planner, folder, is_new);
    planner->path[path] = planner->lower[lower] = 0;
}

/* An entry that only the lower tree has, of a folder that has moved. `folder` is null below that. */
static void plan_moved(struct planner *planner, struct rf_node *folder, bool is_new) {
    struct stat status;
    if ((folder && rf_find_claim(folder, strrchr(planner->path, '/') + 1)) || rf_lstat(planner->lower, &status)) return;
    struct rf_file_change change =
        change_to(S_ISDIR(status.st_mode) ? RF_CHANGE_CREATE : RF_CHANGE_LINK, NULL, &status);
    change.is_inside = is_new;
    emit(planner, change, planner->path, planner->lower);
    emit(planner, (struct rf_file_change){.kind = RF_CHANGE_REMOVE}, planner->lower, "");
    if (!S_ISDIR(status.st_mode)) return;
    struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, planner->lower)};
    for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));)
        descend(planner, NULL, entry->d_name, true, plan_moved);
    if (reader.size < 0) planner->error = reader.size;
}

static void plan_upper(struct planner *planner, struct rf_node *folder, bool is_new) {
    struct stat status;
    const char *upper = rf_join(planner->upper, rf_overlay->root, planner->path, "");
    struct rf_node *node = rf_lstat(upper, &status) ? NULL : rf_upper_node(&status);
    if (!node) return;
    struct rf_claim *claim = is_new ? NULL : rf_find_claim(folder, strrchr(planner->path, '/') + 1);
    bool is_folder = S_ISDIR(status.st_mode), is_lower = node->lower && (is_folder || !node->is_written);
    bool stays = claim && claim->node == node && is_lower;
    if (claim) claim->stays = stays || (claim->node && !is_folder && !rf_is_merged(claim->node));

    struct rf_file_change change = change_to(RF_CHANGE_CREATE, node, &status);
    change.is_inside = is_new;
    if (stays) change.kind = RF_CHANGE_ADJUST;
    if (!stays && !is_folder && is_lower) change.kind = RF_CHANGE_LINK;
    if (!is_lower && node->planned) change.kind = RF_CHANGE_LINK_NEW, change.earlier = node->planned - 1;
    if (!node->planned) node->planned = planner->count + 1;
    if (!stays || (is_folder && node->is_adjusted))
        emit(planner, change, planner->path, change.kind == RF_CHANGE_LINK ? node->lower->path : upper);
    if (is_folder && (status.st_mode & S_IRWXU) != S_IRWXU) rf_syscall(SYS_fchmodat, AT_FDCWD, upper, S_IRWXU);
    if (is_folder) plan_folder(planner, node, !stays);
}

static void plan_folder(struct planner *planner, struct rf_node *folder, bool is_new) {
    struct rf_folder_reader reader = {
        .fd = rf_open_folder(AT_FDCWD, rf_join(planner->upper, rf_overlay->root, planner->path, ""))};
    for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));)
        descend(planner, folder, entry->d_name, is_new, plan_upper);
    if (reader.size >= 0 && is_new && folder->lower) {
        reader = (struct rf_folder_reader){.fd = rf_open_folder(AT_FDCWD, folder->lower->path)};
        for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));) {
            rf_join(planner->lower, folder->lower->path, "", "");
            descend(planner, folder, entry->d_name, true, plan_moved);
        }
    }
    if (reader.size < 0) planner->error = reader.size;
}

static void plan_removals(struct planner *planner, const struct rf_claim *claim) {
    for (; claim; claim = claim->next)
        if (claim->node && !claim->stays)
            emit(planner, (struct rf_file_change){.kind = RF_CHANGE_REMOVE},
                 rf_join(planner->lower, claim->folder->lower->path, "/", claim->name), "");
}

void rf_write_plan(void) {
    struct rf_place *place = rf_workspace->places;
    char from[RF_ANCHOR_PATH], to[RF_ANCHOR_PATH];
    struct planner planner = {rf_syscall(SYS_openat, AT_FDCWD, rf_own_path(from, "draft"), O_WRONLY | O_CREAT, 0600),
                              .path = place->path, .lower = place->lower, .upper = place->real};
    plan_contents(&planner);
    *planner.path = *planner.lower = 0;
    plan_folder(&planner, rf_overlay->top, false);
    plan_removals(&planner, rf_overlay->passing.claims);
    plan_removals(&planner, rf_overlay->skeleton.claims);
    rf_syscall(SYS_close, planner.file);
    long error = planner.file < 0 ? planner.file : planner.error;
    if (!error)
        error = rf_syscall(SYS_renameat, AT_FDCWD, rf_own_path(from, "now"), AT_FDCWD, rf_own_path(to, "result"));
    if (!error && !*rf_overlay->trouble)
        error = rf_syscall(SYS_renameat, AT_FDCWD, rf_own_path(from, "draft"), AT_FDCWD, rf_own_path(to, "plan"));
    if (error) rf_overlay_fail("keep an execution's files in", rf_overlay->folder, error);
    rf_overlay->has_result = rf_overlay->is_disturbed = true;
}
