/* guess.c: see guess.h. */
#include "sched/exact/guess.h"

#include "memory/race.h"

static RF_PROCESS struct rf_table guessed_at; /* by where, plus 1 */

bool rf_is_guess(uint64_t cell) { return rf_table_get(&guessed_at, rf_cell_where(cell) + 1); }

/* The bytes of a word that the thread has had side accesses to in this epoch, at least as strong. */
static unsigned bytes_known(const struct rf_thread *self, uintptr_t address, bool writes) {
    uint64_t *cells = rf_cells(address), known = 0;
    const struct rf_word *word = rf_word_of(cells);
    for (int class = writes; class <= RF_PLAIN_WRITE && (!word || word->side_lists); class ++) {
        struct rf_cell_list list = word ? word->side_lists[class] : (struct rf_cell_list){cells, 2, 2};
        for (const uint64_t *cell = list.cells; cell < list.cells + list.count; cell++)
            if (rf_cell_epoch(*cell) == self->view.now.epoch && (!writes || *cell & RF_CELL_WRITE)) known |= *cell;
    }
    return known & RF_CELL_BYTES;
}

/* It leaves in place what the call is known to do, so that a race with that is still a finding. */
void rf_record_guess(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site) {
    uint32_t copy = rf_exempt_copy(site), where = rf_where(&self->calls, copy);
    if (copy == site) return rf_approximate(RF_UNCHECKED_MEMORY);
    rf_table_put(&guessed_at, where + 1, true);
    for (uintptr_t end = address + size, stop; address < end; address = RF_MAX(stop, address + 1)) {
        unsigned known = bytes_known(self, address, writes);
        for (stop = address; stop < RF_MIN(end, (address | 7) + 1) && !(known >> stop % 8 & 1);) stop++;
        rf_record_side_access(&self->view, address, stop - address, writes, where, false);
    }
}
