/* ending.c: what becomes of the overlay when an execution is over.
 *
 * Invariant: the next execution finds nothing in the upper tree but the skeleton, as it was made.
 */
#include "base/ipc_objects.h"
#include "base/trees.h"
#include "os/files/calls.h"

#include <sys/statfs.h>
#include <sys/uio.h>

/* Logs never take more than half of the room that the store had. */
static bool has_room_for(uint64_t size) {
    enum { BETWEEN_LOOKS = 1 << 20 };
    struct statfs room = {0};
    uint64_t before = rf_overlay->logged, after = rf_overlay->logged += size;
    if (before / BETWEEN_LOOKS != after / BETWEEN_LOOKS && !rf_syscall(SYS_statfs, rf_overlay->folder, &room) &&
        room.f_blocks && room.f_bavail * (uint64_t)room.f_bsize < after) {
        rf_overlay->logs_are_full = true;
        rf_overlay->is_told = false;
        strcpy(rf_overlay->notice, "the program's logs collect no more; set TMPDIR to a folder with more room");
    }
    return !rf_overlay->logs_are_full;
}

static long append_part(const struct rf_node *log, const struct rf_place *place, long *spool) {
    uint64_t old = log->lower ? log->lower->size : 0;
    struct rf_log_part part = {(uint64_t)place->status.st_size - old, (uint32_t)strlen(log->path) + 1,
                               place->status.st_mode};
    if ((uint64_t)place->status.st_size < old || !has_room_for(sizeof part + part.path_size + part.size)) return 0;
    char path[RF_ANCHOR_PATH];
    if (*spool < 0)
        *spool = rf_syscall(SYS_openat, AT_FDCWD, rf_own_path(path, "logs"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (!(part.mode & S_IRUSR)) rf_syscall(SYS_fchmodat, AT_FDCWD, place->real, part.mode | S_IRUSR);
    long file = *spool < 0 ? *spool : rf_syscall(SYS_openat, AT_FDCWD, place->real, O_RDONLY), error = RF_MIN(file, 0);
    if (!(part.mode & S_IRUSR)) rf_syscall(SYS_fchmodat, AT_FDCWD, place->real, part.mode);
    struct iovec parts[] = {{&part, sizeof part}, {(void *)log->path, part.path_size}, {rf_workspace->buffer, 0}};
    for (uint64_t done = 0, first = 0; !error && (!first || done < part.size); done += parts[2].iov_len, first = 2) {
        long size = rf_syscall(SYS_pread64, file, rf_workspace->buffer,
                               RF_MIN(part.size - done, sizeof rf_workspace->buffer), old + done);
        parts[2].iov_len = (size_t)RF_MAX(size, 0);
        long wanted = size + (first ? 0 : (long)sizeof part + part.path_size);
        if (size < 0 || (!size && part.size)) error = -EIO;
        if (!error && rf_syscall(SYS_writev, *spool, parts + first, RF_COUNT(parts) - first) != wanted) error = -ENOSPC;
    }
    rf_syscall(SYS_close, file);
    return error;
}

static void collect_logs(void) {
    struct rf_place *place = rf_workspace->places;
    long spool = -1;
    for (const struct rf_node *node = rf_overlay->passing.nodes; node; node = node->next) {
        if (!node->path || rf_file_mark(rf_overlay->marks, RF_MARK_USED, rf_path_key(node->path), false)) continue;
        long error = 0;
        if (rf_find_place(place, &(struct rf_lookup){.text = node->path, .last = RF_ENTRY}) || place->node != node)
            rf_mark_path(RF_MARK_USED, node->path); /* it has moved with its folder */
        else
            error = append_part(node, place, &spool);
        if (error) rf_overlay_fail("collect the log", node->path, error);
    }
    if (spool >= 0) rf_syscall(SYS_close, spool);
}

static bool clear_all_but_skeleton(void) {
    char *path = rf_workspace->text;
    for (const struct rf_claim *claim = rf_overlay->passing.claims; claim; claim = claim->next) {
        rf_join(path, rf_overlay->root, claim->folder->path, "/");
        if (rf_remove_tree(AT_FDCWD, rf_join(path, path, claim->name, ""))) return false;
    }
    for (struct rf_node anchored = {.anchor = rf_overlay->anchors}; anchored.anchor; anchored.anchor--)
        if (rf_remove_tree(AT_FDCWD, rf_anchor_path(path, &anchored))) return false;
    for (struct rf_node *folder = rf_overlay->skeleton.nodes; folder; folder = folder->next) folder->is_written = false;
    return true;
}

static void clear(void) {
    char path[RF_ANCHOR_PATH];
    bool keeps_skeleton = !rf_overlay->is_disturbed && clear_all_but_skeleton();
    rf_forget_layer(&rf_overlay->passing);
    if (rf_overlay->has_objects) rf_remove_ipc_objects(AT_FDCWD, rf_own_path(path, "objects"));
    if (!keeps_skeleton) {
        long error = rf_remove_tree(AT_FDCWD, rf_own_path(path, "now"));
        if (error) rf_overlay_fail("remove an execution's files from", path, error);
        rf_forget_layer(&rf_overlay->skeleton);
        rf_overlay->top = NULL;
    }
    rf_overlay->created = rf_overlay->anchors = rf_overlay->outdated = 0;
    rf_overlay->is_touched = rf_overlay->is_disturbed = rf_overlay->has_addresses = rf_overlay->has_objects = false;
}

const char *rf_overlay_end(bool may_stand) {
    if (!rf_overlay) return NULL;
    struct rf_privilege privilege = rf_take_privilege();
    rf_stop_tracees();
    if (rf_overlay->is_touched) {
        collect_logs();
        if (may_stand && !rf_overlay->has_result) rf_write_plan();
        clear();
    }
    rf_drop_privilege(privilege);
    rf_refuse_if_troubled();
    if (!*rf_overlay->notice || rf_overlay->is_told) return NULL;
    rf_overlay->is_told = true;
    return rf_overlay->notice;
}
