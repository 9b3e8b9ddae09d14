/* archive.h: the abstract states that executions have reached, each with the choices that first led to it.
 *
 * Invariant: a state is shared memory's content plus each thread's last event and value, summed so that threads are
 * interchangeable. An entry's choices replay exactly under its trail's plan, for as long as the scheduling points
 * stay the same; when they change, the archive starts again. A full archive starts again with a coarser state.
 */
#ifndef RF_SEARCH_ARCHIVE_H
#define RF_SEARCH_ARCHIVE_H

#include "search/counter_map.h"
#include "search/sampling.h"

enum { RF_LONGEST_TRAIL = 4096 };

/* What a state leaves out, for programs in which counters make every state new. */
enum rf_grain { RF_GRAIN_EXACT, RF_GRAIN_NO_MEMORY, RF_GRAIN_NO_VALUES, RF_GRAIN_COUNT };

/* A choice is a thread's id or an answer. */
struct rf_trail {
    uint64_t seed;
    uint16_t patience, window;
    uint16_t choices[];
};

struct rf_archive_entry {
    uint32_t trail; /* its offset in `trails`, in words */
    uint16_t length;
    uint16_t visits; /* saturates */
};

struct rf_archive {
    uint64_t state;
    bool recording;
    enum rf_grain grain;
    uint32_t length, needed; /* of this execution's trail, and how much of it the new entries need */
    uint32_t followed;       /* so many of its choices come from an entry, and visit nothing */
    struct rf_trail *trail;

    struct rf_counter_map index;
    struct rf_archive_entry *entries;
    uint64_t *trails;
    uint32_t entry_count, entry_capacity, trail_words, trail_capacity;
    uint32_t point_count;
};

struct rf_archive *rf_archive_create(size_t bytes);

/* Before a strategy begins: drops the entries if they are out of date or leave no room. */
void rf_archive_prepare(struct rf_archive *archive, uint32_t point_count);

/* After a strategy has begun, unless the plan is unlike those that follow. */
void rf_archive_record(struct rf_archive *archive, const struct rf_plan *plan);

/* Visits the state in which a thread is being picked; true if it is new. */
bool rf_archive_visit(struct rf_archive *archive);

static inline void rf_archive_note(struct rf_archive *archive, uint32_t choice) {
    archive->trail->choices[archive->length++] = (uint16_t)choice;
    archive->recording = archive->length < RF_LONGEST_TRAIL && choice <= UINT16_MAX;
}

static inline void rf_archive_observe(struct rf_archive *archive, const struct rf_event *event) {
    uint64_t *share = rf_scratch(event->actor, RF_SCRATCH_ARCHIVE);
    uint64_t value = event->flags & RF_STEP_READS && archive->grain < RF_GRAIN_NO_VALUES ? event->read : 0;
    uint64_t next = rf_combine(event->op->event, value);
    archive->state += next - *share;
    *share = next;
    if (event->flags & RF_STEP_WRITES && archive->grain == RF_GRAIN_EXACT)
        archive->state +=
            rf_combine(event->op->object, event->written) - rf_combine(event->op->object, event->overwritten);
}

static inline const struct rf_trail *rf_archive_trail(const struct rf_archive *archive,
                                                      const struct rf_archive_entry *entry) {
    return (const struct rf_trail *)&archive->trails[entry->trail];
}

#endif
