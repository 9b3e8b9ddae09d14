/* race.c: see race.h. */
#include "memory/race.h"
#include "memory/sharing.h"

#include <string.h>

RF_WORKER bool (*rf_on_race)(const struct rf_race *race);

static const uint8_t conflicting[RF_ACCESS_CLASSES] = {
    [RF_PLAIN_READ] = 1 << RF_PLAIN_WRITE | 1 << RF_ATOMIC_WRITE,
    [RF_PLAIN_WRITE] = (1 << RF_ACCESS_CLASSES) - 1,
    [RF_ATOMIC_READ] = 1 << RF_PLAIN_WRITE,
    [RF_ATOMIC_WRITE] = 1 << RF_PLAIN_WRITE | 1 << RF_PLAIN_READ,
};

enum { LONG_LIST = 32, LONG_RUN = 32 };

static inline bool is_current(uint64_t cell) { return rf_cell_epoch(cell) > rf_epochs.base; }

static inline bool happened_before(const struct rf_view *view, uint64_t cell) {
    uint32_t epoch = rf_cell_epoch(cell);
    return epoch == view->now.epoch || rf_knows(&view->now, rf_epoch_owner(epoch), epoch);
}

/* The cell less the bytes of another; 0 if none remain. */
static inline uint64_t without(uint64_t cell, uint64_t other) {
    cell &= ~(other & RF_CELL_BYTES);
    return cell & RF_CELL_BYTES ? cell : 0;
}

static inline bool same_but_for_bytes(uint64_t a, uint64_t b) { return (a ^ b) <= RF_CELL_BYTES; }

static RF_NOINLINE void report(struct rf_word *word, uintptr_t address, uint64_t earlier, uint64_t later) {
    unsigned common = earlier & later & RF_CELL_BYTES;
    struct rf_race race = {rf_align_down(address, 8) + (unsigned)__builtin_ctz(common), earlier, later, false};
    if (rf_on_race(&race)) word->racy_bytes |= common;
}

static RF_NOINLINE void check_list(const struct rf_view *view, struct rf_word *word, struct rf_cell_list *list,
                                   uintptr_t address, uint64_t cell) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        uint64_t old = list->cells[i];
        if (old & cell & RF_CELL_BYTES) {
            if (!happened_before(view, old)) report(word, address, old, cell);
            if (rf_cell_class(cell) == RF_PLAIN_WRITE) old = without(old, cell);
        }
        if (old) list->cells[kept++] = old;
    }
    list->count = kept;
}

/* A new cell supersedes only those of its own bytes, so the fields of one word could fill a list without end. */
static RF_NOINLINE void supersede_within_threads(struct rf_cell_list *list) {
    enum { THREADS = 64 };
    struct {
        uint32_t thread;
        uint8_t bytes;
    } later[THREADS] = {0};
    for (uint64_t *cell = list->cells + list->count; cell-- > list->cells;) {
        uint32_t thread = rf_epoch_owner(rf_cell_epoch(*cell));
        uint8_t bytes = later[thread % THREADS].thread == thread ? later[thread % THREADS].bytes : 0;
        later[thread % THREADS].thread = thread;
        later[thread % THREADS].bytes = bytes | (uint8_t)*cell;
        *cell &= ~(uint64_t)bytes;
    }
}

/* Superseded cells are dropped only when the list is full, so that a thousand readers cost a constant each. */
static RF_NOINLINE void make_room(const struct rf_view *view, struct rf_cell_list *list, uint64_t cell) {
    uint32_t kept = 0;
    if (list->count >= LONG_LIST) supersede_within_threads(list);
    for (uint32_t i = 0; i < list->count; i++) {
        uint64_t old = without(list->cells[i], happened_before(view, list->cells[i]) ? cell : 0);
        if (old) list->cells[kept++] = old;
    }
    list->count = kept;
    RF_RESERVE(list->cells, kept + kept / 2, list->capacity);
}

RF_INLINE void append(const struct rf_view *view, struct rf_cell_list *list, uint64_t cell) {
    uint64_t *last = list->count ? &list->cells[list->count - 1] : NULL;
    if (last && same_but_for_bytes(*last, cell)) {
        *last |= cell;
    } else if (last && !without(*last, cell) && happened_before(view, *last)) {
        *last = cell;
    } else {
        if (last && list->count == list->capacity) make_room(view, list, cell);
        RF_RESERVE(list->cells, list->count, list->capacity);
        list->cells[list->count++] = cell;
    }
}

static RF_NOINLINE void check_side_lists(const struct rf_view *view, struct rf_word *word, uintptr_t address,
                                         uint64_t cell) {
    for (int other = RF_PLAIN_READ; other <= RF_PLAIN_WRITE; other++)
        if (conflicting[rf_cell_class(cell)] >> other & 1)
            check_list(view, word, &word->side_lists[other], address, cell);
}

