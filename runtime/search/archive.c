/* archive.c: see archive.h.
 *
 * Invariant: an execution writes its trail just past those that are kept, and the entries that it adds share it.
 */
#include "search/archive.h"

#include "base/arena.h"

static uint32_t words_of(uint32_t length) {
    return (offsetof(struct rf_trail, choices) + length * sizeof(uint16_t) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

struct rf_archive *rf_archive_create(size_t bytes) {
    struct rf_archive *archive = rf_keep(sizeof *archive);
    bytes = RF_MIN(bytes, (size_t)UINT32_MAX);
    rf_counter_map_init(&archive->index, bytes / 2);
    archive->entry_capacity = archive->index.largest_mask / 2;
    archive->entries = rf_keep(archive->entry_capacity * sizeof *archive->entries);
    rf_counter_map_init(&archive->group_index, bytes / 64);
    archive->group_capacity = archive->group_index.largest_mask / 2;
    archive->groups = rf_keep(archive->group_capacity * sizeof *archive->groups);
    archive->trail_capacity = bytes * 5 / 16 / sizeof *archive->trails;
    archive->trails = rf_keep((archive->trail_capacity + words_of(RF_LONGEST_TRAIL)) * sizeof *archive->trails);
    return archive;
}

void rf_archive_prepare(struct rf_archive *archive, uint32_t point_count) {
    if (archive->needed) archive->trail_words += words_of(archive->needed);
    archive->needed = archive->followed = archive->length = 0;
    archive->recording = false;
    bool full = archive->entry_count == archive->entry_capacity || archive->trail_words > archive->trail_capacity;
    if (!full && point_count == archive->point_count) return;
    archive->grain = (archive->grain + full) % RF_GRAIN_COUNT;
    archive->point_count = point_count;
    archive->entry_count = archive->group_count = archive->trail_words = 0;
    rf_counter_map_clear(&archive->group_index);
    rf_counter_map_clear(&archive->index);
}

void rf_archive_record(struct rf_archive *archive, const struct rf_plan *plan) {
    archive->recording = true;
    archive->threads = archive->memory = archive->last_step = 0;
    archive->trail = (struct rf_trail *)&archive->trails[archive->trail_words];
    archive->trail->seed = plan->seed;
    archive->trail->patience = plan->patience;
    archive->trail->window = plan->window;
}

static void join_group(struct rf_archive *archive) {
    if (archive->group_count == archive->group_capacity) return;
    uint32_t *index = rf_counter_map_at(&archive->group_index, archive->memory + archive->last_step);
    if (!*index) {
        archive->groups[archive->group_count] = (struct rf_archive_group){0};
        *index = ++archive->group_count;
    }
    struct rf_archive_group *group = &archive->groups[*index - 1];
    group->entries[group->size++ % RF_GROUP_ENTRIES] = archive->entry_count;
}

bool rf_archive_visit(struct rf_archive *archive) {
    archive->entry = NULL;
    if (archive->length < archive->followed || archive->entry_count == archive->entry_capacity) return false;
    uint32_t *index = rf_counter_map_at(&archive->index, archive->threads + archive->memory);
    if (*index) {
        archive->entry = &archive->entries[*index - 1];
        archive->entry->visits += archive->entry->visits < UINT8_MAX;
        return false;
    }
    join_group(archive);
    archive->entry = &archive->entries[archive->entry_count++];
    *archive->entry = (struct rf_archive_entry){.trail = archive->trail_words, .length = archive->length};
    archive->needed = archive->length + 1;
    *index = archive->entry_count;
    return true;
}
