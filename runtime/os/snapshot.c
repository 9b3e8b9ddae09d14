/* snapshot.c: see snapshot.h. Its own state is all in the worker zone, which is outside the snapshot. */
#include "os/snapshot.h"
#include "arch/glibc.h"
#include "arch/machine.h"
#include "arch/tcb.h"
#include "base/arena.h"
#include "memory/heap.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MAX_REGIONS = 1 << 16,
    LONGEST_RUN = 64,        /* pages opened by one fault, when writes go in order */
    CLEAR_BY_HAND = 8 << 20, /* more is cheaper to give back to the kernel */
    FIRST_REVIEW = 16,       /* executions */
    REVIEW_EVERY = 4096,
};

struct region {
    uintptr_t start, end;
    int protection;
    uint8_t *dirty; /* a bit for each page; null if the region is not tracked */
};

struct dirty_page {
    struct dirty_page *next;
    char *page, *copy;
    struct region *region;
};

static RF_WORKER struct snapshot {
    struct dirty_page *dirty, *spare;
    uint64_t restores;
    struct rf_heap_tops heap;
    uintptr_t alloc_top;
    struct span {
        char *at, *copy;
        size_t size;
    } stack, tls; /* the kernel writes to these unasked, so they are always copied */
    uint32_t region_count;
    struct region regions[MAX_REGIONS];
} *snapshot;