void rf_record_in_word(const struct rf_view *view, struct rf_word *word, uintptr_t address, uint64_t cell) {
    enum rf_access_class class = rf_cell_class(cell);
    for (int other = 0; other < RF_ACCESS_CLASSES; other++)
        if (word->lists[other].count && conflicting[class] >> other & 1)
            check_list(view, word, &word->lists[other], address, cell);
    if (RF_UNLIKELY(word->side_lists)) check_side_lists(view, word, address, cell);
    append(view, &word->lists[class], cell);
    if (class == RF_PLAIN_WRITE) word->overwritten_bytes |= (uint8_t)cell;
    word->cells[0] = word->locations || word->racy_bytes || class > RF_PLAIN_WRITE ? 0 : cell;
}

/* Records a plain access in the two cells; false, with nothing lost, if it races or does not fit. */
static inline bool record_in_cells(const struct rf_view *view, uint64_t cells[2], uint64_t cell) {
    uint64_t old[2] = {cells[0], cells[1]};
    for (int i = 0; i < 2; i++) {
        if (!is_current(old[i])) {
            old[i] = 0;
        } else if (same_but_for_bytes(old[i], cell)) {
            cell |= old[i];
            old[i] = 0;
        } else if (old[i] & cell & RF_CELL_BYTES) {
            if (!happened_before(view, old[i])) {
                if ((old[i] | cell) & RF_CELL_WRITE) return false;
            } else if (!((old[i] & ~cell & RF_CELL_WRITE) | (cell & ~old[i] & RF_CELL_SIDE))) {
                old[i] = without(old[i], cell);
            }
        }
    }
    if (old[0] && old[1]) return false;
    cells[0] = cell;
    cells[1] = old[0] | old[1];
    return true;
}

/* The words of a buffer mostly have one past, and so get one future. Records a cell of all eight bytes in as many words
 * as that holds for, within a page, and returns their number. */
static size_t record_in_run(const struct rf_view *view, uint64_t *cells, size_t most, uint64_t cell,
                            bool may_be_covered) {
    const uint64_t past[2] = {cells[0], cells[1]};
    bool is_covered =
        may_be_covered && rf_cells_cover(cells, rf_cell_epoch(cell), cell & (RF_CELL_BYTES | RF_CELL_WRITE));
    if (rf_word_of(cells) || (!is_covered && !record_in_cells(view, cells, cell))) return 0;
    const uint64_t future[2] = {cells[0], cells[1]};
    size_t count = 1;
    for (; count < most && !memcmp(cells += 2, past, sizeof past); count++)
        if (!is_covered) memcpy(cells, future, sizeof future);
    return count;
}

/* Returns the first address from which on the words are not yet recorded. */
static RF_NOINLINE uintptr_t record_in_runs(const struct rf_view *view, uintptr_t address, uintptr_t end, uint64_t stem,
                                            bool may_be_covered) {
    for (size_t count = 1; count && end - address >= 8; address += 8 * count)
        count = record_in_run(view, rf_cells(address), RF_MIN(end - address, RF_PAGE - address % RF_PAGE) / 8,
                              stem | RF_CELL_BYTES, may_be_covered);
    return address;
}

static inline bool begins_run(uintptr_t address, uintptr_t end) { return end - address >= LONG_RUN && !(address % 8); }

RF_INLINE bool record(const struct rf_view *view, uint64_t cells[2], uintptr_t address, uint64_t cell) {
    const bool plain = rf_cell_class(cell) <= RF_PLAIN_WRITE;
    if (plain && rf_cells_cover(cells, rf_cell_epoch(cell), cell & (RF_CELL_BYTES | RF_CELL_WRITE))) return false;
    struct rf_word *word = rf_word_of(cells);
    if (!word && plain && record_in_cells(view, cells, cell)) return false;
    if (!word) word = rf_expand(cells);
    rf_record_in_word(view, word, address, cell);
    return word->racy_bytes & cell;
}

static RF_NOINLINE bool record_words(const struct rf_view *view, uintptr_t address, uintptr_t end, uint64_t stem) {
    bool racy = false;
    for (uint64_t *cells = NULL; address < end; address = (address | 7) + 1) {
        if (begins_run(address, end) && rf_cell_class(stem) <= RF_PLAIN_WRITE) {
            if ((address = record_in_runs(view, address, end, stem, true)) == end) break;
            cells = NULL;
        }
        cells = cells && address % RF_PAGE ? cells + 2 : rf_cells(address);
        racy |= record(view, cells, address, stem | rf_bytes_in_word(address, end - address));
    }
    return racy;
}

