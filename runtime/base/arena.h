/* arena.h: bump allocation, and the runtime's three lifetimes.
 *
 * Invariant: all that rf_alloc returns, like every variable of the runtime, is put back after an execution exactly as a
 * fork would put it back. What must outlive an execution comes from rf_keep or rf_worker_alloc, and is reached through
 * a pointer of the worker's (arch/owner.h). Nothing here calls malloc; all memory comes zeroed.
 */
#ifndef RF_BASE_ARENA_H
#define RF_BASE_ARENA_H

#include "base/util.h"

struct rf_arena {
    char *top, *end;
};

/* NULL when the arena is full. */
void *rf_arena_take(struct rf_arena *arena, size_t size);

/* Multiples of 16 up to 128, then four sizes to each doubling. */
static inline unsigned rf_round_to_class(size_t size, size_t *capacity) {
    size_t last = size ? size - 1 : 0;
    unsigned shift = last < 128 ? 4 : 61 - (unsigned)__builtin_clzl(last);
    *capacity = ((last >> shift) + 1) << shift;
    return (shift - 4) * 4 + (unsigned)(last >> shift);
}

/* These last until the execution ends. The first is the world's; of the second, a child process gets a copy. */
void *rf_alloc(size_t size);
void *rf_process_alloc(size_t size);

/* The same for memory that a long execution gives back. The caller remembers the size. */
void *rf_borrow(size_t size);
void *rf_borrow_for(const void *holder, size_t size); /* the process's if the memory at `holder` is, else the world's */
void rf_give_back(void *block, size_t size);

/* Makes room in an array, which may be null, for element number `count`. It belongs to the owner of `capacity`. */
#define RF_RESERVE(array, count, capacity)                                                                             \
    (RF_LIKELY((array) && (count) < (capacity))                                                                        \
         ? (void)0                                                                                                     \
         : (void)((array) = (__typeof__(array))rf_grow((void *)(array), sizeof(__typeof__(*(array))), (count),         \
                                                       &(capacity))))
__attribute__((returns_nonnull)) void *rf_grow(void *array, size_t element_size, size_t count, uint32_t *capacity);

/* Survives a rewind, and is private to this process. */
void *rf_worker_alloc(size_t size);

/* The same for what tells executions apart by itself, as the shadow does. Only the rewind of a branch puts it back. */
void *rf_shadow_alloc(size_t size);
uintptr_t rf_shadow_top(void);
void rf_shadow_free_from(uintptr_t top);

/* Lasts as long as the worker, and is shared with the executions that it forks. Pages cost memory once touched. */
void *rf_keep(size_t size);

/* Sets how much rf_keep can give, before its first use; RF_KEEP_DEFAULT otherwise. It lies in a part of a file, where
 * another program can find it, unless that is -1. */
#define RF_KEEP_DEFAULT ((size_t)256 << 20)
void rf_keep_reserve(size_t size, int file, uint64_t offset);

/* Moves the world's memory to the end of a file, for the rest of this process's life; false if the kernel refuses. The
 * second is for a process that has just started, and maps what another has put there. */
bool rf_share_world(int file, uint64_t offset);
bool rf_map_world(int file, uint64_t offset);
bool rf_world_is_shared(void);

/* From now on others do not see what this process writes there. They must not write meanwhile. */
bool rf_copy_world(int file, uint64_t offset);

/* In a forked process: from now on rf_keep gives up to so much memory that is this process's own. */
void rf_keep_privately(size_t size);

/* Maps a zone up to `end`, if it is not yet; false when the kernel refuses. Mappings survive a rewind. */
bool rf_zone_extend(enum rf_zone zone, uintptr_t end);
uintptr_t rf_zone_end(enum rf_zone zone);

/* From the first page that begins at or after `start`. */
void rf_zero_pages(uintptr_t start, uintptr_t end);

/* Where the memory ends that those two have given out. */
uintptr_t rf_alloc_top(void);
uintptr_t rf_process_alloc_top(void);

/* Called, if set, when memory runs out. It does not return. */
extern void (*rf_out_of_memory)(const char *what);

#endif
