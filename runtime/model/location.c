/* location.c: see location.h. */
#include "model/location.h"
#include "arch/glibc.h"
#include "memory/heap.h"
#include "memory/packing.h"
#include "memory/sharing.h"
#include "model/history.h"
#include "program/calls.h"

#include <dlfcn.h>
#include <string.h>

RF_WORLD uint32_t rf_object_numbers;

/* Finding a global by address is slow, so the answers survive a rewind. */
enum { GLOBALS_CACHED = 1024 };
static RF_WORKER struct named_address {
    uintptr_t address;
    uint64_t name;
} *named_globals;

/* By the variable's name where that is known, so that a corpus outlasts a rebuild. */
static uint64_t name_elsewhere(uintptr_t address) {
    struct dl_find_object file;
    size_t offset, size;
    if (_dl_find_object((void *)address, &file)) return rf_combine(4, address % RF_PAGE);
    const char *global = rf_global_name(address, &offset, &size, NULL);
    return global ? rf_combine(rf_hash_bytes(global, strlen(global)), offset)
                  : rf_combine(3, address - (uintptr_t)file.dlfo_map_start);
}

/* The same in every process, whatever its layout. Objects that cannot be told apart that way share a name. */
static uint64_t object_name(uintptr_t address) {
    enum { BIG_STACK = 1 << 26 };
    struct rf_block block;
    const struct rf_shared_range *range = rf_range_of(address);
    if (range)
        return rf_combine(rf_combine(5, rf_where_id(rf_object_at(range->world)->where)),
                          rf_offset_in_object(rf_world_address(address)));
    if (rf_heap_owns(address) && rf_heap_find(address, &block))
        return rf_combine(rf_where_id(block.allocated.where), address - block.address);
    if (rf_in_zone(address, RF_ZONE_STACKS) || rf_in_zone(address, RF_ZONE_RESOURCES)) return rf_combine(1, address);
    if (rf_main_stack_top() - address < BIG_STACK) return rf_combine(2, rf_main_stack_top() - address);
    struct named_address *known = &named_globals[address / sizeof(uint32_t) % GLOBALS_CACHED];
    if (known->address != address) *known = (struct named_address){address, name_elsewhere(address)};
    return known->name;
}

struct rf_location *rf_make_location(uintptr_t address) {
    uint64_t *cells = rf_cells(address);
    struct rf_word *word = rf_word_of(cells);
    if (!word) word = rf_expand(cells);
    cells[0] = 0;
    struct rf_location *location = rf_borrow(sizeof *location);
    location->next = word->locations;
    location->word = word;
    location->number = rf_next_object_number();
    location->address = rf_world_address(address);
    location->object = object_name(address);
    return word->locations = location;
}

RF_WORLD uint64_t rf_locations_forgotten;

static void free_locations(struct rf_word *word) {
    rf_locations_forgotten++;
    for (struct rf_location *location = word->locations, *next; location; location = next) {
        next = location->next;
        rf_history_free(location);
        rf_stamp_clear(&location->released);
        rf_stamp_clear(&location->released_by_readers);
        rf_give_back(location, sizeof *location);
    }
}

static void pass_locations(struct rf_word *word) {
    uint64_t links = RF_LINK(rf_location, next) | RF_LINK(rf_location, word) | RF_LINK(rf_location, histories);
    for (struct rf_location **link = &word->locations; *link; link = &(*link)->next) {
        struct rf_location *location = *link = rf_pass_block(RF_PACKED_LOCATION, *link, sizeof **link, links);
        location->word = word;
        rf_pass_stamp(&location->released);
        rf_pass_stamp(&location->released_by_readers);
        rf_pass_histories(location);
    }
}

void rf_locations_init(void) {
    rf_on_pass = pass_locations;
    rf_on_forget = free_locations;
    named_globals = rf_worker_alloc(GLOBALS_CACHED * sizeof *named_globals);
}
