/* limits.c: --malloc-limit and --rss-limit.
 *
 * Invariant: only the program's heap is measured, not rf's shadow of it, so a replay comes to the same figure. A
 * sanitizer's heap cannot be told from the rest, and there the process's peak counts, as it does for libFuzzer.
 */
#include "base/real.h"
#include "sched/fault.h"
#include "sched/heap/leaks.h"

#include <sys/resource.h>

enum { LOOKS = 16 }; /* while the program allocates as much as the limit */

static size_t resident_in(const struct rf_block *block) {
    unsigned char pages[RF_PAGE] = {0};
    size_t resident = 0;
    for (size_t done = 0, size; done < block->size; done += size) {
        size = RF_MIN(block->size - done, sizeof pages * RF_PAGE);
        if (rf_syscall(SYS_mincore, block->address + done, size, pages)) break;
        for (size_t page = 0; page * RF_PAGE < size; page++) resident += (size_t)(pages[page] & 1) * RF_PAGE;
    }
    return resident;
}

/* Exact only above the limit. A large block takes memory as it is written. */
static size_t resident_size(size_t limit) {
    struct rusage usage = {0};
    if (rf_under_sanitizer() && !rf_syscall(SYS_getrusage, RUSAGE_SELF, &usage)) return (size_t)usage.ru_maxrss << 10;
    size_t resident = rf_heap_tops().small - RF_ZONE(RF_ZONE_HEAP), most = resident;
    for (struct rf_block block = {0}; rf_heap_next_large(&block);) most += block.size;
    for (struct rf_block block = {0}; most > limit && rf_heap_next_large(&block);) resident += resident_in(&block);
    return resident;
}

void rf_check_residency(void) {
    size_t limit = rf_settings()->rss_limit, size = limit ? resident_size(limit) : 0;
    if (size > limit) rf_fail(&(struct rf_fault){RF_FAULT_MEMORY, .memory = {size, limit, false}}, RF_OUT_OF_MEMORY, 0);
}

void rf_check_limits(struct rf_thread *self, size_t size) {
    static RF_PROCESS size_t unmeasured;
    size_t limit = rf_settings()->malloc_limit;
    if (limit && size >= limit)
        rf_fail(&(struct rf_fault){RF_FAULT_MEMORY, .memory = {size, limit, true}}, RF_OUT_OF_MEMORY,
                rf_combine(self->calls.top->context, rf_site(rf_call_site(self))->id));
    if (unmeasured >= rf_settings()->rss_limit / LOOKS) {
        unmeasured = 0;
        rf_check_residency();
    }
    unmeasured += RF_MIN(size, RF_ZONE_SIZE);
}
