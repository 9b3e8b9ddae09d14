/* mappings.c: the program's own mappings.
 *
 * Invariant: under rewinding, an execution changes only mappings that it made, which are unmapped to undo it, and pages
 * that the snapshot has been told of.
 */
#include "memory/sharing.h"
#include "os/files/overlay.h"
#include "os/handlers.h"
#include "os/snapshot.h"
#include "sched/allocation.h"
#include "sched/execution.h"
#include "sched/storage.h"

#include <errno.h>
#include <sys/mman.h>

static RF_PROCESS struct {
    struct mapping {
        uintptr_t address;
        size_t size;
    } *made;
    uint32_t count, capacity;
    uintptr_t first_break;
} mappings;

static void will_change(const char *cause, uintptr_t address, size_t size, bool unmaps) {
    bool in_zones = address < RF_ZONE(RF_ZONE_COUNT) && address + size > RF_ZONE(0);
    bool is_programs =
        !in_zones || rf_in_zone(address, RF_ZONE_LARGE) || (!unmaps && rf_in_zone(address, RF_ZONE_HEAP));
    if (rf_has_started() && (!is_programs || !rf_snapshot_loosen(address, size, unmaps))) rf_cannot_rewind(cause);
}

static void note_unmapped(uintptr_t address, size_t size) {
    rf_shadow_forget(address, size);
    rf_mark_shared(address, size, false);
    for (uint32_t i = mappings.count; i-- > 0;)
        if (address <= mappings.made[i].address && mappings.made[i].address + mappings.made[i].size <= address + size)
            mappings.made[i] = mappings.made[--mappings.count];
}

static long note_mapped(long address, size_t size, bool shared) {
    if (rf_failed(address)) return address;
    note_unmapped((uintptr_t)address, size);
    if (shared) rf_mark_shared((uintptr_t)address, size, true);
    if (rf_has_started()) {
        RF_RESERVE(mappings.made, mappings.count, mappings.capacity);
        mappings.made[mappings.count++] = (struct mapping){(uintptr_t)address, size};
    }
    return address;
}

long rf_sys_mmap(struct rf_system_call *call) {
    long protection = call->a[2], flags = call->a[3];
    bool shared = flags & MAP_SHARED && (protection & PROT_WRITE || flags & MAP_ANONYMOUS);
    if (shared) rf_start();
    if (flags & MAP_SHARED && !(flags & MAP_ANONYMOUS)) rf_overlay_will_map(call->a[4]);
    if (rf_has_started() && protection & PROT_EXEC && !(flags & MAP_ANONYMOUS))
        rf_cannot_rewind("the program calls dlopen");
    if (flags & MAP_FIXED) {
        rf_change_pages(call->self, (uintptr_t)call->a[0], (size_t)call->a[1]);
        will_change("the program calls mmap over older memory", (uintptr_t)call->a[0], (size_t)call->a[1], true);
    }
    return note_mapped(rf_syscall(SYS_mmap, call->a[0], call->a[1], protection, flags, call->a[4], call->a[5]),
                       (size_t)call->a[1], shared);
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
    bool shared = rf_is_shared((void *)call->a[0]);
    rf_change_pages(call->self, (uintptr_t)call->a[0], (size_t)call->a[1]);
    /* It needs one mapping, and the snapshot splits them. */
    if (rf_snapshot_overlaps((uintptr_t)call->a[0], (size_t)call->a[1])) rf_cannot_rewind(cause);
    will_change(cause, (uintptr_t)call->a[0], (size_t)call->a[1], true);
    if (call->a[3] & MREMAP_FIXED) will_change(cause, (uintptr_t)call->a[4], (size_t)call->a[2], true);
    long result = rf_pass(call);
    if (!rf_failed(result) && !(call->a[3] & MREMAP_DONTUNMAP))
        note_unmapped((uintptr_t)call->a[0], (size_t)call->a[1]);
    return note_mapped(result, (size_t)call->a[2], shared);
}

long rf_sys_change_pages(struct rf_system_call *call) {
    if (call->number == SYS_mprotect || call->a[2] == MADV_DONTNEED || call->a[2] == MADV_REMOVE)
        rf_change_pages(call->self, (uintptr_t)call->a[0], (size_t)call->a[1]);
    if (call->number != SYS_madvise)
        will_change("the program calls mprotect on older memory", (uintptr_t)call->a[0], (size_t)call->a[1], false);
    else if (call->a[2] == MADV_FREE && rf_snapshot_overlaps((uintptr_t)call->a[0], (size_t)call->a[1]))
        return call->a[0] % RF_PAGE ? -EINVAL : 0; /* the kernel may keep the pages, and here must */
    else if (call->a[2] == MADV_DONTNEED || call->a[2] == MADV_REMOVE)
        will_change("the program calls madvise on older memory", (uintptr_t)call->a[0], (size_t)call->a[1], false);
    return rf_syscall(call->number, call->a[0], call->a[1], call->a[2], call->a[3]);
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
