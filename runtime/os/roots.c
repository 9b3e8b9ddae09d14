/* roots.c: where a program may keep pointers, other than in its heap and its frames: in its mappings, and in the
 * kernel.
 *
 * Invariant: all that is handed on can be read without a fault.
 */
#include "arch/glibc.h"
#include "os/handlers.h"
#include "os/regions.h"
#include "sched/execution.h"
#include "sched/heap/leaks.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>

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

/* `line` is "start-end rwxp offset device inode ...". What the snapshot protects may share one with what was never
 * writable. */
static void take_mapping(const char *line, taker *take) {
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16), top = rf_main_stack_top();
    bool is_anonymous = rf_begins_with(rest + 5, " 00000000 00:00 0 ");
    if ((start >= RF_ZONE(0) && start < RF_ZONE(RF_ZONE_COUNT)) || rest[1] != 'r') return;
    if (start <= top && top < end) return take(top, end - top); /* the arguments and the environment */
    if (rest[2] == 'w') return take_range(start, end, is_anonymous, take);
    for (const struct rf_region *region = rf_region_from(start);
         region && region < rf_regions_end() && region->start < end; region++)
        if (region->is_tracked) take_range(RF_MAX(start, region->start), RF_MIN(end, region->end), is_anonymous, take);
}

void rf_each_root(taker *take) {
    long fd = rf_syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) rf_refuse("--leaks needs to read /proc/self/maps; mount /proc, or leave the program a free descriptor");
    char block[RF_PAGE] = "", line[80] = "";
    size_t length = 0;
    for (long size; (size = rf_syscall(SYS_read, fd, block, sizeof block)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (length < sizeof line - 1) line[length++] = block[i];
            if (block[i] != '\n') continue;
            take_mapping(line, take);
            length = 0;
        }
    }
    rf_syscall(SYS_close, fd);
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
