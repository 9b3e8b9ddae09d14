/* recipe.h: a series of updates that takes a variable from one value to another.
 *
 * It is sought from both ends at once, so 2^16 values from each find one among the 2^32 of an int.
 *
 * Invariant: applying the rules of the updates that are left, in order, to `value` gives the target.
 */
#ifndef RF_SEARCH_VALUES_RECIPE_H
#define RF_SEARCH_VALUES_RECIPE_H

#include "search/values/rule.h"

enum { RF_MOST_RULES = 16, RF_LONGEST_RECIPE = 4096 };

struct rf_recipe {
    struct rf_rule rules[RF_MOST_RULES];
    uint32_t usable; /* a bit for each rule */
    uint64_t value;
    uint32_t done, length;
    uint8_t updates[RF_LONGEST_RECIPE]; /* indexes of rules */
    uint64_t effort;                    /* the values that all searches so far have come to */
    struct rf_reached *forward, *backward;
};

void rf_recipe_init(struct rf_recipe *recipe, size_t bytes);

/* With the usable rules, of which there must be one. False if it finds none. */
bool rf_find_recipe(struct rf_recipe *recipe, uint64_t value, uint64_t target);

/* The rules that may come next, as bits: the first that is left, and any that can be moved before it. */
uint32_t rf_next_rules(const struct rf_recipe *recipe);

/* Applies one of those. */
void rf_take_rule(struct rf_recipe *recipe, uint32_t rule);

#endif
