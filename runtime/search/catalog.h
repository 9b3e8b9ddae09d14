/* catalog.h: the abstract events and reads-from pairs that executions have shown.
 *
 * Invariant: entries are only added, so an index stays valid; index 0 of each array is unused and ends every chain.
 * A full catalog ignores what is new.
 */
#ifndef RF_SEARCH_CATALOG_H
#define RF_SEARCH_CATALOG_H

#include "sched/chooser.h"
#include "search/counter_map.h"

struct rf_known_object {
    uint64_t object;
    uint64_t user; /* the name of the first thread that touched it */
    uint32_t last_writer, writer_count;
    bool shared;
};

struct rf_known_event {
    uint64_t event, site_id;
    uint64_t thread; /* the name of the thread that did it first in the latest execution that had it */
    uint32_t thread_id;
    uint32_t object, previous_writer;
    uint32_t execution, repeats; /* that execution, and how often that thread did it there */
    uint8_t kind;
    bool reads, writes;
    bool opens;    /* it was that thread's first step */
    bool observes; /* ... and that thread wrote nothing; known only of the first executions */
};

/* An event that only writes is entered as a pair too, so that one lookup serves every event. */
struct rf_known_pair {
    uint64_t write;
    uint32_t read;      /* an index of `events` */
    uint32_t execution; /* the latest that had it */
};

enum { RF_NOTED_PAIRS = 256 };

struct rf_catalog {
    struct rf_counter_map index;
    struct rf_known_object *objects;
    struct rf_known_event *events;
    struct rf_known_pair *pairs;
    uint32_t object_count, event_count, pair_count, capacity;
    uint32_t reads_from_count; /* pairs whose event reads */

    /* Of the current execution: */
    uint32_t execution;
    uint32_t first_new_pair;
    uint64_t combination; /* a hash of the set of its pairs */
    uint64_t class;       /* a hash of which step of which thread had which pair, and read which value */
    uint32_t noted_count; /* its distinct reading pairs, of which `noted` has the last */
    uint32_t noted[RF_NOTED_PAIRS];
};

void rf_catalog_init(struct rf_catalog *catalog, size_t bytes);
void rf_catalog_begin(struct rf_catalog *catalog);

/* What a step was the first to show. */
enum rf_novelty { RF_FAMILIAR, RF_NOVEL_PAIR, RF_NOVEL_EVENT };
enum rf_novelty rf_catalog_observe(struct rf_catalog *catalog, const struct rf_event *event);

/* After an execution: sets `observes`. */
void rf_catalog_note_observers(struct rf_catalog *catalog);

static inline uint64_t rf_pair_hash(uint64_t write, uint64_t read) { return rf_combine(write, read); }

static inline bool rf_catalog_has_pair(const struct rf_catalog *catalog, uint64_t write, uint64_t read) {
    return rf_counter_map_get(&catalog->index, rf_pair_hash(write, read));
}

/* Whether the current execution has had the event. */
static inline bool rf_catalog_has_had(const struct rf_catalog *catalog, uint64_t event) {
    uint32_t index = rf_counter_map_get(&catalog->index, event);
    return index < catalog->event_count && catalog->events[index].execution == catalog->execution;
}

/* The last pairs on shared objects that the current execution had, or only those that no earlier one had. */
void rf_catalog_describe(const struct rf_catalog *catalog, bool only_new, struct rf_abstract_schedule *abstract);

#endif
