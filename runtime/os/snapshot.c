/* snapshot.c: see snapshot.h and regions.h. */
#include "os/snapshot.h"
#include "arch/glibc.h"
#include "arch/machine.h"
#include "arch/tcb.h"
#include "base/arena.h"
#include "memory/heap.h"
#include "os/memory_map.h"
#include "os/regions.h"
#include "sched/carrier.h"
#include "sched/tree/tree.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MAX_REGIONS = 1 << 16,
    LONGEST_RUN = 64, /* pages opened by one fault, when writes go in order */

    FIRST_REVIEW = 16, /* executions */
    REVIEW_EVERY = 4096,
    MANY_PAGES = 128,
};

struct dirty_page {
    struct dirty_page *next;
    char *page;
    const char *copy; /* `room`, or the snapshot's zeros, which leave that untouched and so without cost */
    char *room;
    struct rf_region *region;
};

static RF_WORKER struct snapshot {
    struct dirty_page *dirty, *spare;
    struct rf_loose_runs loose;
    const char *zeros; /* a page */
    uint64_t restores;
    uintptr_t tops[RF_ZONE_COUNT]; /* see read_tops */
    bool is_in_the_middle;
    uint64_t dirty_count, review_above;
    bool has_grown;
    struct span {
        char *at, *copy;
        size_t size;
    } stack, tls; /* the kernel writes to these unasked, so they are always copied */
    uint32_t region_count;
    struct rf_region regions[MAX_REGIONS];
} *snapshot;

