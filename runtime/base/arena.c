/* arena.c: see arena.h. The first bytes of the worker zone record how far each zone is mapped. */
#include "base/arena.h"
#include "arch/machine.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ALIGNMENT = 16, MAP_STEP = 1 << 20, SIZE_CLASSES = 4 * 36 };

struct zone_header {
    uintptr_t mapped[RF_ZONE_COUNT];
    uintptr_t top;
    bool world_is_shared;
};

RF_WORKER void (*rf_out_of_memory)(const char *what);

static RF_WORKER struct zone_header *zones;
static RF_WORKER struct rf_arena *campaign;

struct pool {
    uintptr_t top, end;
    void *spare[SIZE_CLASSES];
};
static RF_WORLD struct pool execution = {.top = RF_ZONE(RF_ZONE_EXECUTION)};
static RF_PROCESS struct pool process = {.top = RF_ZONE(RF_ZONE_PROCESS)};

static _Noreturn void exhausted(const char *what) {
    if (rf_out_of_memory) rf_out_of_memory(what);
    __builtin_trap();
}

static bool map_at(uintptr_t address, size_t size, int how, int file, uint64_t offset) {
    int flags = how | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0) | (how & MAP_FIXED ? 0 : MAP_FIXED_NOREPLACE);
    return rf_syscall(SYS_mmap, address, size, PROT_READ | PROT_WRITE, flags, file, offset) == (long)address;
}

