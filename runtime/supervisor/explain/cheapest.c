/* cheapest.c: the cheapest strengths that no failure so far can bear: a weighted hitting set, by branch and bound.
 *
 * Invariant: no bit of the answer can be taken away. It is the cheapest too, unless the search ran out of nodes.
 */
#include "supervisor/explain/synthesis.h"

enum { MOST_NODES = 50000, EDIT = 1000, NEW_FENCE = 20, INSTALLED = 100 * EDIT };

struct option {
    uint32_t operation, bits;
};

struct clause {
    struct option *options;
    uint32_t count;
};

struct chooser {
    struct rf_synthesis *synthesis;
    struct clause *clauses;
    struct rf_strengths now;
    uint16_t barred[RF_MAX_ORDER_USES]; /* bits that an earlier branch has tried */
    uint64_t best, nodes;
};

/* In the manner of what hardware pays: seq_cst is dear, and a fence is dearer than an access. */
static unsigned price_of(unsigned bits, bool is_fence) {
    return (2 * (unsigned)__builtin_popcount(bits & (RF_ACQUIRES | RF_RELEASES)) + (bits & RF_TOTAL ? 8 : 0)) +
           (bits && is_fence);
}

static uint64_t cost_of(const struct rf_synthesis *synthesis, uint32_t number, unsigned strength, uint32_t *edits) {
    const struct rf_source_operation *operation = &synthesis->lab->operations.all[number];
    unsigned floor = rf_floor_of(synthesis, number);
    uint64_t cost = 0;
    for (unsigned part = 0; part < RF_PARTS; part++) {
        unsigned bits = rf_part_of(strength, part), before = rf_part_of(floor, part);
        if (bits == before) continue;
        bool is_new = part == RF_FENCE_BEFORE || part == RF_FENCE_AFTER, is_fence = operation->kind == RF_ATOMIC_FENCE;
        cost += price_of(bits, is_fence) - price_of(before, is_fence);
        if (synthesis->aim == RF_AIM_WEAKEN) continue;
        cost += EDIT + (is_new ? NEW_FENCE : 0) + (operation->is_installed ? INSTALLED : 0);
        /* A fence reads best after a load and before a store, and one that is seq_cst between the two. */
        bool is_usual = (part == RF_FENCE_BEFORE) == (bits == RF_RELEASES);
        cost += is_new && !is_usual;
        *edits += 1;
    }
    return cost;
}

static uint64_t extra_for(const struct chooser *chooser, struct option option) {
    unsigned strength = chooser->now.of[option.operation];
    uint32_t edits = 0;
    return cost_of(chooser->synthesis, option.operation, strength | option.bits, &edits) -
           cost_of(chooser->synthesis, option.operation, strength, &edits);
}

static bool is_met(const struct clause *clause, const struct rf_strengths *strengths) {
    for (const struct option *at = clause->options; at < clause->options + clause->count; at++)
        if ((strengths->of[at->operation] & at->bits) == at->bits) return true;
    return false;
}

static const struct clause *shortest_unmet(const struct chooser *chooser) {
    const struct clause *shortest = NULL;
    for (uint32_t i = 0; i < chooser->synthesis->refutation_count; i++) {
        const struct clause *clause = &chooser->clauses[i];
        if ((!shortest || clause->count < shortest->count) && !is_met(clause, &chooser->now)) shortest = clause;
    }
    return shortest;
}

static unsigned top_bit(unsigned bits) { return 1U << (31 - __builtin_clz(bits)); }

/* Cheapest option first, so that the first answer is the greedy one. */
static void branch(struct chooser *chooser, uint64_t cost) {
    const struct clause *clause = shortest_unmet(chooser);
    if (!clause) {
        chooser->best = cost;
        chooser->synthesis->candidate = chooser->now;
        return;
    }
    if (chooser->nodes++ > MOST_NODES && chooser->best != UINT64_MAX) return;
    const struct option *cheapest = NULL;
    uint64_t least = UINT64_MAX;
    for (const struct option *at = clause->options; at < clause->options + clause->count; at++) {
        uint64_t extra = chooser->barred[at->operation] & top_bit(at->bits) ? UINT64_MAX : extra_for(chooser, *at);
        if (extra < least) least = extra, cheapest = at;
    }
    if (!cheapest || cost + least >= chooser->best) return;
    uint16_t *strength = &chooser->now.of[cheapest->operation], before = *strength;
    *strength |= cheapest->bits;
    branch(chooser, cost + least);
    *strength = before;
    chooser->barred[cheapest->operation] |= top_bit(cheapest->bits);
    branch(chooser, cost);
    chooser->barred[cheapest->operation] &= ~top_bit(cheapest->bits);
}

/* seq_cst is left out where something less would do, since it implies that. */
static struct clause clause_of(const struct rf_synthesis *synthesis, struct rf_pool *pool,
                               const struct rf_strengths *borne) {
    struct clause clause = {0};
    for (uint32_t i = 0; i < borne->count; i++) {
        unsigned beyond = rf_ceiling_of(synthesis, i) & ~borne->of[i];
        for (unsigned left = beyond; left; left &= left - 1) {
            unsigned bit = left & -left, bits = rf_with_implied(synthesis->lab->operations.all[i].kind, bit);
            if ((bits & beyond) == bit) RF_POOL_APPEND(pool, clause.options, clause.count, (struct option){i, bits});
        }
    }
    return clause;
}

static void drop_needless(struct chooser *chooser) {
    struct rf_synthesis *synthesis = chooser->synthesis;
    chooser->now = synthesis->candidate;
    for (uint32_t i = 0; i < chooser->now.count; i++) {
        uint16_t *strength = &chooser->now.of[i];
        for (unsigned left = *strength & ~rf_floor_of(synthesis, i), bit; left; left &= ~bit) {
            bit = top_bit(left);
            unsigned part = (unsigned)__builtin_ctz(bit) / RF_PART_BITS;
            if (rf_part_of(*strength & ~bit, part) & RF_TOTAL) continue;
            *strength &= ~bit;
            if (shortest_unmet(chooser)) *strength |= bit;
        }
    }
    synthesis->candidate = chooser->now;
}

uint32_t rf_choose_candidate(struct rf_synthesis *synthesis) {
    struct rf_pool pool = {0};
    struct chooser *chooser = rf_pool_take(&pool, sizeof *chooser);
    chooser->synthesis = synthesis;
    chooser->best = UINT64_MAX;
    chooser->clauses = rf_pool_take(&pool, synthesis->refutation_count * sizeof *chooser->clauses);
    for (uint32_t i = 0; i < synthesis->refutation_count; i++)
        chooser->clauses[i] = clause_of(synthesis, &pool, &synthesis->refutations[i]->borne);
    chooser->now.count = synthesis->lab->operations.count;
    for (uint32_t i = 0; i < chooser->now.count; i++) chooser->now.of[i] = rf_floor_of(synthesis, i);
    branch(chooser, 0);
    drop_needless(chooser);
    rf_pool_empty(&pool);
    uint32_t edits = 0;
    for (uint32_t i = 0; i < synthesis->candidate.count; i++) cost_of(synthesis, i, synthesis->candidate.of[i], &edits);
    return edits;
}