struct rf_region *rf_region_from(uintptr_t address) {
    if (!snapshot) return NULL;
    uint32_t low = 0, high = snapshot->region_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (snapshot->regions[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return &snapshot->regions[low];
}

struct rf_region *rf_regions_end(void) { return snapshot->regions + snapshot->region_count; }

uint64_t rf_snapshot_dirty_pages(void) { return snapshot ? snapshot->dirty_count : 0; }

struct rf_loose_runs *rf_loose_runs(void) { return &snapshot->loose; }

static bool is_dirty(const struct rf_region *region, uintptr_t page) {
    return rf_page_bit(region, region->dirty, page);
}
static bool is_loose(const struct rf_region *region, uintptr_t page) {
    return rf_page_bit(region, region->loose, page);
}

/* Budgets rest on the count and must repeat with the seed, but a tick writes to a stack at any moment. */
static bool is_counted(uintptr_t page) { return !rf_in_zone(page, RF_ZONE_STACKS); }

void rf_save_page(struct rf_region *region, uintptr_t page) {
    enum { BATCH = 64 };
    if (!snapshot->spare) {
        struct dirty_page *batch = snapshot->spare = rf_worker_alloc(BATCH * sizeof *batch);
        char *copies = rf_worker_alloc((size_t)BATCH * RF_PAGE);
        for (size_t i = 0; i < BATCH; i++)
            batch[i] = (struct dirty_page){.next = i + 1 < BATCH ? &batch[i + 1] : NULL, .room = copies + i * RF_PAGE};
    }
    struct dirty_page *dirty = snapshot->spare;
    snapshot->spare = dirty->next;
    const char *copy =
        memcmp((void *)page, snapshot->zeros, RF_PAGE) ? memcpy(dirty->room, (void *)page, RF_PAGE) : snapshot->zeros;
    *dirty = (struct dirty_page){snapshot->dirty, (char *)page, copy, dirty->room, region};
    snapshot->dirty = dirty;
    snapshot->dirty_count += is_counted(page);
    rf_flip_page_bit(region, &region->dirty, page);
}

/* Returns whether any page was still protected. */
static bool open_pages(struct rf_region *region, uintptr_t start, uintptr_t end) {
    bool any = false;
    for (uintptr_t page = start; page < end; start = page += RF_PAGE) {
        bool opens = false;
        for (; page < end && !is_loose(region, page); page += RF_PAGE) {
            if (is_dirty(region, page)) continue;
            rf_save_page(region, page);
            any = opens = true;
        }
        /* Each hole in a region is a mapping of its own, and the kernel allows only so many. */
        if (opens && rf_syscall(SYS_mprotect, start, page - start, region->protection) &&
            page - start < region->end - region->start && !region->loose) {
            open_pages(region, region->start, region->end);
            rf_syscall(SYS_mprotect, region->start, region->end - region->start, region->protection);
        }
    }
    return any;
}

bool rf_snapshot_fault(uintptr_t address) {
    if (!snapshot) return false;
    struct rf_region *region = rf_region_from(address);
    uintptr_t page = rf_align_down(address, RF_PAGE), run = 0;
    if (region == rf_regions_end() || address < region->start || !region->is_tracked || is_dirty(region, page) ||
        is_loose(region, page))
        return false;
    while (run < LONGEST_RUN && page - run * RF_PAGE > region->start && is_dirty(region, page - (run + 1) * RF_PAGE))
        run++;
    return open_pages(region, page, RF_MIN(region->end, page + RF_MAX(run / 4, 1) * RF_PAGE));
}

static bool touch(uintptr_t start, uintptr_t end) {
    bool any = false;
    for (struct rf_region *region = rf_region_from(start); region < rf_regions_end() && region->start < end; region++)
        if (region->is_tracked)
            any |= open_pages(region, RF_MAX(rf_align_down(start, RF_PAGE), region->start), RF_MIN(end, region->end));
    return any;
}

void rf_touch_for_kernel(long address, size_t size) {
    if (snapshot && address >= RF_PAGE)
        touch((uintptr_t)address, (uintptr_t)address + RF_MIN(size, (size_t)1 << RF_ADDRESS_BITS));
}

bool rf_snapshot_open_stack(uintptr_t stack_pointer) {
    enum { SIGNAL_FRAME = 16 << 10 };
    return snapshot && touch(stack_pointer - SIGNAL_FRAME, stack_pointer);
}

bool rf_touch_everything(void) { return snapshot && touch(0, UINTPTR_MAX); }

bool rf_snapshot_overlaps(uintptr_t address, size_t size) {
    return snapshot && rf_region_from(address) < rf_regions_end() && rf_region_from(address)->start < address + size;
}

static void add_region(uintptr_t start, uintptr_t end, struct rf_region like) {
    like.start = start;
    like.end = end;
    if (start < end && snapshot->region_count < MAX_REGIONS) snapshot->regions[snapshot->region_count++] = like;
}

/* Of each of rf's own zones, only the part below its top belongs to the snapshot; none if that is 0. */
static void read_tops(uintptr_t tops[RF_ZONE_COUNT]) {
    struct rf_heap_tops heap = rf_heap_tops();
    tops[RF_ZONE_HEAP] = heap.small;
    tops[RF_ZONE_HEAP_MAP] = heap.map;
    tops[RF_ZONE_LARGE] = heap.large;
    tops[RF_ZONE_EXECUTION] = rf_alloc_top();
    tops[RF_ZONE_PROCESS] = rf_process_alloc_top();
    tops[RF_ZONE_SHADOW] = snapshot->is_in_the_middle ? rf_shadow_top() : 0;
    tops[RF_ZONE_STACKS] = snapshot->is_in_the_middle ? rf_stacks_top() : 0;
}

/* RF_ZONE_COUNT or more if it lies in none. */
static size_t zone_of(uintptr_t address) { return (address - RF_ZONE(0)) / RF_ZONE_SIZE; }

static bool meets(const struct span *span, uintptr_t start, uintptr_t end) {
    return (uintptr_t)span->at < end && start < (uintptr_t)span->at + span->size;
}

/* The spans, and the stack below its own, become regions that are not tracked. */
static void add_mapping(const struct rf_mapping *mapping, void *unused) {
    (void)unused;
    uintptr_t start = mapping->start, end = mapping->end;
    bool is_writable = mapping->protection & PROT_WRITE;
    struct rf_region region = {
        .protection = mapping->protection | (is_writable ? PROT_READ : 0),
        .is_private = !mapping->is_shared,
        .is_tracked = !mapping->is_shared && is_writable,
        .is_anonymous = !mapping->inode,
    };
    if (zone_of(start) < RF_ZONE_COUNT) end = RF_MIN(end, rf_align_up(snapshot->tops[zone_of(start)], RF_PAGE));
    const struct span *span = meets(&snapshot->tls, start, end) ? &snapshot->tls : &snapshot->stack;
    if (meets(span, start, end)) {
        uintptr_t low = span == &snapshot->tls ? RF_MAX((uintptr_t)span->at, start) : start;
        add_region(start, low, region);
        start = RF_MIN((uintptr_t)span->at + span->size, end);
        add_region(low, start, (struct rf_region){0});
    }
    add_region(start, end, region);
}

static struct span span_of(uintptr_t start, uintptr_t end) {
    return (struct span){(char *)start, rf_worker_alloc(end - start), end - start};
}

static void lift_protection(void) {
    for (const struct rf_region *region = snapshot->regions; region < rf_regions_end(); region++) {
        for (uintptr_t at = region->start; region->is_tracked && at < region->end; at += RF_PAGE) {
            uintptr_t start = at;
            for (at = region->loose ? at : region->end; at < region->end && !is_loose(region, at);) at += RF_PAGE;
            if (start < at) rf_syscall(SYS_mprotect, start, at - start, region->protection);
        }
    }
}

const char *rf_snapshot_take(uintptr_t stack_pointer, bool in_the_middle) {
    uintptr_t tcb = (uintptr_t)rf_running()->member->leader->carrier.handle;
    if (snapshot) lift_protection();
    rf_heap_pin();
    snapshot = rf_worker_alloc(sizeof *snapshot);
    snapshot->zeros = rf_worker_alloc(RF_PAGE);
    snapshot->review_above = MANY_PAGES;
    snapshot->is_in_the_middle = in_the_middle;
    read_tops(snapshot->tops);
    if (rf_main_stack_top() - stack_pointer > UINT32_MAX) return "the program starts a thread on a stack of its own";
    snapshot->stack = span_of(stack_pointer, rf_align_up(rf_main_stack_top(), RF_PAGE));
    snapshot->tls = span_of(rf_align_down(tcb - rf_tls_size, RF_PAGE), rf_align_up(tcb + rf_tcb_size, RF_PAGE));
    if (!rf_each_mapping(add_mapping, NULL) || snapshot->region_count == MAX_REGIONS)
        return "the program's mappings cannot be read from /proc";
    memcpy(snapshot->stack.copy, snapshot->stack.at, snapshot->stack.size);
    memcpy(snapshot->tls.copy, snapshot->tls.at, snapshot->tls.size);
    for (struct rf_region *region = snapshot->regions; region < rf_regions_end(); region++) {
        if (region->is_tracked &&
            rf_syscall(SYS_mprotect, region->start, region->end - region->start, region->protection & ~PROT_WRITE))
            return "the program's memory cannot be write-protected";
    }
    return NULL;
}

/* Pages that the last execution left as they were are protected again, lest the list only grow. */
static bool is_protected_again(const struct dirty_page *dirty) {
    return !is_loose(dirty->region, (uintptr_t)dirty->page) && !memcmp(dirty->page, dirty->copy, RF_PAGE) &&
           !rf_syscall(SYS_mprotect, dirty->page, RF_PAGE, dirty->region->protection & ~PROT_WRITE);
}

static bool was_loose(const struct dirty_page *dirty) { return is_loose(dirty->region, (uintptr_t)dirty->page); }

static void drop_dirty_if(bool (*is_clean)(const struct dirty_page *dirty)) {
    for (struct dirty_page **link = &snapshot->dirty, *dirty; (dirty = *link);) {
        if (!is_clean(dirty)) {
            link = &dirty->next;
            continue;
        }
        rf_flip_page_bit(dirty->region, &dirty->region->dirty, (uintptr_t)dirty->page);
        snapshot->dirty_count -= is_counted((uintptr_t)dirty->page);
        *link = dirty->next;
        dirty->next = snapshot->spare;
        snapshot->spare = dirty;
    }
}

/* Only rf writes to these zones, and never above the top. */
static size_t used_part(uintptr_t page, const uintptr_t tops[RF_ZONE_COUNT]) {
    size_t zone = zone_of(page);
    bool is_own = zone == RF_ZONE_HEAP_MAP || zone == RF_ZONE_EXECUTION || zone == RF_ZONE_PROCESS;
    return is_own ? RF_MIN(tops[zone] - page, (size_t)RF_PAGE) : RF_PAGE;
}

void rf_snapshot_restore(void) {
    static const uint8_t zeroed[] = {RF_ZONE_HEAP, RF_ZONE_HEAP_MAP, RF_ZONE_EXECUTION, RF_ZONE_PROCESS,
                                     RF_ZONE_SHADOW};
    if (snapshot->loose.first) rf_reopen_loose_pages();
    uintptr_t tops[RF_ZONE_COUNT], large_top = snapshot->tops[RF_ZONE_LARGE];
    read_tops(tops);
    for (size_t i = 0; i < RF_COUNT(zeroed); i++) rf_zero_pages(snapshot->tops[zeroed[i]], tops[zeroed[i]]);
    if (tops[RF_ZONE_LARGE] > large_top) rf_syscall(SYS_munmap, large_top, tops[RF_ZONE_LARGE] - large_top);
    /* What one long execution wrote is found clean after the next. */
    if (++snapshot->restores % REVIEW_EVERY == FIRST_REVIEW || snapshot->has_grown) {
        drop_dirty_if(is_protected_again);
        snapshot->review_above = 2 * snapshot->dirty_count + MANY_PAGES;
    }
    snapshot->has_grown = snapshot->dirty_count > snapshot->review_above;
    for (const struct dirty_page *dirty = snapshot->dirty; dirty; dirty = dirty->next)
        memcpy(dirty->page, dirty->copy, used_part((uintptr_t)dirty->page, tops));
    memcpy(snapshot->stack.at, snapshot->stack.copy, snapshot->stack.size);
    memcpy(snapshot->tls.at, snapshot->tls.copy, snapshot->tls.size);
    if (!snapshot->loose.first) return;
    drop_dirty_if(was_loose);
    rf_fasten_loose_pages();
}

bool rf_has_snapshot(void) { return snapshot && !snapshot->is_in_the_middle; }

static bool with_growth(rf_span_taker *take, enum rf_zone zone, const uintptr_t tops[RF_ZONE_COUNT]) {
    uintptr_t old_top = rf_align_up(snapshot->tops[zone], RF_PAGE);
    return tops[zone] <= old_top || take(old_top, tops[zone] - old_top);
}

bool rf_each_change(uintptr_t stack_pointer, rf_span_taker *take) {
    uintptr_t tops[RF_ZONE_COUNT];
    read_tops(tops);
    if (snapshot->loose.first || tops[RF_ZONE_LARGE] != snapshot->tops[RF_ZONE_LARGE]) return false;
    for (const struct dirty_page *dirty = snapshot->dirty; dirty; dirty = dirty->next) {
        uintptr_t page = (uintptr_t)dirty->page;
        if (!rf_in_zone(page, RF_ZONE_EXECUTION) && memcmp(dirty->page, dirty->copy, RF_PAGE) != 0 &&
            !take(page, RF_PAGE))
            return false;
    }
    return with_growth(take, RF_ZONE_HEAP, tops) && with_growth(take, RF_ZONE_HEAP_MAP, tops) &&
           with_growth(take, RF_ZONE_PROCESS, tops) &&
           take(stack_pointer, (uintptr_t)snapshot->stack.at + snapshot->stack.size - stack_pointer) &&
           take((uintptr_t)snapshot->tls.at, snapshot->tls.size);
}

bool rf_each_dirty_page(void (*take)(uintptr_t page)) {
    for (const struct dirty_page *dirty = rf_has_snapshot() ? snapshot->dirty : NULL; dirty; dirty = dirty->next)
        take((uintptr_t)dirty->page);
    return rf_has_snapshot();
}

static bool is_worlds(const struct dirty_page *dirty) { return rf_in_zone((uintptr_t)dirty->page, RF_ZONE_EXECUTION); }

void rf_snapshot_leave_world(void) {
    drop_dirty_if(is_worlds);
    for (struct rf_region *region = snapshot->regions; region < rf_regions_end(); region++)
        region->is_tracked &= !rf_in_zone(region->start, RF_ZONE_EXECUTION);
    snapshot->tops[RF_ZONE_EXECUTION] = RF_ZONE(RF_ZONE_EXECUTION + 1);
}
