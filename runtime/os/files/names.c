/* names.c: making, removing, moving and linking names.
 *
 * Invariant: every name that a call touches is claimed first, and a merged folder that is not empty below is not empty
 * above. The kernel then finds every error but those that come of mounts and of other users' files.
 */
#include "base/trees.h"
#include "os/files/calls.h"

#include <stdio.h>

static bool is_dots(const struct rf_place *place) { return (*place->tail && place->tail[1]) || !*place->path; }

long rf_claim_entries(struct rf_place *folder, struct rf_place *entry, size_t most) {
    if (!rf_is_merged(folder->node)) return 0;
    const char *lower = rf_join(folder->lower, folder->node->lower->path, "/", "");
    struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, lower)};
    long error = 0;
    for (const struct dirent64 *found; (found = rf_next_entry(&reader));) {
        if (error || !most || rf_find_claim(folder->node, found->d_name)) continue;
        const char *text = rf_join(folder->pending, folder->path, "/", found->d_name);
        error = rf_find_place(entry, &(struct rf_lookup){.text = text, .last = RF_ENTRY});
        if (!error) error = rf_claim_place(entry);
        most--;
    }
    return error ? error : reader.size < 0 ? rf_overlay_fail("list", lower, reader.size) : 0;
}

static long finish_creating(struct rf_request *request, long result) {
    (void)request;
    if (!result) rf_note_created(rf_workspace->places);
    return result;
}

long rf_prepare_create(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    long error = rf_locate(request, where, place);
    if (error || place->status.st_mode) return error ? error : -EEXIST;
    long claimed = rf_claim_to_change(place);
    if (claimed > 0) request->finish = finish_creating;
    return claimed < 0 ? claimed : rf_route(request, where.path, place);
}

/* Of a claimed name that is to go. */
static long check_removal(const struct rf_place *place) {
    const struct rf_node *node = place->node, *folder = place->folder;
    if (!node || !node->lower || !folder || rf_syscall(SYS_faccessat, AT_FDCWD, place->real, F_OK) == -EACCES) return 0;
    if (rf_is_merged(folder) && folder->lower->found.mode & S_ISVTX && rf_belongs_to_another(folder) &&
        rf_belongs_to_another(node))
        return -EPERM;
    return S_ISDIR(node->lower->found.mode) && node->device != folder->device ? -EBUSY : 0;
}

static void note_removed(struct rf_node *node) {
    if (!rf_is_merged(node)) return;
    node->path = NULL;
    rf_overlay->is_disturbed = true;
}

static long finish_removing(struct rf_request *request, long result) {
    (void)request;
    if (result) return result;
    rf_note_change_of(rf_workspace->places->folder);
    note_removed(rf_workspace->places->node);
    return 0;
}

long rf_prepare_remove(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *place = rf_workspace->places;
    bool is_rmdir = request->a[2] & AT_REMOVEDIR;
    long error = rf_locate(request, where, place);
    if (error) return error;
    if (is_dots(place)) return !is_rmdir ? -EISDIR : !*place->tail ? -EBUSY : place->tail[2] ? -ENOTEMPTY : -EINVAL;
    rf_note_use_of(place);
    if (!place->status.st_mode && !place->is_opaque) return -ENOENT;
    long claimed = rf_claim_to_change(place);
    if (claimed > 0 && !(error = check_removal(place)) && is_rmdir) error = rf_claim_entries(place, place + 1, 1);
    if (claimed > 0) request->finish = finish_removing;
    return claimed < 0 ? claimed : error ? error : rf_route(request, where.path, place);
}

static void move_folders(const char *from, const char *to, bool exchanges) {
    for (struct rf_node *node = rf_overlay->skeleton.nodes; node; node = node->next) {
        const char *moved = node->path ? rf_path_after(node->path, from) : NULL;
        const char *back = node->path && exchanges ? rf_path_after(node->path, to) : NULL;
        if (!moved && !back) continue;
        rf_join(rf_workspace->text, moved ? to : from, moved ? moved : back, "");
        node->path = rf_layer_copy(&rf_overlay->passing, rf_workspace->text);
        rf_overlay->is_disturbed = true;
    }
}

