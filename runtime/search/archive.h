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
    uint8_t visits; /* saturates */
    uint8_t moves;  /* that were made from it; see rf_move_of */
};

enum { RF_GROUP_ENTRIES = 3 };

/* The states that have the same memory and the same last step. There are far fewer, so a rare one stands out. */
struct rf_archive_group {
    uint32_t entries[RF_GROUP_ENTRIES]; /* the newest */
    uint32_t size, picks;
};

struct rf_archive {
    uint64_t threads, memory, last_step; /* the state is the sum of the first two */
    struct rf_archive_entry *entry;      /* of the latest visit, or null */
    bool recording;
    enum rf_grain grain;
    uint32_t length, needed; /* of this execution's trail, and how much of it the new entries need */
    uint32_t followed;       /* so many of its choices come from an entry, and visit nothing */
    struct rf_trail *trail;

    struct rf_counter_map index;
    struct rf_archive_entry *entries;
    struct rf_counter_map group_index;
    struct rf_archive_group *groups;
    uint32_t group_count, group_capacity;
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

/* One of eight bits for a thread's next step. Interchangeable threads have the same. */
static inline uint8_t rf_move_of(const struct rf_actor *actor) {
    return (uint8_t)(1U << ((actor->scratch[RF_SCRATCH_ARCHIVE] + actor->op.event) >> 61));
}

static inline void rf_archive_note_pick(struct rf_archive *archive, const struct rf_actor *actor) {
    if (archive->entry) archive->entry->moves |= rf_move_of(actor);
    rf_archive_note(archive, actor->id);
}

static inline void rf_archive_observe(struct rf_archive *archive, const struct rf_event *event) {
    uint64_t *share = rf_scratch(event->actor, RF_SCRATCH_ARCHIVE);
    uint64_t value = event->flags & RF_STEP_READS && archive->grain < RF_GRAIN_NO_VALUES ? event->read : 0;
    uint64_t next = rf_combine(event->op->event, value);
    archive->threads += next - *share;
    *share = archive->last_step = next;
    if (event->flags & RF_STEP_WRITES && archive->grain == RF_GRAIN_EXACT)
        archive->memory +=
            rf_combine(event->op->object, event->written) - rf_combine(event->op->object, event->overwritten);
}

static inline const struct rf_trail *rf_archive_trail(const struct rf_archive *archive,
                                                      const struct rf_archive_entry *entry) {
    return (const struct rf_trail *)&archive->trails[entry->trail];
}

#endif