bool rf_record_access(const struct rf_view *view, uintptr_t address, size_t size, enum rf_access_class class,
                      uint32_t where) {
    const uint64_t stem = rf_cell(view->now.epoch, where, class);
    if (size - 1 >= 8 - address % 8) return record_words(view, address, address + size, stem);
    return record(view, rf_cells(address), address, stem | rf_bytes_in_word(address, size));
}

static void record_beside_word(const struct rf_view *view, struct rf_word *word, uintptr_t address, uint64_t cell) {
    for (unsigned left = conflicting[rf_cell_class(cell)]; left; left &= left - 1) {
        const struct rf_cell_list *list = &word->lists[__builtin_ctz(left)];
        for (uint32_t i = 0; i < list->count; i++)
            if (list->cells[i] & cell & RF_CELL_BYTES && !happened_before(view, list->cells[i]))
                report(word, address, list->cells[i], cell);
    }
    struct rf_cell_list *own = rf_side_list(word, cell);
    check_side_lists(view, word, address, cell);
    append(view, own, cell);
}

void rf_record_side_access(const struct rf_view *view, uintptr_t address, size_t size, bool writes, uint32_t where,
                           bool each_site) {
    const uint64_t stem = rf_cell(view->now.epoch, where, writes ? RF_PLAIN_WRITE : RF_PLAIN_READ);
    for (uintptr_t end = address + size; address < end; address = (address | 7) + 1) {
        if (begins_run(address, end) &&
            (address = record_in_runs(view, address, end, stem | RF_CELL_SIDE, !each_site)) == end)
            break;
        uint64_t *cells = rf_cells(address), bytes = rf_bytes_in_word(address, end - address);
        if (!each_site && rf_cells_cover(cells, view->now.epoch, bytes | (stem & RF_CELL_WRITE))) continue;
        struct rf_word *word = rf_word_of(cells);
        if (!word && record_in_cells(view, cells, stem | bytes | RF_CELL_SIDE)) continue;
        record_beside_word(view, word ? word : rf_expand(cells), address, stem | bytes);
    }
}

void rf_check_last_write(const struct rf_view *view, uintptr_t address, size_t size, uint32_t where) {
    for (uintptr_t end = address + size; rf_shadow_next_page(&address, end);) {
        uintptr_t stop = RF_MIN(end, rf_align_up(address + 1, RF_PAGE));
        for (uint64_t *cells = rf_cells(address); address < stop; address = (address | 7) + 1, cells += 2) {
            bool ordered = !rf_word_of(cells);
            for (int i = 0; i < 2 && ordered; i++) ordered = !is_current(cells[i]) || happened_before(view, cells[i]);
            if (!ordered) rf_record_access(view, address, RF_MIN(end - address, 8), RF_PLAIN_WRITE, where);
        }
    }
}

static void visit_cells(const uint64_t *cells, uint32_t count, uint64_t bytes, void (*visit)(uint64_t cell)) {
    for (uint32_t i = 0; i < count; i++)
        if (is_current(cells[i]) && cells[i] & bytes) visit(cells[i]);
}

void rf_each_access(uintptr_t address, size_t size, void (*visit)(uint64_t cell)) {
    for (uintptr_t end = address + size; address < end; address = (address | 7) + 1) {
        const uint64_t *cells = rf_cells(address), bytes = rf_bytes_in_word(address, end - address);
        const struct rf_word *word = rf_word_of(cells);
        if (!word) visit_cells(cells, 2, bytes, visit);
        for (int class = 0; word && class <= RF_PLAIN_WRITE; class ++)
            visit_cells(word->lists[class].cells, word->lists[class].count, bytes, visit);
    }
}

static void visit_page(uintptr_t page, rf_shared_visitor *visit, void *data) {
    for (uintptr_t address = page; address < page + RF_PAGE; address += 8) {
        const uint64_t *cells = rf_cells(address);
        const struct rf_word *word = rf_word_of(cells);
        for (int i = 0; !word && i < 2; i++)
            if (is_current(cells[i])) visit(data, address, cells[i] & ~(uint64_t)RF_CELL_SIDE);
        for (int class = 0; word && class < RF_ACCESS_CLASSES; class ++)
            for (uint32_t i = 0; i < word->lists[class].count; i++) visit(data, address, word->lists[class].cells[i]);
    }
}

void rf_each_shared_access(uintptr_t start, uintptr_t end, rf_shared_visitor *visit, void *data) {
    for (uint32_t r = 0; r < rf_sharing.count; r++) {
        const struct rf_shared_range range = rf_sharing.ranges[r];
        if (range.end <= start || end <= range.start || rf_in_zone(range.start, RF_ZONE_RESOURCES)) continue;
        uintptr_t world;
        for (uint32_t i = 0; (world = rf_shadow_shared_page(i)); i++) {
            uintptr_t page = range.start + (world - range.world);
            if (world - range.world < range.end - range.start && start <= page && page < end)
                visit_page(page, visit, data);
        }
    }
}
