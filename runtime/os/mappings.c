/* mappings.c: the program's own mappings.
 *
 * Invariant: under rewinding, an execution changes only mappings that it made, which are unmapped to undo it, and pages
 * that the snapshot has been told of.
 */
#include "memory/sharing.h"
#include "os/files/overlay.h"
#include "os/io/descriptors.h"
#include "os/process/family.h"
#include "os/snapshot.h"
#include "sched/allocation.h"
#include "sched/execution.h"
#include "sched/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

enum { PATH_SIZE = 32 };

static RF_PROCESS struct {
    struct mapping {
        uintptr_t address;
        size_t size;
        /* How to make it again. */
        enum origin { UNKNOWN, PRIVATE, MEMORY_FILE, FILE_PATH } origin;
        int protection, source, access;
        long offset;
    } *made;
    uint32_t count, capacity, sources;
    uintptr_t first_break;
    uintptr_t protected_start, protected_end; /* around all that mprotect has made unwritable */
    bool are_irregular;                       /* making them again by this list would not give the same */
} mappings;

static RF_WORLD struct {
    bool has_stranger, has_named_objects;
} exposure;

static void will_change(const char *cause, uintptr_t address, size_t size, bool unmaps) {
    bool in_zones = address < RF_ZONE(RF_ZONE_COUNT) && address + size > RF_ZONE(0);

    bool is_programs =
        !in_zones || rf_in_zone(address, RF_ZONE_LARGE) || (!unmaps && rf_in_zone(address, RF_ZONE_HEAP));
    if (rf_has_started() && (!is_programs || !rf_snapshot_loosen(address, size, unmaps))) rf_cannot_rewind(cause);
}

static void note_unmapped(uintptr_t address, size_t size) {
    rf_shadow_forget(address, size);
    rf_mark_private(address, size);
    rf_shadow_drop_shared();
    for (uint32_t i = mappings.count; i-- > 0;) {
        uintptr_t start = mappings.made[i].address, end = start + mappings.made[i].size;
        if (address <= start && end <= address + size)
            mappings.made[i] = mappings.made[--mappings.count];
        else
            mappings.are_irregular |= address < end && start < address + size;
    }
}

/* Memory that has a name may be mapped by a stranger too, and is then left to libc and the hardware. That has to be
 * known from the start, so the execution that finds it out is dropped. */
static void check_exposure(void) {
    if (!exposure.has_stranger || !exposure.has_named_objects || rf_want_point(RF_EXPOSURE_POINT)) return;
    if (rf_can_learn()) rf_abandon();
}

void rf_note_stranger(void) {
    exposure.has_stranger = true;
    check_exposure();
}

/* An identity of 0 is for memory that has no name. */
static struct rf_shared_range describe_shared(struct rf_thread *self, uint64_t identity, size_t offset, size_t size,
                                              bool writable) {
    uintptr_t world = rf_shared_object(
        identity, (struct rf_shared_object){self->actor.id, rf_where(&self->calls, rf_call_site(self)), size, 0});
    if (!world || (offset + size) >> RF_OFFSET_BITS)
        rf_refuse("the program shares more than %d objects, or memory past %d TB of one; give it less",
                  RF_MOST_SHARED_OBJECTS, 1 << (RF_OFFSET_BITS - 40));
    exposure.has_named_objects |= identity && writable;
    check_exposure();
    bool exposed = !rf_schedules_children() ||
                   (identity && (rf_is_point(RF_EXPOSURE_POINT) || rf_settings()->files == RF_FILES_KEEP));
    return (struct rf_shared_range){.world = world + offset, .writable = writable, .exposed = exposed && writable};
}

/* Outside the overlay, an inode's number may come back within one execution. */
static uint64_t identity_of(long fd) {
    struct stat status = {0};
    long generation = 0;
    if (rf_syscall(SYS_fstat, fd, &status) || !S_ISREG(status.st_mode)) return 0;
    rf_overlay_show(&status);
    if (rf_settings()->files == RF_FILES_KEEP) rf_syscall(SYS_ioctl, fd, FS_IOC_GETVERSION, &generation);
    return rf_combine(rf_file_identity(status.st_dev, status.st_ino), (uint64_t)generation) | 1;
}

