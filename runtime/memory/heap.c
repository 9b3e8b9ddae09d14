/* heap.c: see heap.h.
 *
 * A small block follows a header, which is also the gap that catches overflows; a map with one byte for each 16 says
 * how many of them are live. A large block is a mapping of its own, at an address that is not used again
 * until the zone is full.
 */
#include "memory/heap.h"
#include "arch/machine.h"

#include <string.h>
#include <sys/mman.h>

enum { GRANULE = 16, LARGE = 256 << 10, QUARANTINE = 4 << 20, NEARBY = 4096 };
enum { MAP_GAP = 0, MAP_FREED = GRANULE + 1, MAP_HEADER }; /* and 1 to GRANULE live bytes */

struct header {
    union {
        struct header *next; /* in quarantine, or among the reusable */
        struct {
            uint32_t epoch, context; /* while it is live */
        };
    };
    struct rf_origin allocated, freed;
    uint32_t size;
    bool is_freed, is_claimed, is_exempt;
} __attribute__((aligned(GRANULE)));

static RF_PROCESS struct {
    uintptr_t small_top, small_end, large_top, pinned_below;
    uint32_t next_large; /* the index of the block that the next one goes before */
    struct header *reusable[RF_SIZE_CLASSES], *set_aside[RF_SIZE_CLASSES], *oldest_freed, *newest_freed;
    size_t quarantined, live_count;
    struct rf_block *large_blocks; /* by address */
    uint32_t large_count, large_capacity;
} heap = {.small_top = RF_ZONE(RF_ZONE_HEAP), .large_top = RF_ZONE(RF_ZONE_LARGE)};

static uint8_t *map_of(uintptr_t address) {
    return (uint8_t *)(RF_ZONE(RF_ZONE_HEAP_MAP) + (address - RF_ZONE(RF_ZONE_HEAP)) / GRANULE);
}

static struct header *carve(size_t capacity, size_t alignment) {
    uintptr_t block = rf_align_up(heap.small_top + sizeof(struct header), alignment), top = block + capacity;
    if (top + NEARBY > heap.small_end) {
        if (!rf_zone_extend(RF_ZONE_HEAP, top + NEARBY)) return NULL;
        if (!rf_zone_extend(RF_ZONE_HEAP_MAP, (uintptr_t)map_of(rf_zone_end(RF_ZONE_HEAP)))) return NULL;
        heap.small_end = rf_zone_end(RF_ZONE_HEAP);
    }
    heap.small_top = top;
    *map_of(block - GRANULE) = MAP_HEADER;
    return (struct header *)block - 1;
}

static uintptr_t end_of(const struct rf_block *large) { return large->address + rf_align_up(large->size + 1, RF_PAGE); }

/* The next gap that holds so much, or 0. */
static uintptr_t find_large_gap(size_t length, size_t alignment) {
    for (uint32_t *at = &heap.next_large;; ++*at) {
        uintptr_t start = *at ? end_of(&heap.large_blocks[*at - 1]) : RF_ZONE(RF_ZONE_LARGE);
        uintptr_t end = *at < heap.large_count ? heap.large_blocks[*at].address : RF_ZONE(RF_ZONE_LARGE + 1);
        uintptr_t address = rf_align_up(RF_MAX(start, heap.pinned_below) + RF_PAGE, alignment);
        if (address + length < end) return address;
        if (*at == heap.large_count) return 0;
    }
}

static void forget_freed_large(void) {
    uint32_t count = heap.large_count;
    heap.large_count = heap.next_large = 0;
    for (const struct rf_block *block = heap.large_blocks; count--; block++)
        if (!block->is_freed || block->address < heap.pinned_below) heap.large_blocks[heap.large_count++] = *block;
}

static void *allocate_large(size_t size, size_t alignment, struct rf_origin origin) {
    if (size > RF_ZONE_SIZE || alignment > RF_ZONE_SIZE) return NULL;
    size_t length = rf_align_up(size + 1, RF_PAGE);
    uintptr_t address = find_large_gap(length, alignment = RF_MAX(alignment, RF_PAGE));
    if (!address) {
        forget_freed_large();
        address = find_large_gap(length, alignment);
    }
    if (!address || rf_failed(rf_syscall(SYS_mmap, address, length, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)))
        return NULL;
    heap.large_top = RF_MAX(heap.large_top, address + length);
    RF_RESERVE(heap.large_blocks, heap.large_count, heap.large_capacity);
    struct rf_block *block = &heap.large_blocks[heap.next_large];
    memmove(block + 1, block, (heap.large_count++ - heap.next_large++) * sizeof *block);
    *block = (struct rf_block){.address = address, .size = size, .allocated = origin};
    heap.live_count++;
    return (void *)address;
}

