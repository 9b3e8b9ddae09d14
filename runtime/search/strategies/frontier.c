/* frontier.c: returns to a rarely visited state of the archive, and goes on from there at random.
 *
 * Invariant: the way back ran once, so it is feasible; should a program stray from it all the same, the random part
 * begins early.
 */
#include "base/arena.h"
#include "search/archive.h"
#include "search/strategy.h"

enum { TOURNAMENT = 16 };

struct frontier {
    const uint16_t *choices;
    uint32_t stickiness;
};

static void *create(struct rf_search *search, size_t bytes) {
    search->archive = rf_archive_create(bytes);
    return rf_keep(sizeof(struct frontier));
}

static bool begin(void *self, struct rf_search *search) {
    struct frontier *frontier = self;
    struct rf_archive *archive = search->archive;
    frontier->stickiness = 1U << rf_below(&search->sampler, 5);
    if (!archive->entry_count) return true;
    struct rf_archive_entry *rarest = &archive->entries[rf_below(&search->sampler, archive->entry_count)];
    for (int i = 1; i < TOURNAMENT; i++) {
        struct rf_archive_entry *entry = &archive->entries[rf_below(&search->sampler, archive->entry_count)];
        if (entry->visits < rarest->visits) rarest = entry;
    }
    const struct rf_trail *trail = rf_archive_trail(archive, rarest);
    search->plan.seed = trail->seed;
    search->plan.patience = trail->patience;
    search->plan.window = trail->window;
    frontier->choices = trail->choices;
    archive->followed = rarest->length;
    return true;
}

static bool is_following(const struct rf_archive *archive) {
    return archive->recording && archive->length < archive->followed;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    const struct frontier *frontier = self;
    struct rf_archive *archive = search->archive;
    if (is_following(archive)) {
        for (size_t i = 0; i < n; i++)
            if (ready[i]->id == frontier->choices[archive->length]) return i;
        archive->followed = 0;
    }
    size_t stay = rf_one_in(&search->sampler, frontier->stickiness) ? n : rf_index_of(ready, n, running);
    return stay < n && !rf_gives_way(running) ? stay : rf_below(&search->sampler, n);
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    const struct frontier *frontier = self;
    struct rf_archive *archive = search->archive;
    if (is_following(archive) && rf_is_legal(question, frontier->choices[archive->length]))
        return frontier->choices[archive->length];
    archive->followed = 0;
    return rf_sampler_answer(&search->sampler, question);
}

const struct rf_strategy rf_frontier_strategy = {.create = create, .begin = begin, .pick = pick, .answer = answer};
