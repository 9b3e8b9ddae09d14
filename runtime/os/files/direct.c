/* direct.c: the overlay for a process that has the runtime, and whose calls therefore come here.
 *
 * Invariant: when a call of the program's is made, none of this process's descriptors or shared mappings is of a lower
 * file that has a stand-in.
 */
#include "base/trees.h"
#include "os/files/calls.h"
#include "os/io/descriptors.h"
#include "os/memory_map.h"
#include "os/snapshot.h"
#include "sched/execution.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static RF_PROCESS uint32_t caught_up; /* with rf_overlay->outdated */

void rf_overlay_enter(void) {
    if (!rf_overlay || rf_is_traced()) return;
    rf_workspace = rf_worker_alloc(sizeof *rf_workspace);
    rf_keep_privilege();
}

static void replace(int fd, long copy) {
    rf_save_descriptor(fd);
    rf_syscall(SYS_dup3, copy, fd, rf_syscall(SYS_fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
}

static long offset_of(long fd) { return rf_syscall(SYS_lseek, fd, 0, SEEK_CUR); }

static bool are_duplicates(long first, long second) {
    struct stat one = {0}, other = {0};
    if (rf_syscall(SYS_fstat, first, &one) || rf_syscall(SYS_fstat, second, &other) || one.st_ino != other.st_ino)
        return false;
    long offset = offset_of(first);
    if (offset < 0 || offset_of(second) != offset) return false;
    rf_syscall(SYS_lseek, first, !offset, SEEK_SET);
    bool shared = offset_of(second) != offset;
    rf_syscall(SYS_lseek, first, offset, SEEK_SET);
    return shared;
}

static struct rf_folder_reader list_descriptors(void) {
    long fd = rf_open_folder(AT_FDCWD, "/proc/thread-self/fd");
    return (struct rf_folder_reader){.fd = fd < 0 ? rf_overlay_fail("list", "/proc/self/fd", fd) : fd};
}

/* The program's next, or -1. */
static int next_descriptor(struct rf_folder_reader *reader) {
    for (const struct dirent64 *entry; (entry = rf_next_entry(reader));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd != reader->fd && (fd >= rf_descriptor_limit() || rf_known_descriptor(fd).kind != RF_FD_OURS)) return fd;
    }
    return -1;
}

void rf_find_inherited_files(void) {
    struct rf_folder_reader reader = list_descriptors();
    size_t count = 0;
    for (int fd; (fd = next_descriptor(&reader)) >= 0;) {
        struct stat status = {0};
        long flags = rf_syscall(SYS_fcntl, fd, F_GETFL);
        if (flags & O_ACCMODE && !(flags & O_APPEND) && !rf_syscall(SYS_fstat, fd, &status) &&
            S_ISREG(status.st_mode) && count < RF_COUNT(rf_overlay->inherited))
            rf_overlay->inherited[count++] = rf_file_identity(status.st_dev, status.st_ino);
    }
}

void rf_overlay_note_write(uint64_t file) {
    for (size_t i = 0; rf_overlay && i < RF_COUNT(rf_overlay->inherited) && rf_overlay->inherited[i]; i++)
        if (rf_overlay->inherited[i] == file) rf_cannot_undo("writing to a file that the program inherits open", "");
}

void rf_move_descriptor(int fd, long copy) {
    if (copy < 0) return;
    struct rf_folder_reader reader = list_descriptors();
    for (int other; (other = next_descriptor(&reader)) >= 0;)
        if (other != fd && are_duplicates(fd, other)) replace(other, copy);
    replace(fd, copy);
    rf_syscall(SYS_close, copy);
}

/* One that was inherited for writing stays real. */
static void move_if_outdated(int fd) {
    struct stat status = {0};
    const struct rf_node *node = rf_syscall(SYS_fstat, fd, &status) ? NULL : rf_lower_node(&status);
    if (!node || !S_ISREG(status.st_mode) || node->is_hollow) return;
    long flags = rf_syscall(SYS_fcntl, fd, F_GETFL);
    if (flags & O_ACCMODE) return;
    long copy = rf_open_anchor(node, flags);
    if (copy < 0) rf_overlay_fail("open a private copy of", node->lower->path, copy);
    rf_syscall(SYS_lseek, copy, offset_of(fd), SEEK_SET);
    rf_move_descriptor(fd, copy);
}

/* The copy of a file that has been mapped shared, with this inode number, or with any for 0. */
static const struct rf_node *find_mapped(uint64_t inode) {
    for (const struct rf_node *node = rf_overlay->passing.nodes; node; node = node->next)
        if (node->lower && !node->is_hollow && (!inode || node->inode == inode) &&
            rf_file_mark(rf_overlay->marks, RF_MARK_MAPPED, rf_combine(node->device, node->inode), false))
            return node;
    return NULL;
}

/* By its inode alone, since on Btrfs and the kernel's overlay stat names another device. */
static void remap_if_outdated(const struct rf_mapping *old, void *unused) {
    (void)unused;
    size_t size = old->end - old->start;
    bool only_reads = old->is_shared && !(old->protection & PROT_WRITE);
    const struct rf_node *node = only_reads && old->inode ? find_mapped(old->inode) : NULL;
    if (!node || rf_path_after(old->path, rf_overlay->folder)) return;
    if (rf_snapshot_overlaps(old->start, size)) rf_cannot_rewind("the program changes a file that it mapped earlier");
    long fd = rf_open_anchor(node, O_RDONLY);
    long result = rf_syscall(SYS_mmap, old->start, size, old->protection, MAP_SHARED | MAP_FIXED, fd, old->offset);
    if (rf_failed(result)) rf_overlay_fail("map a private copy of", node->lower->path, result);
    rf_syscall(SYS_close, fd);
}

static void catch_up(void) {
    if (caught_up == rf_overlay->outdated) return;
    caught_up = rf_overlay->outdated;
    struct rf_folder_reader reader = list_descriptors();
    for (int fd; (fd = next_descriptor(&reader)) >= 0;) move_if_outdated(fd);
    if (find_mapped(0)) rf_each_mapping(remap_if_outdated, NULL);
}

void rf_overlay_catch_up(void) {
    if (!rf_workspace || caught_up == rf_overlay->outdated) return;
    rf_overlay_lock();
    catch_up();
    rf_overlay_unlock();
    rf_refuse_if_troubled();
}

/* Copying it now gives all its mappings one inode. */
void rf_overlay_will_map(long fd) {
    struct rf_place *place = rf_workspace ? rf_workspace->places : NULL;
    struct stat status = {0};
    if (!place || rf_syscall(SYS_fstat, fd, &status) || !S_ISREG(status.st_mode) || rf_upper_node(&status)) return;
    rf_overlay_lock();
    if (rf_has_started() &&
        !rf_locate(&(struct rf_request){.a = {fd}}, (struct rf_path_arguments){0, -1, -1, RF_FOLLOW}, place) &&
        rf_is_worth_copying(place))
        rf_claim_place(place);
    else
        rf_file_mark(rf_overlay->marks, RF_MARK_MAPPED, rf_combine(status.st_dev, status.st_ino), true);
    rf_overlay_unlock();
    rf_overlay_catch_up();
}

static long attempt(const struct rf_system_call *call, long (*pass)(const struct rf_system_call *call)) {
    struct rf_request request = {.number = call->number, .is_rfs = !call->self};
    struct rf_system_call routed = *call;
    memcpy(request.a, call->a, sizeof request.a);
    rf_overlay_lock();
    long result = rf_prepare_request(&request);
    catch_up();
    if (result == RF_ASK_KERNEL && !*rf_overlay->trouble) {
        routed.number = request.number;
        memcpy(routed.a, request.a, sizeof routed.a);
        if (request.may_block) rf_overlay_unlock();
        result = pass(&routed);
        if (request.may_block) rf_overlay_lock();
        if (request.finish) result = request.finish(&request, result);
    }
    rf_overlay_unlock();
    rf_refuse_if_troubled();
    return result;
}

long rf_overlay_call(const struct rf_system_call *call, long (*pass)(const struct rf_system_call *call)) {
    long result;
    while ((result = attempt(call, pass)) == RF_ASK_AGAIN) continue;
    return result;
}
