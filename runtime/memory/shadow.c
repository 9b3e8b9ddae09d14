/* shadow.c: see shadow.h. Shadow pages hang from a radix tree, so address space is used only as memory is. */
#include "memory/shadow.h"
#include "base/table.h"
#include "memory/sharing.h"

#include <string.h>

enum {
    LEVEL_BITS = 9,
    LEVELS = (RF_ADDRESS_BITS - RF_PAGE_BITS) / LEVEL_BITS,
    FANOUT = 1 << LEVEL_BITS,
    SHADOW_PAGE = 2 * RF_PAGE
};
#define ADDRESS_END ((uintptr_t)1 << RF_ADDRESS_BITS)

RF_WORKER struct rf_shadow_cache *rf_shadow_cache;
RF_WORKER void (*rf_on_forget)(struct rf_word *word);

static RF_WORKER struct {
    void *root[FANOUT];
    void *spare_pages;
    bool has_cached_shared;
    uint64_t shared_entries[RF_SHADOW_CACHE / 64]; /* a bit for each of the cache's that may be the world's */
} *tree;

static RF_WORLD struct {
    struct rf_table cells; /* by the page's world address */
    uintptr_t *pages;
    uint32_t count, capacity;
} shared;

void rf_shadow_init(void) {
    rf_shadow_cache = rf_shadow_alloc(RF_SHADOW_CACHE * sizeof *rf_shadow_cache);
    tree = rf_shadow_alloc(sizeof *tree);
}

static unsigned shift_of(int level) { return RF_PAGE_BITS + LEVEL_BITS * (unsigned)level; }

static void **page_slot(uintptr_t address) {
    void **node = tree->root;
    for (int level = LEVELS - 1; level > 0; level--) {
        void **slot = &node[(address >> shift_of(level)) % FANOUT];
        if (!*slot) *slot = rf_shadow_alloc(FANOUT * sizeof *node);
        node = (void **)*slot;
    }
    return &node[address / RF_PAGE % FANOUT];
}

static uint64_t *shared_page(uintptr_t world) {
    uintptr_t page = rf_align_down(world, RF_PAGE), cells = rf_table_get(&shared.cells, page);
    if (cells) return (uint64_t *)cells;
    rf_table_put(&shared.cells, page, cells = (uintptr_t)rf_alloc(SHADOW_PAGE));
    RF_RESERVE(shared.pages, shared.count, shared.capacity);
    shared.pages[shared.count++] = page;
    return (uint64_t *)cells;
}

uintptr_t rf_shadow_shared_page(uint32_t index) { return index < shared.count ? shared.pages[index] : 0; }

static uint64_t *find_shared_cells(uintptr_t address) {
    size_t entry = address / RF_PAGE % RF_SHADOW_CACHE;
    tree->has_cached_shared = true;
    tree->shared_entries[entry / 64] |= (uint64_t)1 << entry % 64;
    rf_shadow_cache[entry] = (struct rf_shadow_cache){address | (RF_PAGE - 1), shared_page(rf_world_address(address))};
    return rf_cached_cells(address);
}

void rf_shadow_drop_shared(void) {
    if (RF_LIKELY(!tree->has_cached_shared)) return;
    for (size_t i = 0; i < RF_COUNT(tree->shared_entries); i++)
        for (uint64_t *bits = &tree->shared_entries[i]; *bits; *bits &= *bits - 1)
            rf_shadow_cache[i * 64 + (size_t)__builtin_ctzl(*bits)].tag = 0;
    tree->has_cached_shared = false;
}

void rf_shadow_share(uintptr_t address, uintptr_t world) {
    uint64_t *from = rf_cells(address), *to = shared_page(world);
    for (size_t i = 0; i < SHADOW_PAGE / sizeof *from; i += 2) {
        if (!from[i] && !from[i + 1]) continue;
        to[i] = from[i], to[i + 1] = from[i + 1];
        struct rf_word *word = rf_word_of(&to[i]);
        if (word) word->cells = &to[i], word->locations = NULL;
    }
    rf_shadow_cache[address / RF_PAGE % RF_SHADOW_CACHE].tag = 0;
}

