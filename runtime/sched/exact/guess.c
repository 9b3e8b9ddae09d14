/* guess.c: see guess.h. */
#include "sched/exact/guess.h"

#include "memory/race.h"

static RF_PROCESS struct rf_table guessed_at; /* by where, plus 1 */

/* A loop gives the library one string or stream again and again. */
enum { RECENT = 8, MOST_BYTES = 1 << 20 /* in an execution, since they cost more than the calls do */ };
static RF_PROCESS struct recent_guesses {
    struct range {
        uintptr_t start, end;
        uint32_t epoch;
        bool writes;
    } ranges[RECENT];
    uint64_t forgettings, count, bytes;
} *recent;

/* Returns where the part begins that the thread has not lately guessed at in this epoch. */
static uintptr_t remember(struct range new) {
    if (!recent) recent = rf_process_alloc(sizeof *recent);
    if (recent->forgettings != rf_shadow_forgettings)
        *recent = (struct recent_guesses){.forgettings = rf_shadow_forgettings, .bytes = recent->bytes};
    for (struct range *old = recent->ranges; old < recent->ranges + RECENT; old++) {
        if (old->epoch != new.epoch || old->writes != new.writes || new.start < old->start || new.start > old->end)
            continue;
        uintptr_t known = RF_MIN(old->end, new.end);
        old->end = RF_MAX(old->end, new.end);
        return known;
    }
    recent->ranges[recent->count++ % RECENT] = new;
    return new.start;
}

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
    uintptr_t end = address + size;
    address = remember((struct range){address, end, self->view.now.epoch, writes});
    if ((recent->bytes += end - address) > MOST_BYTES) return rf_approximate(RF_UNCHECKED_MEMORY);
    while (address < end) {
        unsigned known = bytes_known(self, address, writes);
        for (uintptr_t last = RF_MIN(end, (address | 7) + 1), stop; address < last;
             address = RF_MAX(stop, address + 1)) {
            for (stop = address; stop < last && !(known >> stop % 8 & 1);) stop++;
            if (stop > address) rf_record_side_access(&self->view, address, stop - address, writes, where, false);
        }
    }
}