/* `range` has no world address for private memory. */
static long note_mapped(long address, size_t size, struct rf_shared_range range) {
    if (rf_failed(address)) return address;
    note_unmapped((uintptr_t)address, size);
    range.start = (uintptr_t)address;
    range.end = rf_align_up(range.start + size, RF_PAGE);
    if (range.world) rf_mark_shared(range);
    if (rf_has_started()) {
        RF_RESERVE(mappings.made, mappings.count, mappings.capacity);
        mappings.made[mappings.count++] = (struct mapping){.address = (uintptr_t)address, .size = size};
    }
    return address;
}

static const char *path_of(int fd, char path[PATH_SIZE]) {
    (void)snprintf(path, PATH_SIZE, "/proc/self/fd/%d", fd);
    return path;
}

/* What is shared needs a descriptor. That of a file only names it, since a duplicate would bear on the file's locks. */
static struct mapping prepare_origin(const struct rf_system_call *call) {
    enum { MOST_SOURCES = 32, PLAIN = MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE | MAP_STACK };
    long sharing = call->a[3] & ~PLAIN, fd = -1;
    bool is_anonymous = call->a[3] & MAP_ANONYMOUS;
    struct mapping mapping = {.protection = (int)call->a[2]};
    if (sharing == MAP_PRIVATE && is_anonymous && call->a[2] == (PROT_READ | PROT_WRITE)) mapping.origin = PRIVATE;
    if (sharing != MAP_SHARED || !rf_has_spares() || ++mappings.sources > MOST_SOURCES) return mapping;
    char path[PATH_SIZE];
    if (is_anonymous)
        fd = rf_syscall(SYS_memfd_create, "zero", MFD_CLOEXEC);
    else if (rf_descriptor(call->a[4]).file)
        fd = rf_syscall(SYS_openat, AT_FDCWD, path_of((int)call->a[4], path), O_PATH | O_CLOEXEC);
    if (fd < 0) return mapping;
    if (!is_anonymous || !rf_syscall(SYS_ftruncate, fd, rf_align_up((size_t)call->a[1], RF_PAGE))) {
        mapping.origin = is_anonymous ? MEMORY_FILE : FILE_PATH;
        mapping.source = (int)rf_add_descriptor(rf_keep_spare(fd), RF_FD_OURS, NULL);
        mapping.offset = is_anonymous ? 0 : call->a[5];
        mapping.access = is_anonymous ? O_RDWR : (int)rf_syscall(SYS_fcntl, call->a[4], F_GETFL) & O_ACCMODE;
    }
    rf_syscall(SYS_close, fd);
    return mapping;
}

bool rf_each_private_mapping(bool (*take)(uintptr_t address, size_t size)) {
    char path[PATH_SIZE];
    for (const struct mapping *made = mappings.made; made < mappings.made + mappings.count; made++) {
        if (made->origin == UNKNOWN || (made->origin == PRIVATE && !take(made->address, made->size))) return false;
        if (made->origin == FILE_PATH && rf_syscall(SYS_faccessat, AT_FDCWD, path_of(made->source, path),
                                                    made->access == O_RDONLY ? R_OK : R_OK | W_OK))
            return false;
    }
    return !mappings.are_irregular && !mappings.first_break;
}