uint64_t *rf_find_cells(uintptr_t address) {
    if (rf_range_of(address)) return find_shared_cells(address);
    void **slot = page_slot(address);
    if (!*slot && tree->spare_pages) {
        *slot = tree->spare_pages;
        tree->spare_pages = *(void **)*slot;
        *(void **)*slot = NULL;
    } else if (!*slot) {
        *slot = rf_shadow_alloc(SHADOW_PAGE);
    }
    rf_shadow_cache[address / RF_PAGE % RF_SHADOW_CACHE] = (struct rf_shadow_cache){address | (RF_PAGE - 1), *slot};
    return rf_cached_cells(address);
}

bool rf_shadow_next_page(uintptr_t *address, uintptr_t end) {
    if (*address < end && rf_cached_cells(*address) && !rf_range_of(*address)) return true;
    for (end = RF_MIN(end, ADDRESS_END); *address < end;) {
        void **node = tree->root;
        int level = LEVELS - 1;
        while ((node = (void **)node[(*address >> shift_of(level)) % FANOUT]) && level) level--;
        if (node && !rf_range_of(*address)) return true;
        *address = rf_align_up(*address + 1, (uintptr_t)1 << shift_of(level));
    }
    return false;
}

enum { SIDE_LISTS = RF_PLAIN_WRITE + 1 };

struct rf_cell_list *rf_side_list(struct rf_word *word, uint64_t cell) {
    if (!word->side_lists) word->side_lists = rf_borrow(SIDE_LISTS * sizeof *word->side_lists);
    return &word->side_lists[(cell & RF_CELL_WRITE) != 0];
}

struct rf_word *rf_expand(uint64_t cells[2]) {
    struct rf_word *word = rf_borrow(sizeof *word);
    word->cells = cells;
    for (int i = 0; i < 2; i++) {
        if (rf_cell_epoch(cells[i]) <= rf_epochs.base) continue;
        struct rf_cell_list *list =
            cells[i] & RF_CELL_SIDE ? rf_side_list(word, cells[i]) : &word->lists[rf_cell_class(cells[i])];
        RF_RESERVE(list->cells, list->count, list->capacity);
        list->cells[list->count++] = cells[i] & ~(uint64_t)RF_CELL_SIDE;
    }
    cells[0] = 0;
    cells[1] = (uint64_t)rf_epochs.base << 32 | ((uintptr_t)word - RF_ZONE(RF_ZONE_EXECUTION)) / 16;
    return word;
}

static void empty_lists(struct rf_cell_list *lists, size_t count) {
    for (struct rf_cell_list *list = lists; list < lists + count; list++)
        if (list->cells) rf_give_back(list->cells, list->capacity * sizeof *list->cells);
}

static void recycle(struct rf_word *word) {
    if (word->pins) return;
    rf_on_forget(word);
    empty_lists(word->lists, RF_ACCESS_CLASSES);
    if (word->side_lists) {
        empty_lists(word->side_lists, SIDE_LISTS);
        rf_give_back(word->side_lists, SIDE_LISTS * sizeof *word->side_lists);
    }
    rf_give_back(word, sizeof *word);
}

/* The page's cells are all zero. */
static void release_page(uintptr_t address) {
    void **slot = page_slot(address);
    *(void **)*slot = tree->spare_pages;
    tree->spare_pages = *slot;
    *slot = NULL;
    rf_shadow_cache[address / RF_PAGE % RF_SHADOW_CACHE].tag = 0;
}

void rf_shadow_forget(uintptr_t address, size_t size) {
    uintptr_t end = rf_align_up(address + size, 8);
    for (address = rf_align_down(address, 8); rf_shadow_next_page(&address, end);) {
        size_t span = RF_MIN(end, rf_align_up(address + 1, RF_PAGE)) - address;
        bool pinned = false;
        for (uint64_t *cells = rf_cells(address), *stop = cells + span / 4; cells < stop; cells += 2) {
            struct rf_word *word = rf_word_of(cells);
            if (word) {
                pinned |= word->pins != 0;
                recycle(word);
            }
            cells[0] = cells[1] = 0;
        }
        if (span == RF_PAGE && !pinned) release_page(address);
        address += span;
    }
}

void rf_shadow_clear(void) {
    for (uintptr_t address = 0; rf_shadow_next_page(&address, ADDRESS_END); address += RF_PAGE)
        memset(rf_cells(address), 0, SHADOW_PAGE);
}