static struct zone_header *header(void) {
    if (zones) return zones;
    if (!map_at(RF_ZONE(RF_ZONE_WORKER), MAP_STEP, MAP_PRIVATE, -1, 0)) exhausted("its own state");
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
    if (zone == RF_ZONE_EXECUTION && zones->world_is_shared) return false;
    if (end - RF_ZONE(zone) > RF_ZONE_SIZE || !map_at(mapped, more, MAP_PRIVATE, -1, 0)) return false;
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

RF_INLINE void *take(struct pool *pool, size_t size) {
    void *block = (void *)pool->top;
    pool->top += rf_align_up(size, ALIGNMENT);
    if (RF_UNLIKELY(pool->top > pool->end)) {
        enum rf_zone zone = pool == &process ? RF_ZONE_PROCESS : RF_ZONE_EXECUTION;
        if (!rf_zone_extend(zone, pool->top)) exhausted("the state of one execution");
        pool->end = rf_zone_end(zone);
    }
    return block;
}

void *rf_alloc(size_t size) { return take(&execution, size); }
void *rf_process_alloc(size_t size) { return take(&process, size); }

uintptr_t rf_alloc_top(void) { return execution.top; }
uintptr_t rf_process_alloc_top(void) { return process.top; }

RF_INLINE void *borrow(struct pool *pool, size_t size) {
    size_t capacity;
    unsigned class = rf_round_to_class(size, &capacity);
    void *block = pool->spare[class];
    if (!block) return take(pool, capacity);
    pool->spare[class] = *(void **)block;
    return memset(block, 0, size);
}

void *rf_borrow(size_t size) { return borrow(&execution, size); }

void *rf_borrow_for(const void *holder, size_t size) {
    uintptr_t at = (uintptr_t)holder;
    bool is_process =
        rf_in_zone(at, RF_ZONE_PROCESS) || (at >= (uintptr_t)rf_world_end && at < (uintptr_t)rf_process_end);
    return borrow(is_process ? &process : &execution, size);
}

void rf_give_back(void *block, size_t size) {
    struct pool *pool = rf_in_zone((uintptr_t)block, RF_ZONE_PROCESS) ? &process : &execution;
    void **spare = &pool->spare[rf_round_to_class(size, &size)];
    *(void **)block = *spare;
    *spare = block;
}

void *rf_grow(void *array, size_t element_size, size_t count, uint32_t *capacity) {
    size_t larger = RF_MAX((size_t)*capacity * 2, 4);
    while (larger <= count) larger *= 2;
    if (larger > UINT32_MAX) exhausted("the state of one execution");
    void *grown = rf_borrow_for(capacity, larger * element_size);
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

void rf_shadow_free_from(uintptr_t top) {
    rf_zero_pages(top, rf_shadow_top());
    *shadow_used() -= rf_shadow_top() - top;
}

void rf_zero_pages(uintptr_t start, uintptr_t end) {
    enum { BY_HAND = 8 << 20 }; /* more is cheaper to give back to the kernel */
    start = rf_align_up(start, RF_PAGE);
    if (end <= start) return;
    memset((void *)start, 0, RF_MIN(end - start, (size_t)BY_HAND));
    /* The first is for memory that processes share. */
    if (end - start > BY_HAND && rf_syscall(SYS_madvise, start + BY_HAND, end - start - BY_HAND, MADV_REMOVE))
        rf_syscall(SYS_madvise, start + BY_HAND, end - start - BY_HAND, MADV_DONTNEED);
}

static void keep_at(uintptr_t address, size_t size, int sharing, int file, uint64_t offset) {
    if (!map_at(address, size, sharing, file, offset)) exhausted("the search");
    campaign = (struct rf_arena *)address;
    if (!campaign->top) *campaign = (struct rf_arena){(char *)campaign + 64, (char *)campaign + size};
}

void rf_keep_privately(size_t size) {
    keep_at(rf_align_up((uintptr_t)campaign->end, RF_PAGE), size, MAP_PRIVATE, -1, 0);
}

void rf_keep_reserve(size_t size, int file, uint64_t offset) {
    if (file >= 0 && rf_syscall(SYS_lseek, file, 0, SEEK_END) < (long)(offset + size) &&
        rf_syscall(SYS_ftruncate, file, offset + size))
        exhausted("the search");
    keep_at(RF_ZONE(RF_ZONE_CAMPAIGN), size, MAP_SHARED, file, offset);
}

bool rf_map_world(int file, uint64_t offset) {
    size_t size = (size_t)rf_syscall(SYS_lseek, file, 0, SEEK_END) - offset;
    if (!map_at(RF_ZONE(RF_ZONE_EXECUTION), size, MAP_SHARED | MAP_FIXED, file, offset)) return false;
    header()->mapped[RF_ZONE_EXECUTION] = size;
    return zones->world_is_shared = true;
}

/* No process could make it larger for the others, so it takes what `ulimit -v` can spare. */
bool rf_share_world(int file, uint64_t offset) {
    if (rf_world_is_shared()) return true;
    struct rlimit limit = {0};
    rf_syscall(SYS_prlimit64, 0, RLIMIT_AS, 0, &limit);
    size_t used = execution.top - RF_ZONE(RF_ZONE_EXECUTION), most = RF_MIN((size_t)16 << 30, limit.rlim_cur / 8);
    size_t size = RF_MAX(zones->mapped[RF_ZONE_EXECUTION], rf_align_up(most, MAP_STEP));
    return !rf_syscall(SYS_ftruncate, file, offset) && !rf_syscall(SYS_ftruncate, file, offset + size) &&
           rf_syscall(SYS_pwrite64, file, RF_ZONE(RF_ZONE_EXECUTION), used, offset) == (long)used &&
           rf_map_world(file, offset);
}

bool rf_copy_world(int file, uint64_t offset) {
    return map_at(RF_ZONE(RF_ZONE_EXECUTION), zones->mapped[RF_ZONE_EXECUTION], MAP_PRIVATE | MAP_FIXED, file, offset);
}

bool rf_world_is_shared(void) { return header()->world_is_shared; }

void *rf_keep(size_t size) {
    if (!campaign) rf_keep_reserve(RF_KEEP_DEFAULT, -1, 0);
    void *block = rf_arena_take(campaign, rf_align_up(size, 64));
    if (!block) exhausted("the search");
    return block;
}
