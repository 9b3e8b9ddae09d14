/* roots.c: where a program may keep pointers, other than in its heap and its frames: in its mappings, and in the
 * kernel.
 *
 * Invariant: all that is handed on can be read without a fault.
 */
#include "arch/glibc.h"
#include "os/handlers.h"
#include "os/memory_map.h"
#include "os/regions.h"
#include "sched/execution.h"
#include "sched/heap/leaks.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>

typedef void taker(uintptr_t address, size_t size);

/* A reservation may be vast, and a file shorter than its mapping. */
static void take_resident(uintptr_t start, uintptr_t end, taker *take) {
    unsigned char pages[RF_PAGE / 4] = {0};
    for (size_t size; start < end; start += size) {
        size = RF_MIN(end - start, sizeof pages * RF_PAGE);
        if (rf_syscall(SYS_mincore, start, size, pages)) return;
        for (size_t page = 0, run; page < size / RF_PAGE; page += run + 1) {
            for (run = 0; page + run < size / RF_PAGE && pages[page + run] & 1;) run++;
            if (run) take(start + page * RF_PAGE, run * RF_PAGE);
        }
    }
}

static void take_range(uintptr_t start, uintptr_t end, bool is_anonymous, taker *take) {
    enum { READ_WHOLE = 64 << 20 };
    struct dl_find_object file;
    if (is_anonymous ? end - start <= READ_WHOLE : !_dl_find_object((void *)start, &file))
        take(start, end - start);
    else
        take_resident(start, end, take);
}

/* What the snapshot protects may share a mapping with what was never writable. */
static void take_mapping(const struct rf_mapping *mapping, void *context) {
    taker *take = (taker *)context;
    uintptr_t start = mapping->start, end = mapping->end, top = rf_main_stack_top();
    bool is_anonymous = !mapping->inode && !mapping->is_shared;
    if ((start >= RF_ZONE(0) && start < RF_ZONE(RF_ZONE_COUNT)) || !(mapping->protection & PROT_READ)) return;
    if (start <= top && top < end) return take(top, end - top); /* the arguments and the environment */
    if (mapping->protection & PROT_WRITE) return take_range(start, end, is_anonymous, take);
    for (const struct rf_region *region = rf_region_from(start);
         region && region < rf_regions_end() && region->start < end; region++)
        if (region->is_tracked) take_range(RF_MAX(start, region->start), RF_MIN(end, region->end), is_anonymous, take);
}

void rf_each_root(taker *take) {
    if (!rf_each_mapping(take_mapping, (void *)take))
        rf_refuse("--leaks needs to read /proc/self/maps; mount /proc, or leave the program a free descriptor");
}

void rf_note_held_pointer(const struct rf_system_call *call) {
    const long *a = call->a;
    switch (call->number) {
    case SYS_epoll_ctl:
        return rf_hold_pointer(rf_combine(SYS_epoll_ctl, (uint32_t)a[2]),
                               a[1] == EPOLL_CTL_DEL ? 0 : ((const struct epoll_event *)a[3])->data.u64);
    case SYS_close: return rf_hold_pointer(rf_combine(SYS_epoll_ctl, (uint32_t)a[0]), 0);
    case SYS_timer_create:
        return rf_hold_pointer(rf_combine(SYS_timer_create, *(const uint32_t *)a[2]),
                               a[1] ? (uintptr_t)((const struct sigevent *)a[1])->sigev_value.sival_ptr : 0);
    case SYS_timer_delete: return rf_hold_pointer(rf_combine(SYS_timer_create, (uint32_t)a[0]), 0);
    case SYS_sigaltstack:
        if (a[0])
            rf_hold_pointer(rf_combine(SYS_sigaltstack, call->self->actor.id),
                            (uintptr_t)((const stack_t *)a[0])->ss_sp);
    }
}