bool rf_redo_mappings(void) {
    char path[PATH_SIZE];
    for (const struct mapping *made = mappings.made; made < mappings.made + mappings.count; made++) {
        long fd = made->origin == FILE_PATH
                      ? rf_syscall(SYS_openat, AT_FDCWD, path_of(made->source, path), made->access)
                      : made->source;
        int flags = MAP_FIXED_NOREPLACE | (made->origin == PRIVATE ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
        long address = rf_syscall(SYS_mmap, made->address, made->size, made->protection, flags, fd, made->offset);
        if (made->origin == FILE_PATH) rf_syscall(SYS_close, fd);
        if (rf_failed(address)) return false;
    }
    return true;
}

long rf_sys_mmap(struct rf_system_call *call) {
    enum { DROPPABLE = 8 };
    long protection = call->a[2], flags = call->a[3];
    /* As before Linux 6.11. With such pages libc would draw random bytes in the vDSO, out of rf's sight. */
    if ((flags & MAP_TYPE) == DROPPABLE) return -EINVAL;
    if (flags & MAP_SHARED && (protection & PROT_WRITE || flags & MAP_ANONYMOUS)) rf_start();
    if (flags & MAP_STACK) rf_checkpoint_early(); /* posix_spawn unmaps its own once the child has begun */
    if (flags & MAP_SHARED && !(flags & MAP_ANONYMOUS)) rf_overlay_will_map(call->a[4]);
    if (rf_has_started() && protection & PROT_EXEC && !(flags & MAP_ANONYMOUS))
        rf_cannot_rewind("the program calls dlopen");
    if (flags & MAP_FIXED) {
        rf_change_pages(call->self, (uintptr_t)call->a[0], (size_t)call->a[1]);
        will_change("the program calls mmap over older memory", (uintptr_t)call->a[0], (size_t)call->a[1], true);
    }
    struct mapping how = rf_has_started() ? prepare_origin(call) : (struct mapping){0};
    long address = how.origin == MEMORY_FILE
                       ? rf_syscall(SYS_mmap, call->a[0], call->a[1], protection, flags & ~MAP_ANONYMOUS, how.source, 0)
                       : rf_syscall(SYS_mmap, call->a[0], call->a[1], protection, flags, call->a[4], call->a[5]);
    if (rf_failed(note_mapped(address, (size_t)call->a[1], (struct rf_shared_range){0}))) return address;
    if (flags & MAP_SHARED) {
        uint64_t identity = flags & MAP_ANONYMOUS ? 0 : identity_of(call->a[4]);
        note_mapped(address, (size_t)call->a[1],
                    describe_shared(call->self, identity, identity ? (size_t)call->a[5] : 0, (size_t)call->a[1],
                                    protection & PROT_WRITE));
    }
    if (!(flags & MAP_ANONYMOUS)) rf_note_mapped_file(rf_descriptor(call->a[4]).file, (uintptr_t)address);
    how.address = (uintptr_t)address;
    how.size = (size_t)call->a[1];
    if (rf_has_started()) mappings.made[mappings.count - 1] = how;
    return address;
}

long rf_sys_shmat(struct rf_system_call *call) {
    struct shmid_ds segment = {0};
    rf_start();
    rf_syscall(SYS_shmctl, call->a[0], IPC_STAT, &segment);
    long address = note_mapped(rf_pass(call), segment.shm_segsz, (struct rf_shared_range){0});
    if (rf_failed(address)) return address;
    uint64_t identity = rf_combine(SYS_shmat, (unsigned)call->a[0]) | 1;
    return note_mapped(address, segment.shm_segsz,
                       describe_shared(call->self, identity, 0, segment.shm_segsz, !(call->a[2] & SHM_RDONLY)));
}

long rf_sys_shmdt(struct rf_system_call *call) {
    const struct rf_shared_range *range = rf_range_of((uintptr_t)call->a[0]);
    long error = rf_syscall(SYS_shmdt, call->a[0]);
    if (!error && range) note_unmapped((uintptr_t)call->a[0], rf_align_up(rf_object_at(range->world)->size, RF_PAGE));
    return error;
}

/* A mapping keeps a file's locks. */
void rf_unmap_shared(void) {
    for (const struct rf_shared_range *range = rf_sharing.ranges; range < rf_sharing.ranges + rf_sharing.count; range++)
        if (exposure.has_named_objects && !rf_in_zone(range->start, RF_ZONE_RESOURCES))
            rf_syscall(SYS_munmap, range->start, range->end - range->start);
}

long rf_sys_munmap(struct rf_system_call *call) {
    uintptr_t address = (uintptr_t)call->a[0];
    size_t size = rf_align_up((size_t)call->a[1], RF_PAGE);
    if (address && size && address % RF_PAGE == 0) rf_check_unmapping(call->self, address, size);
    will_change("the program calls munmap on older memory", address, size, true);
    long result = rf_syscall(SYS_munmap, address, call->a[1]);
    if (!result) note_unmapped(address, size);
    return result;
}

long rf_sys_mremap(struct rf_system_call *call) {
    const char *cause = "the program calls mremap on older memory";
    rf_change_pages(call->self, (uintptr_t)call->a[0], (size_t)call->a[1]);
    const struct rf_shared_range *old = rf_range_of((uintptr_t)call->a[0]);
    struct rf_shared_range range = old ? *old : (struct rf_shared_range){0};
    if (old) range.world = rf_world_address((uintptr_t)call->a[0]);
    /* It needs one mapping, and the snapshot splits them. */
    if (rf_snapshot_overlaps((uintptr_t)call->a[0], (size_t)call->a[1])) rf_cannot_rewind(cause);
    will_change(cause, (uintptr_t)call->a[0], (size_t)call->a[1], true);
    if (call->a[3] & MREMAP_FIXED) will_change(cause, (uintptr_t)call->a[4], (size_t)call->a[2], true);
    long result = rf_pass(call);
    if (!rf_failed(result) && !(call->a[3] & MREMAP_DONTUNMAP))
        note_unmapped((uintptr_t)call->a[0], (size_t)call->a[1]);
    return note_mapped(result, (size_t)call->a[2], range);
}

bool rf_may_be_protected(uintptr_t address) {
    return mappings.protected_start <= address && address < mappings.protected_end;
}

static void note_protection(uintptr_t address, size_t size, bool writable) {
    rf_mark_writable(address, size, writable);
    if (writable) return;
    mappings.protected_start = mappings.protected_end ? RF_MIN(mappings.protected_start, address) : address;
    mappings.protected_end = RF_MAX(mappings.protected_end, rf_align_up(address + size, RF_PAGE));
}

/* A guard region faults though its mapping is readable, so it is declined, as by Linux before 6.13. */
long rf_sys_change_pages(struct rf_system_call *call) {
    enum { GUARD_INSTALL = 102 };
    if (call->number == SYS_madvise && call->a[2] == GUARD_INSTALL) return -EINVAL;
    bool bears_on_forks = call->number == SYS_madvise && (call->a[2] == MADV_DONTFORK || call->a[2] == MADV_WIPEONFORK);
    mappings.are_irregular |= bears_on_forks || (rf_has_started() && call->number == SYS_mprotect);
    if (call->number == SYS_mprotect || call->a[2] == MADV_DONTNEED || call->a[2] == MADV_REMOVE)
        rf_change_pages(call->self, (uintptr_t)call->a[0], (size_t)call->a[1]);
    if (call->number != SYS_madvise)
        will_change("the program calls mprotect on older memory", (uintptr_t)call->a[0], (size_t)call->a[1], false);
    else if (call->a[2] == MADV_FREE && rf_snapshot_overlaps((uintptr_t)call->a[0], (size_t)call->a[1]))
        return call->a[0] % RF_PAGE ? -EINVAL : 0; /* the kernel may keep the pages, and here must */
    else if (call->a[2] == MADV_DONTNEED || call->a[2] == MADV_REMOVE)
        will_change("the program calls madvise on older memory", (uintptr_t)call->a[0], (size_t)call->a[1], false);
    long error = rf_syscall(call->number, call->a[0], call->a[1], call->a[2], call->a[3]);
    if (!error && call->number == SYS_mprotect)
        note_protection((uintptr_t)call->a[0], (size_t)call->a[1], call->a[2] & PROT_WRITE);
    return error;
}

long rf_sys_brk(struct rf_system_call *call) {
    if (rf_has_started() && !mappings.first_break) mappings.first_break = (uintptr_t)rf_syscall(SYS_brk, 0);
    if (call->a[0] && (uintptr_t)call->a[0] < mappings.first_break) rf_cannot_rewind("the program calls brk");
    return rf_syscall(SYS_brk, call->a[0]);
}

void rf_keep_mappings(void) { mappings.count = mappings.first_break = 0; }

void rf_undo_mappings(void) {
    for (uint32_t i = 0; i < mappings.count; i++)
        rf_syscall(SYS_munmap, mappings.made[i].address, mappings.made[i].size);
    if (mappings.first_break) rf_syscall(SYS_brk, mappings.first_break);
}
