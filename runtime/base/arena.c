/* arena.c: see arena.h. The first bytes of the worker zone record how far each zone is mapped. */
#include "base/arena.h"
#include "arch/machine.h"

#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 16, MAP_STEP = 1 << 20, SIZE_CLASSES = 48 };

struct zone_header {
    uintptr_t mapped[RF_ZONE_COUNT];
    uintptr_t top;
};

RF_WORKER void (*rf_out_of_memory)(const char *what);

static RF_WORKER struct zone_header *zones;
static RF_WORKER struct rf_arena *campaign;
static RF_WORLD struct {
    uintptr_t top, end;
    void *spare[SIZE_CLASSES];
} execution = {.top = RF_ZONE(RF_ZONE_EXECUTION)};

static _Noreturn void exhausted(const char *what) {
    if (rf_out_of_memory) rf_out_of_memory(what);
    __builtin_trap();
}

static bool map_at(uintptr_t address, size_t size, int sharing) {
    return rf_syscall(SYS_mmap, address, size, PROT_READ | PROT_WRITE,
                      sharing | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == (long)address;
}

static struct zone_header *header(void) {
    if (zones) return zones;
    if (!map_at(RF_ZONE(RF_ZONE_WORKER), MAP_STEP, MAP_PRIVATE)) exhausted("its own state");
    zones = (struct zone_header *)RF_ZONE(RF_ZONE_WORKER);
    zones->mapped[RF_ZONE_WORKER] = MAP_STEP;
    zones->top = RF_ZONE(RF_ZONE_WORKER) + RF_PAGE;
    return zones;
}

uintptr_t rf_zone_end(enum rf_zone zone) { return RF_ZONE(zone) + header()->mapped[zone]; }

bool rf_zone_extend(enum rf_zone zone, uintptr_t end) {
    uintptr_t mapped = rf_zone_end(zone);
    if (end <= mapped) return true;
    size_t more = rf_align_up(end - mapped, MAP_STEP);
    if (end - RF_ZONE(zone) > RF_ZONE_SIZE || !map_at(mapped, more, MAP_PRIVATE)) return false;
    zones->mapped[zone] += more;
    return true;
}

void *rf_arena_take(struct rf_arena *arena, size_t size) {
    size_t room = (size_t)(arena->end - arena->top);
    if (size > room) return NULL;
    void *block = arena->top;
    arena->top += RF_MIN(rf_align_up(size, ALIGNMENT), room);
    return block;
}

void *rf_alloc(size_t size) {
    void *block = (void *)execution.top;
    execution.top += rf_align_up(size, ALIGNMENT);
    if (RF_UNLIKELY(execution.top > execution.end)) {
        if (!rf_zone_extend(RF_ZONE_EXECUTION, execution.top)) exhausted("the state of one execution");
        execution.end = rf_zone_end(RF_ZONE_EXECUTION);
    }
    return block;
}

uintptr_t rf_alloc_top(void) { return execution.top; }

static unsigned size_class(size_t size) { return 64 - (unsigned)__builtin_clzl((size - 1) | (ALIGNMENT - 1)); }

void *rf_borrow(size_t size) {
    unsigned class = size_class(size);
    void *block = execution.spare[class];
    if (!block) return rf_alloc((size_t)1 << class);
    execution.spare[class] = *(void **)block;
    return memset(block, 0, size);
}

void rf_give_back(void *block, size_t size) {
    unsigned class = size_class(size);
    *(void **)block = execution.spare[class];
    execution.spare[class] = block;
}

void *rf_grow(void *array, size_t element_size, size_t count, uint32_t *capacity) {
    size_t larger = RF_MAX((size_t)*capacity * 2, 4);
    while (larger <= count) larger *= 2;
    if (larger > UINT32_MAX) exhausted("the state of one execution");
    void *grown = rf_borrow(larger * element_size);
    if (array) {
        memcpy(grown, array, *capacity * element_size);
        rf_give_back(array, *capacity * element_size);
    }
    *capacity = (uint32_t)larger;
    return grown;
}

void *rf_worker_alloc(size_t size) {
    uintptr_t block = rf_align_up(header()->top, size % RF_PAGE ? 64 : RF_PAGE);
    if (!rf_zone_extend(RF_ZONE_WORKER, block + size)) exhausted("shadow memory and the snapshot");
    zones->top = block + size;
    return (void *)block;
}

static uintptr_t *shadow_used(void) {
    if (!rf_zone_extend(RF_ZONE_SHADOW, RF_ZONE(RF_ZONE_SHADOW) + RF_PAGE)) exhausted("shadow memory");
    return (uintptr_t *)RF_ZONE(RF_ZONE_SHADOW);
}

uintptr_t rf_shadow_top(void) { return RF_ZONE(RF_ZONE_SHADOW) + RF_PAGE + *shadow_used(); }

void *rf_shadow_alloc(size_t size) {
    uintptr_t block = rf_shadow_top();
    if (!rf_zone_extend(RF_ZONE_SHADOW, block + size)) exhausted("shadow memory");
    *shadow_used() += rf_align_up(size, RF_PAGE);
    return (void *)block;
}

static void keep_at(uintptr_t address, size_t size, int sharing) {
    if (!map_at(address, size, sharing)) exhausted("the search");
    campaign = (struct rf_arena *)address;
    *campaign = (struct rf_arena){(char *)campaign + 64, (char *)campaign + size};
}

void rf_keep_privately(size_t size) { keep_at(rf_align_up((uintptr_t)campaign->end, RF_PAGE), size, MAP_PRIVATE); }

void rf_keep_reserve(size_t size) { keep_at(RF_ZONE(RF_ZONE_CAMPAIGN), size, MAP_SHARED); }

void *rf_keep(size_t size) {
    if (!campaign) rf_keep_reserve(RF_KEEP_DEFAULT);
    void *block = rf_arena_take(campaign, rf_align_up(size, 64));
    if (!block) exhausted("the search");
    return block;
}