/* The first region that ends after an address. */
static struct region *region_from(uintptr_t address) {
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

static struct region *regions_end(void) { return snapshot->regions + snapshot->region_count; }

static size_t page_number(const struct region *region, uintptr_t page) { return (page - region->start) / RF_PAGE; }

static bool is_dirty(const struct region *region, uintptr_t page) {
    return region->dirty[page_number(region, page) / 8] >> page_number(region, page) % 8 & 1;
}

static void flip_dirty(const struct region *region, uintptr_t page) {
    region->dirty[page_number(region, page) / 8] ^= 1 << page_number(region, page) % 8;
}

/* Returns whether any page was still protected. */
static bool open_pages(struct region *region, uintptr_t start, uintptr_t end) {
    bool any = false;
    for (uintptr_t page = start; page < end; page += RF_PAGE) {
        if (is_dirty(region, page)) continue;
        struct dirty_page *dirty = snapshot->spare;
        if (dirty) {
            snapshot->spare = dirty->next;
        } else {
            enum { BATCH = 64 };
            dirty = rf_worker_alloc(BATCH * sizeof *dirty);
            char *copies = rf_worker_alloc((size_t)BATCH * RF_PAGE);
            for (size_t i = 0; i < BATCH; i++)
                dirty[i] =
                    (struct dirty_page){.next = i + 1 < BATCH ? &dirty[i + 1] : NULL, .copy = copies + i * RF_PAGE};
            snapshot->spare = dirty->next;
        }
        *dirty = (struct dirty_page){snapshot->dirty, (char *)page, memcpy(dirty->copy, (void *)page, RF_PAGE), region};
        snapshot->dirty = dirty;
        flip_dirty(region, page);
        any = true;
    }
    /* Each hole in a region is a mapping of its own, and the kernel allows only so many. */
    if (any && rf_syscall(SYS_mprotect, start, end - start, region->protection) &&
        end - start < region->end - region->start) {
        open_pages(region, region->start, region->end);
        rf_syscall(SYS_mprotect, region->start, region->end - region->start, region->protection);
    }
    return any;
}

bool rf_snapshot_fault(uintptr_t address) {
    if (!snapshot) return false;
    struct region *region = region_from(address);
    uintptr_t page = rf_align_down(address, RF_PAGE), run = 0;
    if (region == regions_end() || address < region->start || !region->dirty || is_dirty(region, page)) return false;
    while (run < LONGEST_RUN && page - run * RF_PAGE > region->start && is_dirty(region, page - (run + 1) * RF_PAGE))
        run++;
    return open_pages(region, page, RF_MIN(region->end, page + RF_MAX(run / 4, 1) * RF_PAGE));
}

static bool touch(uintptr_t start, uintptr_t end) {
    bool any = false;
    for (struct region *region = region_from(start); region < regions_end() && region->start < end; region++)
        if (region->dirty)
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
    return snapshot && region_from(address) < regions_end() && region_from(address)->start < address + size;
}

static void add_region(uintptr_t start, uintptr_t end, int protection) {
    if (start < end && snapshot->region_count < MAX_REGIONS)
        snapshot->regions[snapshot->region_count++] = (struct region){start, end, protection, NULL};
}

static uintptr_t parse_hex(const char **text) {
    uintptr_t value = 0;
    for (char c; (c = *(*text)++) != '-' && c != ' ';)
        value = value * 16 + (uintptr_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    return value;
}

/* Of rf's own zones, only the part below a top belongs to the snapshot. */
static uintptr_t zone_limit(uintptr_t zone) {
    if (zone == RF_ZONE(RF_ZONE_HEAP)) return rf_align_up(snapshot->heap.small, RF_PAGE);
    if (zone == RF_ZONE(RF_ZONE_HEAP_MAP)) return rf_align_up(snapshot->heap.map, RF_PAGE);
    if (zone == RF_ZONE(RF_ZONE_LARGE)) return snapshot->heap.large;
    return zone == RF_ZONE(RF_ZONE_EXECUTION) ? rf_align_up(snapshot->alloc_top, RF_PAGE) : 0;
}

static bool meets(const struct span *span, uintptr_t start, uintptr_t end) {
    return (uintptr_t)span->at < end && start < (uintptr_t)span->at + span->size;
}

/* `line` is "start-end rwxp ...". The spans, and the stack below its own, become regions that are not tracked. */
static void add_mapping(const char *line) {
    uintptr_t start = parse_hex(&line), end = parse_hex(&line);
    int protection = PROT_READ | (line[1] == 'w' && line[3] == 'p' ? PROT_WRITE : 0) | (line[2] == 'x' ? PROT_EXEC : 0);
    if (start >= RF_ZONE(0) && start < RF_ZONE(RF_ZONE_COUNT))
        end = RF_MIN(end, zone_limit(rf_align_down(start, RF_ZONE_SIZE)));
    const struct span *span = meets(&snapshot->tls, start, end) ? &snapshot->tls : &snapshot->stack;
    if (meets(span, start, end)) {
        uintptr_t low = span == &snapshot->tls ? RF_MAX((uintptr_t)span->at, start) : start;
        add_region(start, low, protection);
        start = RF_MIN((uintptr_t)span->at + span->size, end);
        add_region(low, start, 0);
    }
    add_region(start, end, protection);
}

static bool read_mappings(void) {
    long fd = rf_syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    char block[RF_PAGE] = "", line[64] = "";
    size_t length = 0;
    for (long size; (size = rf_syscall(SYS_read, fd, block, sizeof block)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (length < sizeof line) line[length++] = block[i];
            if (block[i] != '\n') continue;
            add_mapping(line);
            length = 0;
        }
    }
    rf_syscall(SYS_close, fd);
    return snapshot->region_count < MAX_REGIONS;
}

static struct span span_of(uintptr_t start, uintptr_t end) {
    return (struct span){(char *)start, rf_worker_alloc(end - start), end - start};
}

const char *rf_snapshot_take(uintptr_t stack_pointer) {
    uintptr_t tcb = (uintptr_t)rf_thread_pointer();
    rf_heap_pin();
    snapshot = rf_worker_alloc(sizeof *snapshot);
    snapshot->heap = rf_heap_tops();
    snapshot->alloc_top = rf_alloc_top();
    if (rf_main_stack_top() - stack_pointer > UINT32_MAX) return "the program starts a thread on a stack of its own";
    snapshot->stack = span_of(stack_pointer, rf_align_up(rf_main_stack_top(), RF_PAGE));
    snapshot->tls = span_of(rf_align_down(tcb - rf_tls_size, RF_PAGE), rf_align_up(tcb + rf_tcb_size, RF_PAGE));
    if (!read_mappings()) return "the program's mappings cannot be read from /proc";
    memcpy(snapshot->stack.copy, snapshot->stack.at, snapshot->stack.size);
    memcpy(snapshot->tls.copy, snapshot->tls.at, snapshot->tls.size);
    for (struct region *region = snapshot->regions; region < regions_end(); region++) {
        if (!(region->protection & PROT_WRITE)) continue;
        region->dirty = rf_worker_alloc(page_number(region, region->end) / 8 + 1);
        if (rf_syscall(SYS_mprotect, region->start, region->end - region->start, region->protection & ~PROT_WRITE))
            return "the program's memory cannot be write-protected";
    }
    return NULL;
}

/* Pages that the last execution left as they were are protected again, lest the list only grow. */
static void review(void) {
    for (struct dirty_page **link = &snapshot->dirty, *dirty; (dirty = *link);) {
        if (memcmp(dirty->page, dirty->copy, RF_PAGE) != 0 ||
            rf_syscall(SYS_mprotect, dirty->page, RF_PAGE, dirty->region->protection & ~PROT_WRITE)) {
            link = &dirty->next;
            continue;
        }
        flip_dirty(dirty->region, (uintptr_t)dirty->page);
        *link = dirty->next;
        dirty->next = snapshot->spare;
        snapshot->spare = dirty;
    }
}

static void clear(uintptr_t old_top, uintptr_t top) {
    uintptr_t start = rf_align_up(old_top, RF_PAGE);
    if (top <= start) return;
    memset((void *)start, 0, RF_MIN(top - start, CLEAR_BY_HAND));
    if (top - start > CLEAR_BY_HAND)
        rf_syscall(SYS_madvise, start + CLEAR_BY_HAND, top - start - CLEAR_BY_HAND, MADV_DONTNEED);
}

void rf_snapshot_restore(void) {
    struct rf_heap_tops heap = rf_heap_tops();
    clear(snapshot->heap.small, heap.small);
    clear(snapshot->heap.map, heap.map);
    clear(snapshot->alloc_top, rf_alloc_top());
    if (heap.large > snapshot->heap.large)
        rf_syscall(SYS_munmap, snapshot->heap.large, heap.large - snapshot->heap.large);
    if (++snapshot->restores % REVIEW_EVERY == FIRST_REVIEW) review();
    for (const struct dirty_page *dirty = snapshot->dirty; dirty; dirty = dirty->next)
        memcpy(dirty->page, dirty->copy, RF_PAGE);
    memcpy(snapshot->stack.at, snapshot->stack.copy, snapshot->stack.size);
    memcpy(snapshot->tls.at, snapshot->tls.copy, snapshot->tls.size);
}