/* The first block of a list, cleared; null if it will not do. */
static struct header *take(struct header **list, size_t size, size_t capacity, size_t alignment) {
    struct header *header = *list;
    if (!header || (uintptr_t)(header + 1) % alignment) return NULL;
    *list = header->next;
    memset(header + 1, 0, size);
    memset(map_of((uintptr_t)(header + 1)), MAP_GAP, capacity / GRANULE);
    return header;
}

static void *hand_out(struct header *header, size_t size, struct rf_origin origin) {
    if (!header) return NULL;
    *header = (struct header){.allocated = origin, .size = (uint32_t)size};
    heap.live_count++;
    uint8_t *map = map_of((uintptr_t)(header + 1));
    memset(map, GRANULE, size / GRANULE);
    if (size % GRANULE) map[size / GRANULE] = size % GRANULE;
    return header + 1;
}

void *rf_heap_allocate(size_t size, size_t alignment, struct rf_origin origin) {
    if (size >= LARGE || alignment > RF_PAGE) return allocate_large(size, alignment, origin);
    size_t capacity;
    unsigned class = rf_round_to_class(size, &capacity);
    struct header *header = take(&heap.reusable[class], size, capacity, alignment);
    return hand_out(header ? header : carve(capacity, RF_MAX(alignment, GRANULE)), size, origin);
}

unsigned rf_size_class(size_t size) { return size < LARGE ? rf_round_to_class(size, &(size_t){0}) : RF_NO_CLASS; }

void *rf_heap_reuse(size_t size, size_t alignment, struct rf_origin origin) {
    size_t capacity;
    unsigned class = rf_round_to_class(size, &capacity);
    return hand_out(take(&heap.set_aside[class], size, capacity, alignment), size, origin);
}

bool rf_heap_would_pass_on(unsigned class, uint32_t thread) {
    return heap.set_aside[class] && heap.set_aside[class]->freed.thread != thread;
}

/* The last large block that starts at or before an address, or the first. */
static struct rf_block *large_block_at(uintptr_t address) {
    uint32_t low = 0, high = heap.large_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(heap.large_blocks[middle].address <= address ? &low : &high) = middle;
    }
    return heap.large_count ? &heap.large_blocks[low] : NULL;
}

void rf_heap_claim(uintptr_t address, uint32_t epoch) {
    if (rf_in_zone(address, RF_ZONE_LARGE)) {
        struct rf_block *large = large_block_at(address);
        if (large->address != address || large->is_freed) return;
        large->is_claimed = true;
        large->epoch = epoch;
    } else if (address % GRANULE == 0 && *map_of(address - GRANULE) == MAP_HEADER &&
               *map_of(address) != MAP_FREED) { /* a program's operator new may return part of a block */
        struct header *header = (struct header *)address - 1;
        header->is_claimed = true;
        header->epoch = epoch;
    }
}

void rf_heap_label(uintptr_t address, uint32_t context, bool is_exempt) {
    if (rf_in_zone(address, RF_ZONE_LARGE)) {
        struct rf_block *large = large_block_at(address);
        large->context = context;
        large->is_exempt = is_exempt;
    } else {
        struct header *header = (struct header *)address - 1;
        header->context = context;
        header->is_exempt = is_exempt;
    }
}

static struct header *mark_freed(const struct rf_block *block, struct rf_origin origin, struct header *next) {
    struct header *header = (struct header *)block->address - 1;
    header->freed = origin;
    header->is_freed = true;
    heap.live_count--;
    header->next = next;
    memset(map_of(block->address), MAP_FREED, (block->size + GRANULE - 1) / GRANULE);
    return header;
}

void rf_heap_set_aside(const struct rf_block *block, struct rf_origin origin) {
    struct header **list = &heap.set_aside[rf_size_class(block->size)];
    *list = mark_freed(block, origin, *list);
}

