/* shadow.h: what rf knows about each eight-byte word of the program's memory.
 *
 * Invariant: a word's two cells hold every access of this execution that a later one could still race with. When two
 * are too few, or the word holds an atomic, a lock or a scheduling point, the second cell points to an rf_word that
 * holds them, and the first is at most a copy of the latest access. A cell of an earlier execution counts as empty.
 * The shadow of shared memory belongs to the world, and that of other memory to its process. Where that grows large,
 * its pages are packed while out of use, so a pointer to cells, or to a word that is not pinned, is not to be kept.
 */
#ifndef RF_MEMORY_SHADOW_H
#define RF_MEMORY_SHADOW_H

#include "memory/clock.h"

/* A cell, from the top: epoch (32 bits), where (22), access class (2), and the bytes of the word (8). */
enum rf_access_class { RF_PLAIN_READ, RF_PLAIN_WRITE, RF_ATOMIC_READ, RF_ATOMIC_WRITE, RF_ACCESS_CLASSES };
enum { RF_CELL_BYTES = 0xff, RF_CELL_WRITE = RF_PLAIN_WRITE << 8 };
/* An atomic access is never in a word's two cells, so there its bit marks a side access (race.h). */
enum { RF_CELL_SIDE = RF_ATOMIC_READ << 8 };

static inline uint64_t rf_cell(uint32_t epoch, uint32_t where, enum rf_access_class class) {
    return (uint64_t)epoch << 32 | where << 10 | class << 8;
}
static inline uint32_t rf_cell_epoch(uint64_t cell) { return (uint32_t)(cell >> 32); }
static inline uint32_t rf_cell_where(uint64_t cell) { return (uint32_t)cell >> 10; }
static inline enum rf_access_class rf_cell_class(uint64_t cell) { return cell >> 8 & 3; }

static inline bool rf_differ_in_place_only(uint64_t a, uint64_t b) { return !((a ^ b) & ~rf_cell(0, UINT32_MAX, 0)); }

static inline bool rf_cell_covers(const uint64_t *cell, uint32_t epoch, uint32_t bytes_and_write) {
    const uint32_t __attribute__((may_alias)) *halves = (const uint32_t *)cell; /* each is compared where it lies */
    return halves[1] == epoch && !((halves[0] ^ (RF_CELL_WRITE | RF_CELL_BYTES)) & (RF_CELL_SIDE | bytes_and_write));
}

/* True if the cells already record these bytes as accessed in this epoch, at least as strongly. */
static inline bool rf_cells_cover(const uint64_t cells[2], uint32_t epoch, uint64_t bytes_and_write) {
    return RF_LIKELY(rf_cell_covers(cells, epoch, bytes_and_write)) ||
           rf_cell_covers(cells + 1, epoch, bytes_and_write);
}

struct rf_word {
    struct rf_cell_list {
        uint64_t *cells;
        uint32_t count, capacity;
    } lists[RF_ACCESS_CLASSES];
    struct rf_cell_list *side_lists; /* of side reads and side writes, or null */
    struct rf_location *locations;
    uint64_t *cells;
    uint32_t pins;             /* operations in progress, which keep it from being recycled */
    uint8_t racy_bytes;        /* a race was seen on them in this execution */
    uint8_t overwritten_bytes; /* by plain stores, since the memory model last cleared this */
};

enum { RF_SHADOW_CACHE = 4096, RF_PAGE_CELLS = RF_PAGE / 8 * 2 };

struct rf_shadow_cache {
    uintptr_t tag;  /* the page's last address */
    uintptr_t bias; /* a word's cells lie here, plus twice its address */
};
extern struct rf_shadow_cache *rf_shadow_cache;

/* The cells of an address, or null if finding them takes a call, or it is no multiple of this power of two. */
static inline uint64_t *rf_cached_cells_if_aligned(uintptr_t address, size_t alignment) {
    const struct rf_shadow_cache *entry = &rf_shadow_cache[address / RF_PAGE % RF_SHADOW_CACHE];
    if (RF_UNLIKELY(entry->tag != ((address | (RF_PAGE - alignment)) ^ (alignment - 1)))) return NULL;
    uint64_t *cells = (uint64_t *)(entry->bias + 2 * (alignment < 8 ? rf_align_down(address, 8) : address));
    if (!cells) __builtin_unreachable();
    return cells;
}
static inline uint64_t *rf_cached_cells(uintptr_t address) { return rf_cached_cells_if_aligned(address, 1); }

uint64_t *rf_find_cells(uintptr_t address);
static inline uint64_t *rf_cells(uintptr_t address) {
    uint64_t *cells = rf_cached_cells(address);
    return cells ? cells : rf_find_cells(address);
}

static inline struct rf_word *rf_word_of(const uint64_t cells[2]) {
    if (rf_cell_epoch(cells[1]) != rf_epochs.base) return NULL;
    return (struct rf_word *)(RF_ZONE(RF_ZONE_EXECUTION) + (uintptr_t)(uint32_t)cells[1] * 16);
}

/* No access of this execution is recorded. */
static inline bool rf_is_untouched(const uint64_t cells[2]) {
    const struct rf_word *word = rf_word_of(cells);
    if (!word) return rf_cell_epoch(cells[0]) <= rf_epochs.base && rf_cell_epoch(cells[1]) <= rf_epochs.base;
    for (int class = 0; class < RF_ACCESS_CLASSES; class ++)
        if (word->lists[class].count) return false;
    return true;
}

struct rf_word *rf_expand(uint64_t cells[2]);
struct rf_cell_list *rf_side_list(struct rf_word *word, uint64_t cell);

/* Moves `*address` to the first page at or after it, and before `end`, that has private shadow; false if none has. */
bool rf_shadow_next_page(uintptr_t *address, uintptr_t end);

/* The world addresses of the shared pages that have shadow, and then 0. */
uintptr_t rf_shadow_shared_page(uint32_t index);

/* Memory starts a new life: nothing that happened to it counts any more. */
void rf_shadow_forget(uintptr_t address, size_t size);
extern uint64_t rf_shadow_forgettings; /* how often that has happened */

/* For what hangs from a word: to free it before the word is recycled, and to pass it (packing.h). */
extern void (*rf_on_forget)(struct rf_word *word), (*rf_on_pass)(struct rf_word *word);

/* Packs some of the pages that have not been used for longest. */
void rf_shadow_move_hand(void);

/* Whenever a shared range has gone. */
void rf_shadow_drop_shared(void);

/* A private page is about to be shared, and keeps what it has recorded. Its locations are left behind. */
void rf_shadow_share(uintptr_t address, uintptr_t world);

/* Again in a forked child: all that it inherits happened before it began. */
void rf_shadow_init(void);

/* Before an execution, with the result of rf_epochs_begin. */
void rf_shadow_begin(bool must_clear);

#endif
