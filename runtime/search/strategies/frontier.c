/* frontier.c: returns to a rarely visited state of the archive, and goes on from there by moves that were not made
 * before, or else at random.
 *
 * Invariant: the way back ran once, so it is feasible; should a program stray from it all the same, the random part
 * begins early.
 */
#include "base/arena.h"
#include "search/archive.h"
#include "search/strategy.h"

enum { TOURNAMENT = 32 };

struct frontier {
    const uint16_t *choices;
    uint32_t stickiness; /* one step in so many may switch threads; 0 for partial order sampling */
};

static void *create(struct rf_search *search, size_t bytes) {
    search->archive = rf_archive_create(bytes);
    return rf_keep(sizeof(struct frontier));
}

static const struct rf_archive_entry *rare_entry(const struct rf_archive *archive, struct rf_sampler *sampler) {
    const struct rf_archive_entry *best = &archive->entries[rf_below(sampler, archive->entry_count)];
    for (int i = 1; i < TOURNAMENT; i++) {
        const struct rf_archive_entry *entry = &archive->entries[rf_below(sampler, archive->entry_count)];
        if (entry->visits < best->visits) best = entry;
    }
    return best;
}

static const struct rf_archive_entry *of_rare_group(struct rf_archive *archive, struct rf_sampler *sampler) {
    struct rf_archive_group *best = &archive->groups[rf_below(sampler, archive->group_count)];
    for (int i = 1; i < TOURNAMENT; i++) {
        struct rf_archive_group *group = &archive->groups[rf_below(sampler, archive->group_count)];
        if (group->size + group->picks < best->size + best->picks) best = group;
    }
    best->picks++;
    return &archive->entries[best->entries[rf_below(sampler, RF_MIN(best->size, (uint32_t)RF_GROUP_ENTRIES))]];
}

static bool begin(void *self, struct rf_search *search) {
    struct frontier *frontier = self;
    struct rf_archive *archive = search->archive;
    frontier->stickiness = rf_one_in(&search->sampler, 4) ? 1U << rf_below(&search->sampler, 5) : 0;
    if (!archive->entry_count) return true;
    const struct rf_archive_entry *rarest = rf_below(&search->sampler, 8) < 5 ? of_rare_group(archive, &search->sampler)
                                                                              : rare_entry(archive, &search->sampler);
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
    uint8_t made = archive->recording && archive->entry ? archive->entry->moves : 0;
    size_t untried = n;
    for (size_t i = 0, count = 0; made && i < n; i++)
        if (!(made & rf_move_of(ready[i])) && rf_one_in(&search->sampler, ++count)) untried = i;
    if (untried < n) return untried;
    if (!frontier->stickiness) return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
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
