/* recipe.c: see recipe.h.
 *
 * A search that takes every update from every value gives short recipes, but goes only some dozens of updates deep. So
 * where the two do not meet, the recipe goes to the value that came nearest, and the next leg starts there. If nearness
 * is no guide either, later searches keep only some values of each depth, and so go far deeper.
 */
#include "search/values/recipe.h"

#include "base/arena.h"
#include "base/hash.h"

#include <string.h>

enum { MOST_VALUES = 1 << 16, LEGS = 6, WIDEST = 1024, NARROWEST = 32 };

/* The values that a breadth-first search has come to. The first is where it began. */
struct rf_reached {
    uint32_t count, capacity;
    uint8_t fewest_bits; /* of any node */
    struct node {
        uint64_t value;
        uint32_t parent;
        uint8_t rule, bit_count; /* the node stands for all values that end in so many bits of `value` */
    } *nodes;
    uint32_t *slots; /* twice as many; 1 more than the index of a node, or 0 */
};

static struct rf_reached *create_reached(size_t bytes) {
    struct rf_reached *reached = rf_keep(sizeof *reached);
    reached->capacity = MOST_VALUES;
    while (reached->capacity > 64 && reached->capacity * (sizeof(struct node) + 2 * sizeof(uint32_t)) > bytes)
        reached->capacity /= 2;
    reached->nodes = rf_keep(reached->capacity * sizeof *reached->nodes);
    reached->slots = rf_keep(2 * sizeof *reached->slots * reached->capacity);
    return reached;
}

void rf_recipe_init(struct rf_recipe *recipe, size_t bytes) {
    recipe->forward = create_reached(bytes / 2);
    recipe->backward = create_reached(bytes / 2);
}

static uint32_t *slot_of(const struct rf_reached *reached, uint64_t value, uint32_t bit_count) {
    for (uint64_t at = rf_combine(value, bit_count);; at++) {
        uint32_t *slot = &reached->slots[at & (2 * reached->capacity - 1)];
        if (!*slot || (reached->nodes[*slot - 1].value == value && reached->nodes[*slot - 1].bit_count == bit_count))
            return slot;
    }
}

/* 1 more than the index of a node that stands for the value, or 0. */
static uint32_t find(const struct rf_reached *reached, uint64_t value) {
    uint32_t found = 0;
    for (uint32_t count = reached->fewest_bits; !found && count <= reached->nodes[0].bit_count; count++)
        found = *slot_of(reached, rf_lowest(value, count), count);
    return found;
}

static void add(struct rf_reached *reached, struct node node) {
    uint32_t *slot = slot_of(reached, node.value, node.bit_count);
    if (*slot || reached->count == reached->capacity) return;
    reached->nodes[reached->count++] = node;
    reached->fewest_bits = RF_MIN(reached->fewest_bits, node.bit_count);
    *slot = reached->count;
}

static void start_at(struct rf_reached *reached, uint64_t value, uint64_t mask) {
    memset(reached->slots, 0, 2 * sizeof *reached->slots * reached->capacity);
    reached->count = 0;
    reached->fewest_bits = (uint8_t)__builtin_popcountll(mask);
    add(reached, (struct node){.value = value, .bit_count = reached->fewest_bits});
}

static uint64_t mask_of(const struct rf_recipe *recipe) { return recipe->rules[__builtin_ctz(recipe->usable)].mask; }

static void add_neighbour(struct rf_recipe *recipe, struct rf_reached *reached, uint32_t node, uint8_t rule) {
    struct rf_low_bits values = {reached->nodes[node].value, reached->nodes[node].bit_count};
    if (reached == recipe->forward)
        values.bits = rf_apply(&recipe->rules[rule], values.bits);
    else if (!rf_undo(&recipe->rules[rule], &values))
        return;
    add(reached, (struct node){values.bits, node, rule, (uint8_t)values.count});
}

