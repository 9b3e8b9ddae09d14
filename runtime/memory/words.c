/* words.c: see words.h. */
#include "memory/words.h"
#include "memory/packing.h"

RF_WORKER void (*rf_on_forget)(struct rf_word *word), (*rf_on_pass)(struct rf_word *word);
RF_PROCESS uint32_t rf_word_count;

enum { SIDE_LISTS = RF_PLAIN_WRITE + 1 };

struct rf_cell_list *rf_side_list(struct rf_word *word, uint64_t cell) {
    if (!word->side_lists) word->side_lists = rf_borrow(SIDE_LISTS * sizeof *word->side_lists);
    return &word->side_lists[(cell & RF_CELL_WRITE) != 0];
}

static void attach(struct rf_word *word, uint64_t cells[2]) {
    word->cells = cells;
    cells[1] = (uint64_t)rf_epochs.base << 32 | ((uintptr_t)word - RF_ZONE(RF_ZONE_EXECUTION)) / 16;
}

struct rf_word *rf_make_word(uint64_t cells[2]) {
    struct rf_word *word = rf_borrow(sizeof *word);
    for (int i = 0; i < 2; i++) {
        if (rf_cell_epoch(cells[i]) <= rf_epochs.base) continue;
        struct rf_cell_list *list =
            cells[i] & RF_CELL_SIDE ? rf_side_list(word, cells[i]) : &word->lists[rf_cell_class(cells[i])];
        RF_RESERVE(list->cells, list->count, list->capacity);
        list->cells[list->count++] = cells[i] & ~(uint64_t)RF_CELL_SIDE;
    }
    cells[0] = 0;
    attach(word, cells);
    rf_word_count++;
    return word;
}

static void empty_lists(struct rf_cell_list *lists, size_t count) {
    for (struct rf_cell_list *list = lists; list < lists + count; list++)
        if (list->cells) rf_give_back(list->cells, list->capacity * sizeof *list->cells);
}

void rf_recycle_word(struct rf_word *word) {
    if (word->pins) return;
    rf_word_count--;
    rf_on_forget(word);
    empty_lists(word->lists, RF_ACCESS_CLASSES);
    if (word->side_lists) {
        empty_lists(word->side_lists, SIDE_LISTS);
        rf_give_back(word->side_lists, SIDE_LISTS * sizeof *word->side_lists);
    }
    rf_give_back(word, sizeof *word);
}

static void pass_lists(struct rf_cell_list *lists, size_t count) {
    for (struct rf_cell_list *list = lists; list < lists + count; list++)
        list->cells =
            rf_pass_block(RF_PACKED_LIST + (list - lists), list->cells, list->capacity * sizeof *list->cells, 0);
}

static uint64_t list_links(unsigned count) {
    uint64_t links = 0;
    while (count--) links = links << sizeof(struct rf_cell_list) / sizeof links | RF_LINK(rf_cell_list, cells);
    return links;
}

void rf_pass_page(uint64_t *page) {
    uint64_t links = list_links(RF_ACCESS_CLASSES) * RF_LINK(rf_word, lists) | RF_LINK(rf_word, side_lists) |
                     RF_LINK(rf_word, locations) | RF_LINK(rf_word, cells);
    for (uint64_t *cells = page; cells < page + RF_PAGE_CELLS; cells += 2) {
        struct rf_word *word = rf_word_of(cells);
        if (word) cells[1] = (uint64_t)rf_epochs.base << 32;
        rf_pass_bytes(RF_PACKED_CELLS, cells, 2 * sizeof *cells, 0);
        if (!word && !(word = rf_word_of(cells))) continue;
        attach(word = rf_pass_block(RF_PACKED_WORD, word, sizeof *word, links), cells);
        rf_word_count += !rf_is_packing();
        pass_lists(word->lists, RF_ACCESS_CLASSES);
        word->side_lists = rf_pass_block(RF_PACKED_SIDE_LISTS, word->side_lists, SIDE_LISTS * sizeof *word->side_lists,
                                         list_links(SIDE_LISTS));
        if (word->side_lists) pass_lists(word->side_lists, SIDE_LISTS);
        rf_on_pass(word);
    }
}
