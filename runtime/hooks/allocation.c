/* allocation.c: malloc and its family. In a worker they use rf's heap, unless the program brings an allocator. */
#include "sched/allocation.h"
#include "hooks/interpose.h"
#include "memory/heap.h"
#include "sched/heap/leaks.h"
#include "sched/inject/inject.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

extern void *__libc_malloc(size_t size);
extern int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                                     void (*on_free)(const volatile void *)) __attribute__((weak));

static RF_WORKER bool use_own_heap;

/* Another allocator's block may have been another thread's, with nothing that rf sees to order the two. */
static void *reborn(void *block, size_t size) {
    rf_reborn(block, size);
    return block;
}

static struct rf_thread *heap_user(void) { return use_own_heap ? rf_self() : NULL; }

#define CALLER __builtin_return_address(0)

/* With no caller, --faults does not make it fail. */
static void *allocate(struct rf_thread *self, size_t size, size_t alignment, const void *caller) {
    bool fails = rf_injects(RF_INJECT_ALLOC) && caller && rf_allocation_fails(self, caller);
    void *block = fails ? NULL : rf_allocate(self, size, alignment);
    if (!block) errno = ENOMEM;
    return block;
}

static void (*real_free(void))(void *) { return RF_REAL(free); }

static void *own_malloc(size_t size) {
    struct rf_thread *self = heap_user();
    if (self) return allocate(self, size, 1, CALLER);
    real_free(); /* dlsym frees its last error's text, so looking free up in that very call would never end */
    return reborn(RF_REAL(malloc)(size), size);
}
RF_WEAK void *malloc(size_t size) __attribute__((alias("own_malloc"), malloc, alloc_size(1), leaf, nothrow));

RF_WEAK void *calloc(size_t count, size_t size) {
    struct rf_thread *self = heap_user();
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
    return self ? allocate(self, total, 1, CALLER) : reborn(RF_REAL(calloc)(count, size), total);
}

/* In a forked child of the program, rf's blocks stay where they are. */
RF_WEAK void free(void *block) {
    struct rf_thread *self = heap_user();
    uintptr_t address = (uintptr_t)block;
    if (rf_heap_owns(address)) {
        if (self) rf_free(self, address);
    } else if (block) {
        if (self) rf_check_foreign_free(self, address);
        real_free()(block);
    }
}

RF_WEAK size_t malloc_usable_size(void *block) {
    struct rf_block found;
    if (!rf_heap_owns((uintptr_t)block)) return RF_REAL(malloc_usable_size)(block);
    return rf_heap_find((uintptr_t)block, &found) && !found.is_freed ? found.size : 0;
}

RF_WEAK void *realloc(void *block, size_t size) {
    if (!heap_user() && !rf_heap_owns((uintptr_t)block)) {
        uintptr_t before = (uintptr_t)block;
        void *moved = RF_REAL(realloc)(block, size);
        return (uintptr_t)moved == before ? moved : reborn(moved, size);
    }
    size_t kept = block ? malloc_usable_size(block) : 0;
    const void *caller = block && size <= kept ? NULL : CALLER; /* glibc needs no memory to shrink a block */
    void *moved = NULL;
    if (size || !block) moved = heap_user() ? allocate(heap_user(), size, 1, caller) : own_malloc(size);
    if (!block || (size && !moved)) return moved;
    if (moved) memcpy(moved, block, RF_MIN(kept, size));
    free(block);
    return moved;
}

static void *allocate_aligned(size_t alignment, size_t size, const void *caller) {
    struct rf_thread *self = heap_user();
    if (!self) return reborn(RF_REAL(memalign)(alignment, size), size);
    size_t power = 1;
    while (power < alignment && power < RF_ZONE_SIZE) power *= 2;
    return allocate(self, size, power, caller);
}

RF_WEAK void *memalign(size_t alignment, size_t size) { return allocate_aligned(alignment, size, CALLER); }

/* A program that brings its own memalign may leave the rest of the family to be built on it. */
static void *align_for(size_t alignment, size_t size, const void *caller) {
    return heap_user() ? allocate_aligned(alignment, size, caller) : memalign(alignment, size);
}

RF_WEAK void *aligned_alloc(size_t alignment, size_t size) {
    return heap_user() ? allocate_aligned(alignment, size, CALLER)
                       : reborn(RF_REAL(aligned_alloc)(alignment, size), size);
}

RF_WEAK int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
    int saved = errno;
    void *block = align_for(alignment, size, CALLER);
    errno = saved;
    if (block) *result = block;
    return block ? 0 : ENOMEM;
}

RF_WEAK void *valloc(size_t size) { return align_for(RF_PAGE, size, CALLER); }

RF_WEAK void *pvalloc(size_t size) {
    return align_for(RF_PAGE, size > SIZE_MAX - RF_PAGE ? SIZE_MAX : rf_align_up(size, RF_PAGE), CALLER);
}

/* libc's heap holds nothing of the program's, and trimming it would change memory that is older than the snapshot. */
RF_WEAK int malloc_trim(size_t spared) { return heap_user() ? 0 : RF_REAL(malloc_trim)(spared); }

static void on_sanitizer_malloc(const volatile void *block, size_t size) {
    if (rf_self() && rf_watches_heap()) rf_check_limits(rf_me, size);
    reborn((void *)block, size);
}
static void on_sanitizer_free(const volatile void *block) { (void)block; }

/* LeakSanitizer's interface. Every mapping is a root already. */
RF_WEAK void __lsan_ignore_object(const void *block) {
    if (rf_self()) rf_exempt_block((uintptr_t)block);
}

RF_WEAK void __lsan_disable(void) {
    if (rf_self()) rf_me->leaks.disabled++;
}

RF_WEAK void __lsan_enable(void) {
    if (rf_self() && rf_me->leaks.disabled) rf_me->leaks.disabled--;
}

bool rf_uses_own_heap(void) { return use_own_heap; }

void rf_allocation_init(void) {
    void *(*volatile linked)(size_t) = malloc;
    use_own_heap = linked == own_malloc && RF_REAL(malloc) == __libc_malloc && !rf_is_overridden("malloc");
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(on_sanitizer_malloc, on_sanitizer_free);
    if (!rf_under_sanitizer()) rf_wrap_other_allocators();
}