void rf_heap_free(const struct rf_block *block, struct rf_origin origin) {
    if (rf_in_zone(block->address, RF_ZONE_LARGE)) {
        struct rf_block *large = large_block_at(block->address);
        large->freed = origin;
        large->is_freed = true;
        heap.live_count--;
        if (large->address >= heap.pinned_below) rf_syscall(SYS_munmap, large->address, large->size + 1);
        return;
    }
    struct header *header = mark_freed(block, origin, NULL);
    *(heap.oldest_freed ? &heap.newest_freed->next : &heap.oldest_freed) = header;
    heap.newest_freed = header;
    for (heap.quarantined += block->size + sizeof *header; heap.quarantined > QUARANTINE && heap.oldest_freed;) {
        header = heap.oldest_freed;
        heap.oldest_freed = header->next;
        heap.quarantined -= header->size + sizeof *header;
        size_t capacity;
        unsigned class = rf_round_to_class(header->size, &capacity);
        header->next = heap.reusable[class];
        heap.reusable[class] = header;
    }
}

bool rf_heap_find(uintptr_t address, struct rf_block *block) {
    if (rf_in_zone(address, RF_ZONE_LARGE)) {
        const struct rf_block *large = large_block_at(address + RF_PAGE / 2);
        if (large) *block = *large;
        return large && address < heap.large_top + RF_PAGE;
    }
    if (address >= heap.small_top + NEARBY || !heap.small_end) return false;
    /* The second half of a header is nearer to its own block than to the one before. */
    const uint8_t *first = map_of(RF_ZONE(RF_ZONE_HEAP));
    const uint8_t *mark = memrchr(first, MAP_HEADER, (size_t)(map_of(address) - first) + 1);
    if (!mark) return false;
    uintptr_t start = RF_ZONE(RF_ZONE_HEAP) + (uintptr_t)(mark + 1 - first) * GRANULE;
    const struct header *header = (const struct header *)start - 1;
    *block = (struct rf_block){start,
                               header->size,
                               header->allocated,
                               header->freed,
                               header->is_freed,
                               header->is_claimed,
                               header->is_freed ? 0 : header->epoch,
                               header->is_freed ? 0 : header->context,
                               header->is_exempt};
    return true;
}

size_t rf_heap_live_count(void) { return heap.live_count; }

bool rf_heap_next_large(struct rf_block *block) {
    const struct rf_block *large = large_block_at(block->address);
    for (; large && large < heap.large_blocks + heap.large_count; large++) {
        if (large->address <= block->address || large->is_freed) continue;
        *block = *large;
        return true;
    }
    return false;
}

bool rf_heap_next(struct rf_block *block) {
    for (uintptr_t at = RF_MAX(block->address, RF_ZONE(RF_ZONE_HEAP)); at < heap.small_top; at = block->address) {
        const uint8_t *mark = memchr(map_of(at), MAP_HEADER, (heap.small_top - at) / GRANULE);
        if (!mark) break;
        if (rf_heap_find(at + (uintptr_t)(mark + 1 - map_of(at)) * GRANULE, block) && !block->is_freed) return true;
    }
    return rf_heap_next_large(block);
}

/* Word-at-a-time string code reads past the end of a block, within the granule of a byte that it may read. */
uintptr_t rf_heap_first_invalid(uintptr_t address, size_t size, bool writes) {
    if (rf_in_zone(address, RF_ZONE_LARGE)) {
        const struct rf_block *large = large_block_at(address);
        if (!large || large->is_freed || address - large->address >= large->size) return address;
        uintptr_t end = large->address + large->size;
        return size > (writes ? end : rf_align_up(end, GRANULE)) - address ? end : 0;
    }
    if (address >= heap.small_top) return address;
    for (uintptr_t at = address; at - address < size; at = rf_align_up(at + 1, GRANULE)) {
        uint8_t live = *map_of(at);
        if (RF_LIKELY(live == GRANULE)) continue;
        if (live > GRANULE || at % GRANULE >= live) return at;
        uintptr_t start = rf_align_down(at, GRANULE);
        return start + (writes ? live : GRANULE) - address < size ? start + live : 0;
    }
    return 0;
}

struct rf_heap_tops rf_heap_tops(void) {
    return (struct rf_heap_tops){heap.small_top, (uintptr_t)map_of(heap.small_top), heap.large_top};
}

void rf_heap_pin(void) { heap.pinned_below = heap.large_top; }
