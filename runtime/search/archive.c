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
    archive->trail_capacity = bytes * 3 / 8 / sizeof *archive->trails;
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
    archive->entry_count = archive->trail_words = 0;
    rf_counter_map_clear(&archive->index);
}

void rf_archive_record(struct rf_archive *archive, const struct rf_plan *plan) {
    archive->recording = true;
    archive->state = 0;
    archive->trail = (struct rf_trail *)&archive->trails[archive->trail_words];
    archive->trail->seed = plan->seed;
    archive->trail->patience = plan->patience;
    archive->trail->window = plan->window;
}

bool rf_archive_visit(struct rf_archive *archive) {
    if (archive->length < archive->followed || archive->entry_count == archive->entry_capacity) return false;
    uint32_t *index = rf_counter_map_at(&archive->index, archive->state);
    if (*index) {
        struct rf_archive_entry *entry = &archive->entries[*index - 1];
        entry->visits += entry->visits < UINT16_MAX;
        return false;
    }
    archive->entries[archive->entry_count++] = (struct rf_archive_entry){archive->trail_words, archive->length, 0};
    archive->needed = archive->length + 1;
    *index = archive->entry_count;
    return true;
}
