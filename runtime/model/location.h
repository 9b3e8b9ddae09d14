/* location.h: the addresses at which steps happen. */
#ifndef RF_MODEL_LOCATION_H
#define RF_MODEL_LOCATION_H

#include "memory/shadow.h"

/* Threads that wait for something, oldest first. */
struct rf_queue {
    struct rf_thread *first, *last;
};

/* An address at which steps happen: an atomic, a synchronization object, or a racy variable. */
struct rf_location {
    struct rf_location *next;
    struct rf_word *word;
    uintptr_t address;             /* the world's */
    uint64_t object, last_write;   /* see rf_op */
    uint32_t last_write_operation; /* its number, or 0 */
    uint32_t number;               /* see rf_next_object_number */
    uint32_t arrivals, rounds;     /* of a barrier */
    uint32_t name_extent;          /* the size of access that `name` is for; 0 for any */
    const char *name;              /* the observer's to keep */
    struct rf_history *histories;
    struct rf_stamp released, released_by_readers;
    struct rf_queue waiters;
};

/* Locations and histories are numbered from 1 as they are made, so memory that is used again gets a new number. */
extern uint32_t rf_object_numbers;
static inline uint32_t rf_next_object_number(void) { return ++rf_object_numbers; }

struct rf_location *rf_make_location(uintptr_t address);

static inline struct rf_location *rf_location(uintptr_t address) {
    const struct rf_word *word = rf_word_of(rf_cells(address));
    for (struct rf_location *location = word ? word->locations : NULL; location; location = location->next)
        if (location->address % 8 == address % 8) return location;
    return rf_make_location(address);
}

void rf_locations_init(void);

/* Rises whenever a pointer to a location may have become stale. */
extern uint64_t rf_locations_forgotten;

#endif
