/* loose_pages.c: pages of the snapshot that the program protects, purges, unmaps or maps over.
 *
 * Invariant: before the program has its way with a page, what the page held is saved or known to be zero. Until the
 * rewind it then has the protection that the program gave it, so a fault there is the program's own. An allocator's
 * arena is mostly zero, and costs no copy.
 */
#include "arch/machine.h"
#include "os/regions.h"
#include "os/snapshot.h"

#include <sys/mman.h>

struct rf_loose_run {
    struct rf_loose_run *next;
    struct rf_region *region; /* null in the part of the heap that is newer than the snapshot */
    uintptr_t start, end;
};

static bool is_zero(uintptr_t page) {
    return !*(const char *)page && !memcmp((const char *)page, (const char *)page + 1, RF_PAGE - 1);
}

static void note_run(struct rf_region *region, uintptr_t start, uintptr_t end) {
    struct rf_loose_runs *runs = rf_loose_runs();
    struct rf_loose_run *run = runs->spare ? runs->spare : rf_worker_alloc(sizeof *run);
    runs->spare = run->next;
    *run = (struct rf_loose_run){runs->first, region, start, end};
    runs->first = run;
}

static void loosen(struct rf_region *region, uintptr_t start, uintptr_t end) {
    note_run(region, start, end);
    if (!(region->protection & PROT_READ)) rf_syscall(SYS_mprotect, start, end - start, PROT_READ);
    for (uintptr_t page = start; page < end; page += RF_PAGE) {
        rf_flip_page_bit(region, &region->loose, page);
        if (rf_page_bit(region, region->dirty, page) || rf_page_bit(region, region->zero, page)) continue;
        if (region->is_anonymous && is_zero(page))
            rf_flip_page_bit(region, &region->zero, page);
        else
            rf_save_page(region, page);
    }
    rf_syscall(SYS_mprotect, start, end - start, region->protection);
}

bool rf_snapshot_loosen(uintptr_t address, size_t size, bool unmaps) {
    struct rf_region *first = rf_region_from(address), *last = first;
    uintptr_t end = rf_align_up(address + size, RF_PAGE);
    if (!first || address % RF_PAGE || end < address) return true; /* the call will fail */
    for (; last < rf_regions_end() && last->start < end; last++)
        if (!last->is_private || (unmaps && !last->is_anonymous)) return false;
    for (struct rf_region *region = first; region < last; region++) {
        for (uintptr_t at = RF_MAX(address, region->start), stop = RF_MIN(end, region->end); at < stop; at += RF_PAGE) {
            uintptr_t start = at;
            while (at < stop && !rf_page_bit(region, region->loose, at)) at += RF_PAGE;
            if (start < at) loosen(region, start, at);
        }
    }
    uintptr_t newer = last > first ? RF_MAX(last[-1].end, address) : address;
    if (rf_in_zone(address, RF_ZONE_HEAP) && newer < end) note_run(NULL, newer, end);
    return true;
}

void rf_reopen_loose_pages(void) {
    for (const struct rf_loose_run *run = rf_loose_runs()->first; run; run = run->next) {
        if (run->region && run->region->is_anonymous)
            rf_syscall(SYS_mmap, run->start, run->end - run->start, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
        else
            rf_syscall(SYS_mprotect, run->start, run->end - run->start,
                       PROT_READ | PROT_WRITE | (run->region ? run->region->protection : 0));
    }
}

void rf_fasten_loose_pages(void) {
    struct rf_loose_runs *runs = rf_loose_runs();
    for (struct rf_loose_run *run; (run = runs->first); runs->spare = run) {
        struct rf_region *region = run->region;
        runs->first = run->next;
        run->next = runs->spare;
        if (!region) continue;
        rf_syscall(SYS_mprotect, run->start, run->end - run->start, region->protection & ~PROT_WRITE);
        for (uintptr_t page = run->start; page < run->end; page += RF_PAGE)
            rf_flip_page_bit(region, &region->loose, page);
    }
}
