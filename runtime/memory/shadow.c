/* shadow.c: see shadow.h. Shadow pages hang from a radix tree, so address space is used only as memory is.
 *
 * Past a budget, pages are packed by the clock algorithm: a hand goes round the open ones, and takes those that have
 * not been looked up since it last came by. A turn takes many openings, so cells that have just been found stay in
 * place.
 */
#include "memory/shadow.h"
#include "base/table.h"
#include "memory/packing.h"
#include "memory/sharing.h"
#include "memory/words.h"

#include <string.h>

enum {
    LEVEL_BITS = 9,
    LEVELS = (RF_ADDRESS_BITS - RF_PAGE_BITS) / LEVEL_BITS,
    FANOUT = 1 << LEVEL_BITS,
    SHADOW_PAGE = RF_PAGE_CELLS * sizeof(uint64_t)
};
/* A page's slot has its cells and the first bit, or the second bit alone. */
enum { LOOKED_UP = 1, PACKED = 2 };
enum { MOST_OPEN = 1 << 14, MOST_WORDS = 1 << 15, MOVES_A_TURN = 32, WORDS_A_MOVE = 64, SWEEPS = 8 };
#define ADDRESS_END ((uintptr_t)1 << RF_ADDRESS_BITS)

RF_WORKER struct rf_shadow_cache *rf_shadow_cache;

static RF_WORKER struct {
    void *root[FANOUT];
    void *spare_pages;
    uintptr_t hand;
    uint32_t open_count;
    bool has_cached_shared;
    uint64_t shared_entries[RF_SHADOW_CACHE / 64]; /* a bit for each of the cache's that may be the world's */
} *tree;

static RF_WORLD struct {
    struct rf_table cells; /* by the page's world address */
    uintptr_t *pages;
    uint32_t count, capacity;
} shared;

static RF_PROCESS struct packed_pages {
    struct rf_table by_address; /* a page that is missing was packed by an earlier execution; one that is open has 0 */
    uintptr_t opened[SWEEPS];   /* lately */
    uint64_t openings, regret;
} packed;

static void forget_words(void) {
    packed = (struct packed_pages){0};
    rf_word_count = 0;
}

void rf_shadow_init(void) {
    forget_words();
    rf_shadow_cache = rf_shadow_alloc(RF_SHADOW_CACHE * sizeof *rf_shadow_cache);
    tree = rf_shadow_alloc(sizeof *tree);
}

static unsigned shift_of(int level) { return RF_PAGE_BITS + LEVEL_BITS * (unsigned)level; }

static uintptr_t *page_slot(uintptr_t address) {
    void **node = tree->root;
    for (int level = LEVELS - 1; level > 0; level--) {
        void **slot = &node[(address >> shift_of(level)) % FANOUT];
        if (!*slot) *slot = rf_shadow_alloc(FANOUT * sizeof *node);
        node = (void **)*slot;
    }
    return (uintptr_t *)&node[address / RF_PAGE % FANOUT];
}

static uint64_t *cache(uintptr_t address, const uint64_t *page) {
    rf_shadow_cache[address / RF_PAGE % RF_SHADOW_CACHE] =
        (struct rf_shadow_cache){address | (RF_PAGE - 1), (uintptr_t)page - 2 * rf_align_down(address, RF_PAGE)};
    return rf_cached_cells(address);
}

static void uncache(uintptr_t address) { rf_shadow_cache[address / RF_PAGE % RF_SHADOW_CACHE].tag = 0; }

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
    return cache(address, shared_page(rf_world_address(address)));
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
    for (size_t i = 0; i < RF_PAGE_CELLS; i += 2) {
        if (!from[i] && !from[i + 1]) continue;
        to[i] = from[i], to[i + 1] = from[i + 1];
        struct rf_word *word = rf_word_of(&to[i]);
        if (word) word->cells = &to[i], word->locations = NULL;
    }
    uncache(address);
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

static uint64_t *cells_in(const uintptr_t *slot) { return (uint64_t *)rf_align_down(*slot, RF_PAGE); }

/* Returns whether any word is pinned. */
static bool forget_cells(uint64_t *cells, size_t count) {
    bool pinned = false;
    for (const uint64_t *stop = cells + count; cells < stop; cells += 2) {
        struct rf_word *word = rf_word_of(cells);
        if (word) {
            pinned |= word->pins != 0;
            rf_recycle_word(word);
        }
        cells[0] = cells[1] = 0;
    }
    return pinned;
}

/* The page's cells are all zero. */
static void release_page(uintptr_t address, uintptr_t *slot) {
    *(void **)cells_in(slot) = tree->spare_pages;
    tree->spare_pages = cells_in(slot);
    tree->open_count--;
    *slot = 0;
    uncache(address);
}