static long finish_renaming(struct rf_request *request, long result) {
    const struct rf_place *from = rf_workspace->places, *to = from + 1;
    bool exchanges = request->number == SYS_renameat2 && request->a[4] & RENAME_EXCHANGE;
    if (result || from->node == to->node) return result;
    rf_note_change_of(from->folder);
    rf_note_change_of(to->folder);
    if (!exchanges) note_removed(to->node);
    if (S_ISDIR(from->status.st_mode) || S_ISDIR(to->status.st_mode)) move_folders(from->path, to->path, exchanges);
    return 0;
}

/* Returns as rf_claim_to_change does. */
static long claim_both(struct rf_place *from, struct rf_place *to) {
    if (rf_is_covered(from) != rf_is_covered(to)) return -EXDEV;
    long claimed = rf_claim_to_change(from);
    if (claimed <= 0) return claimed;
    /* That may have claimed the second, or a folder above it. */
    const char *tail = to->tail;
    long error =
        to->is_opaque
            ? -ENOENT
            : rf_find_place(to, &(struct rf_lookup){.text = rf_join(to->lower, to->path, "", ""), .last = RF_ENTRY});
    to->tail = tail;
    return error ? error : rf_claim_to_change(to);
}

static long locate_both(const struct rf_request *request, struct rf_path_arguments where) {
    long error = rf_locate(request, where, rf_workspace->places);
    if (!error && request->number == SYS_linkat && !rf_workspace->places->status.st_mode) error = -ENOENT;
    return error ? error : rf_locate(request, (struct rf_path_arguments){2, 3, -1, RF_ENTRY}, rf_workspace->places + 1);
}

static long route_both(struct rf_request *request) {
    rf_route(request, 1, rf_workspace->places);
    return rf_route(request, 3, rf_workspace->places + 1);
}

long rf_prepare_rename(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *from = rf_workspace->places, *to = from + 1;
    long flags = request->number == SYS_renameat2 ? (unsigned)request->a[4] : 0, error = locate_both(request, where);
    if (error) return error;
    if (is_dots(from) || is_dots(to)) return !is_dots(from) && flags & RENAME_NOREPLACE ? -EEXIST : -EBUSY;
    rf_note_use_of(from);
    rf_note_use_of(to);
    long claimed = claim_both(from, to);
    if (claimed <= 0) return claimed ? claimed : route_both(request);
    if (from->folder && to->folder && from->folder->device != to->folder->device) return -EXDEV;
    if (from->node && from->node != to->node && !(to->node && flags & RENAME_NOREPLACE)) {
        if ((error = check_removal(from)) || (error = check_removal(to))) return error;
        if (!flags && (error = rf_claim_entries(to, from + 2, 1))) return error;
    }
    request->finish = finish_renaming;
    return route_both(request);
}

static long finish_linking(struct rf_request *request, long result) {
    (void)request;
    if (!result) rf_note_change_of(rf_workspace->places[1].folder);
    return result;
}

long rf_prepare_link(struct rf_request *request, struct rf_path_arguments where) {
    struct rf_place *from = rf_workspace->places, *to = from + 1;
    long error = locate_both(request, where);
    if (error || to->status.st_mode) return error ? error : -EEXIST;
    rf_note_use_of(from);
    rf_note_use_of(to);
    long claimed = claim_both(from, to);
    if (claimed < 0) return claimed;
    if (claimed && !from->is_opaque && from->folder && to->folder && from->folder->device != to->folder->device)
        return -EXDEV;
    /* Its anchor is no name, and only a file that never had one may be given one. */
    if (claimed && from->node && from->node->anchor && (long)from->status.st_nlink + from->node->more_links == 0)
        return -ENOENT;
    if (claimed) request->finish = finish_linking;
    if (from->is_opaque) request->a[4] |= AT_SYMLINK_FOLLOW;
    request->a[4] &= ~(long)AT_EMPTY_PATH;
    return route_both(request);
}