/* Keeps at most `width` values of each depth. */
static void spread(struct rf_recipe *recipe, struct rf_reached *reached, uint64_t value, uint32_t width) {
    uint8_t rules[RF_MOST_RULES];
    uint32_t rule_count = 0;
    for (uint32_t left = recipe->usable; left; left &= left - 1) rules[rule_count++] = (uint8_t)__builtin_ctz(left);
    start_at(reached, value, mask_of(recipe));
    for (uint32_t from = 0, to, depth = 0; from < reached->count && depth < RF_LONGEST_RECIPE / 2; from = to, depth++) {
        to = reached->count;
        uint32_t limit = RF_MIN(to + width, reached->capacity);
        for (uint32_t round = 0; round < rule_count; round++)
            for (uint32_t at = from; at < to && reached->count < limit; at++) {
                uint32_t first = (uint32_t)rf_combine(recipe->effort, at) >> 8;
                add_neighbour(recipe, reached, at, rules[(first + round) % rule_count]);
            }
    }
    recipe->effort += reached->count;
}

/* The first node of the forward search that the other has too, or else the nearest to the target of its later half. */
static uint32_t end_of_leg(const struct rf_recipe *recipe, uint64_t target) {
    const struct rf_reached *reached = recipe->forward;
    uint64_t mask = mask_of(recipe), least = UINT64_MAX;
    uint32_t nearest = 0;
    for (uint32_t at = 0; at < reached->count; at++) {
        uint64_t value = reached->nodes[at].value, distance = RF_MIN((value - target) & mask, (target - value) & mask);
        if (find(recipe->backward, value)) return at;
        if (2 * at >= reached->count && distance < least) least = distance, nearest = at;
    }
    return nearest;
}

/* Adds the updates between a node and the start of its search; false if there is no room. */
static bool append(struct rf_recipe *recipe, const struct rf_reached *reached, uint32_t node) {
    uint32_t count = 0;
    for (uint32_t at = node; at; at = reached->nodes[at].parent) count++;
    if (count > RF_LONGEST_RECIPE - recipe->length) return false;
    for (uint32_t at = node, i = 0; at; at = reached->nodes[at].parent, i++)
        recipe->updates[recipe->length + (reached == recipe->forward ? count - 1 - i : i)] = reached->nodes[at].rule;
    recipe->length += count;
    return true;
}

static bool find_in_legs(struct rf_recipe *recipe, uint64_t target, uint32_t width, int legs) {
    uint64_t value = recipe->value;
    recipe->length = 0;
    spread(recipe, recipe->backward, target, width);
    while (legs--) {
        spread(recipe, recipe->forward, value, width);
        uint32_t node = end_of_leg(recipe, target);
        if (!append(recipe, recipe->forward, node)) return false;
        value = recipe->forward->nodes[node].value;
        uint32_t meeting = find(recipe->backward, value);
        if (meeting) return append(recipe, recipe->backward, meeting - 1);
    }
    return false;
}

bool rf_find_recipe(struct rf_recipe *recipe, uint64_t value, uint64_t target) {
    recipe->value = value;
    recipe->done = 0;
    if (find_in_legs(recipe, target, MOST_VALUES, LEGS)) return true;
    for (uint32_t width = WIDEST; width >= NARROWEST; width /= 2)
        if (find_in_legs(recipe, target, width, 1)) return true;
    return false;
}

/* The first update by this rule that is left, or null. */
static uint8_t *first_by(const struct rf_recipe *recipe, uint32_t rule) {
    for (uint32_t at = recipe->done; at < recipe->length; at++)
        if (recipe->updates[at] == rule) return (uint8_t *)&recipe->updates[at];
    return NULL;
}

uint32_t rf_next_rules(const struct rf_recipe *recipe) {
    uint32_t next = 0;
    for (uint32_t left = recipe->usable; left; left &= left - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(left);
        const struct rf_rule *rule = &recipe->rules[index];
        const uint8_t *own = first_by(recipe, index);
        if (!own) continue;
        uint64_t as_planned = recipe->value, if_moved = rf_apply(rule, recipe->value);
        for (const uint8_t *update = &recipe->updates[recipe->done]; update < own; update++) {
            as_planned = rf_apply(&recipe->rules[*update], as_planned);
            if_moved = rf_apply(&recipe->rules[*update], if_moved);
        }
        if (rf_apply(rule, as_planned) == if_moved) next |= 1U << index;
    }
    return next;
}

void rf_take_rule(struct rf_recipe *recipe, uint32_t rule) {
    uint8_t *next = &recipe->updates[recipe->done];
    memmove(next + 1, next, (size_t)(first_by(recipe, rule) - next));
    recipe->done++;
    recipe->value = rf_apply(&recipe->rules[rule], recipe->value);
}