static void pack_page(uintptr_t address, uintptr_t *slot) {
    uint64_t *cells = cells_in(slot), any = 0;
    for (size_t i = 0; i < RF_PAGE_CELLS; i++) {
        const struct rf_word *word = i % 2 ? NULL : rf_word_of(&cells[i]);
        if (word && word->pins) return;
        any |= cells[i] = rf_cell_epoch(cells[i]) < rf_epochs.base ? 0 : cells[i];
    }
    if (any) {
        rf_packing_begin(NULL);
        rf_pass_page(cells);
        rf_table_put(&packed.by_address, address, (uintptr_t)rf_packing_end());
        forget_cells(cells, RF_PAGE_CELLS);
    }
    release_page(address, slot);
    if (any) *slot = PACKED;
}

/* Threads wait at resources without pinning them. */
static void pass_hand_over(uintptr_t address, uintptr_t *slot) {
    if (*slot == (uintptr_t)cells_in(slot) && address && !rf_in_zone(address, RF_ZONE_RESOURCES))
        return pack_page(address, slot);
    *slot &= ~(uintptr_t)LOOKED_UP;
    uncache(address);
}

void rf_shadow_move_hand(void) {
    uintptr_t address = tree->hand;
    for (uint32_t left = tree->open_count / MOVES_A_TURN + 1; left; address += RF_PAGE) {
        if (!rf_shadow_next_page(&address, ADDRESS_END)) {
            tree->hand = 0;
            return;
        }
        uintptr_t *slot = page_slot(address);
        if (*slot == PACKED) continue;
        pass_hand_over(address, slot);
        left--;
    }
    tree->hand = address;
}

/* Packing pays while pages are swept through a few times, and is given up once they come back more often. */
static void keep_to_budget(void) {
    if ((tree->open_count > MOST_OPEN || (rf_word_count > MOST_WORDS && tree->open_count > MOVES_A_TURN)) &&
        packed.regret <= (uint64_t)SWEEPS * packed.by_address.count)
        rf_shadow_move_hand();
}

static void unpack_page(uintptr_t address, uint64_t *cells) {
    bool is_swept = false;
    for (size_t i = 0; i < SWEEPS; i++) is_swept |= address + RF_PAGE - packed.opened[i] <= 2 * (uintptr_t)RF_PAGE;
    packed.regret += is_swept ? 1 : SWEEPS;
    rf_packing_begin((struct rf_packed *)rf_table_put(&packed.by_address, address, 0));
    rf_pass_page(cells);
    rf_packing_end();
}

static RF_NOINLINE void open_page(uintptr_t address, uintptr_t *slot) {
    keep_to_budget();
    uint64_t *cells = tree->spare_pages ? tree->spare_pages : rf_shadow_alloc(SHADOW_PAGE);
    if (tree->spare_pages) tree->spare_pages = *(void **)cells;
    cells[0] = 0;
    if (*slot && rf_table_get(&packed.by_address, address)) unpack_page(address, cells);
    packed.opened[packed.openings++ % SWEEPS] = address;
    tree->open_count++;
    *slot = (uintptr_t)cells;
}

uint64_t *rf_find_cells(uintptr_t address) {
    if (rf_range_of(address)) return find_shared_cells(address);
    uintptr_t *slot = page_slot(address);
    if (!cells_in(slot)) open_page(rf_align_down(address, RF_PAGE), slot);
    *slot |= LOOKED_UP;
    return cache(address, cells_in(slot));
}

struct rf_word *rf_expand(uint64_t cells[2]) {
    if (RF_UNLIKELY(rf_word_count > MOST_WORDS) && rf_word_count % WORDS_A_MOVE == 0) keep_to_budget();
    return rf_make_word(cells);
}

RF_WORLD uint64_t rf_shadow_forgettings;

void rf_shadow_forget(uintptr_t address, size_t size) {
    rf_shadow_forgettings++;
    uintptr_t end = rf_align_up(address + size, 8);
    for (address = rf_align_down(address, 8); rf_shadow_next_page(&address, end);) {
        size_t span = RF_MIN(end, rf_align_up(address + 1, RF_PAGE)) - address;
        if (!forget_cells(rf_cells(address), span / 4) && span == RF_PAGE) release_page(address, page_slot(address));
        address += span;
    }
}

void rf_shadow_begin(bool must_clear) {
    forget_words();
    rf_shadow_drop_shared();
    for (uintptr_t address = 0; must_clear && rf_shadow_next_page(&address, ADDRESS_END); address += RF_PAGE) {
        uintptr_t *slot = page_slot(address);
        if (cells_in(slot)) memset(cells_in(slot), 0, SHADOW_PAGE);
    }
}
