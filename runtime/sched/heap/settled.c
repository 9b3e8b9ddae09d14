/* settled.c: see settled.h. A word that has changed once, or a block that has been freed once, is not relied on again.
 */
#include "sched/heap/settled.h"

#include "sched/heap/reach.h"
#include "sched/tree/tree.h"

#include <dlfcn.h>

enum { GRANULE = 16, SPAN = 256 << 20, GRANULES = SPAN / GRANULE, PAGES = SPAN / RF_PAGE };
enum { FEW_BLOCKS = 128, MOST_ROUNDS = 64, MOST_LEADS = 1024, BYTES_A_WITNESS = 256 /* of --search-memory */ };

static RF_WORKER struct settled {
    uint32_t rounds, count, capacity, lead_count;
    bool is_valid;
    uint32_t always, page_count; /* the first heads the witnesses that must be checked every time */
    uint32_t leads[MOST_LEADS];
    uint32_t heads[PAGES];                                /* of each page's witnesses: 1 + an index, or WRITTEN */
    uint8_t blocks[GRANULES / 8], restless[GRANULES / 8]; /* by granule; a block is restless by its header's */
    struct witness {
        const uintptr_t *at;
        uintptr_t value;
        uint32_t block, size, next; /* the first is an offset in the heap */
    } witnesses[];
} *settled;

#define WRITTEN UINT32_MAX

void rf_settled_init(void) {
    uint32_t capacity = (uint32_t)RF_MIN(rf_settings()->search_memory / BYTES_A_WITNESS / 4, GRANULES / 4);
    if (rf_settings()->search_memory < 16 * sizeof *settled) return;
    settled = rf_keep(sizeof *settled + capacity * sizeof *settled->witnesses);
    settled->capacity = capacity;
}

static uintptr_t offset_of(uintptr_t address) { return address - RF_ZONE(RF_ZONE_HEAP); }

static bool has_bit(const uint8_t *bits, uintptr_t address) {
    return offset_of(address) < SPAN && bits[offset_of(address) / GRANULE / 8] >> offset_of(address) / GRANULE % 8 & 1;
}

static void set_bit(uint8_t *bits, uintptr_t address) {
    bits[offset_of(address) / GRANULE / 8] |= 1 << offset_of(address) / GRANULE % 8;
}

static bool is_in_use(void) { return settled && rf_is_root() && rf_has_started(); }

bool rf_is_settled(uintptr_t block) { return is_in_use() && settled->is_valid && has_bit(settled->blocks, block); }

void rf_note_freeing(uintptr_t block) {
    if (!is_in_use() || !has_bit(settled->blocks, block)) return;
    set_bit(settled->restless, block - GRANULE);
    settled->is_valid = false;
}

static bool is_global(const void *address) {
    struct dl_find_object file;
    return !_dl_find_object((void *)address, &file);
}

static void check_list(uint32_t link) {
    for (; link && link != WRITTEN; link = settled->witnesses[link - 1].next) {
        const struct witness *witness = &settled->witnesses[link - 1];
        bool is_in_heap = offset_of((uintptr_t)witness->at) < SPAN;
        if ((is_in_heap || is_global(witness->at)) && *witness->at == witness->value) continue;
        set_bit(settled->restless,
                is_in_heap ? (uintptr_t)witness->at : RF_ZONE(RF_ZONE_HEAP) + witness->block - GRANULE);
        settled->is_valid = false;
    }
}

static void check_page(uintptr_t page) {
    if (offset_of(page) < SPAN) check_list(settled->heads[offset_of(page) / RF_PAGE]);
}

/* What it holds now may not be what the next execution finds there. */
static void note_written(uintptr_t page) {
    if (offset_of(page) >= SPAN) return;
    settled->heads[offset_of(page) / RF_PAGE] = WRITTEN;
    settled->page_count = RF_MAX(settled->page_count, (uint32_t)(offset_of(page) / RF_PAGE + 1));
}

static void settle_from(uintptr_t address, size_t size) {
    struct rf_block block;
    for (const uintptr_t *at = (const uintptr_t *)address; (uintptr_t)(at + 1) <= address + size; at++) {
        if (offset_of(*at) >= SPAN || has_bit(settled->restless, (uintptr_t)at) || !rf_heap_find(*at, &block) ||
            block.is_freed || *at - block.address > block.size || !rf_is_old(&block) ||
            offset_of(block.address + block.size) >= SPAN || has_bit(settled->blocks, block.address) ||
            has_bit(settled->restless, block.address - GRANULE) || settled->count == settled->capacity)
            continue;
        uintptr_t page = offset_of((uintptr_t)at) / RF_PAGE;
        uint32_t *head = page < PAGES && settled->heads[page] != WRITTEN ? &settled->heads[page] : &settled->always;
        if (page < PAGES) settled->page_count = RF_MAX(settled->page_count, (uint32_t)page + 1);
        settled->witnesses[settled->count] =
            (struct witness){at, *at, (uint32_t)offset_of(block.address), (uint32_t)block.size, *head};
        *head = ++settled->count;
        set_bit(settled->blocks, block.address);
    }
}

static void settle_from_globals(uintptr_t address, size_t size) {
    if (is_global((const void *)address)) rf_outside_runtime(address, size, settle_from);
}

static void settle(void) {
    for (uint32_t i = 0; i < settled->count; i++) settled->blocks[settled->witnesses[i].block / GRANULE / 8] = 0;
    memset(settled->heads, 0, settled->page_count * sizeof *settled->heads);
    settled->count = settled->lead_count = settled->always = settled->page_count = 0;
    if (++settled->rounds <= MOST_ROUNDS) {
        rf_host.each_written_page(note_written);
        rf_host.each_root(settle_from_globals);
        for (uint32_t i = 0; i < settled->count; i++)
            settle_from(RF_ZONE(RF_ZONE_HEAP) + settled->witnesses[i].block, settled->witnesses[i].size);
    }
    settled->is_valid = true;
}

size_t rf_settle_blocks(void) {
    if (!is_in_use()) return 0;
    if (settled->is_valid) {
        check_list(settled->always);
        if (!rf_host.each_written_page(check_page))
            for (uint32_t page = 0; page < settled->page_count; page++) check_list(settled->heads[page]);
    }
    if (!settled->is_valid && rf_heap_live_count() > FEW_BLOCKS) settle();
    return settled->is_valid ? settled->count : 0;
}

void rf_mark_from_settled(struct rf_reach *reach, bool from_all) {
    uint32_t count = !is_in_use() || !settled->is_valid ? 0 : from_all ? settled->count : settled->lead_count;
    for (uint32_t i = 0; i < count && reach->unmarked; i++) {
        const struct witness *witness = &settled->witnesses[from_all ? i : settled->leads[i]];
        size_t before = reach->unmarked;
        rf_mark_from(reach, RF_ZONE(RF_ZONE_HEAP) + witness->block, witness->size);
        if (from_all && reach->unmarked < before && settled->lead_count < MOST_LEADS)
            settled->leads[settled->lead_count++] = i;
    }
}
