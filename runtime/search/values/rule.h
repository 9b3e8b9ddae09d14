/* rule.h: what an update does to a variable, guessed from the values that it read and wrote.
 *
 * Invariant: a rule is only a guess, so whoever relies on it checks what is then written. Values are unsigned, and have
 * no bits outside the variable's mask.
 */
#ifndef RF_SEARCH_VALUES_RULE_H
#define RF_SEARCH_VALUES_RULE_H

#include "base/util.h"

/* Takes x to (x * factor + term) ^ flips. */
struct rf_rule {
    uint64_t factor, term, flips, mask;
};

enum { RF_EXAMPLES = 8 };

/* The latest updates at one site that read different values. */
struct rf_examples {
    uint32_t count; /* ever */
    struct rf_example {
        uint64_t read, written;
    } latest[RF_EXAMPLES];
};

static inline uint64_t rf_apply(const struct rf_rule *rule, uint64_t value) {
    return ((value * rule->factor + rule->term) ^ rule->flips) & rule->mask;
}

void rf_add_example(struct rf_examples *examples, uint64_t read, uint64_t written);

/* False unless one rule explains three examples, and three in four. */
bool rf_guess_rule(const struct rf_examples *examples, uint64_t mask, struct rf_rule *rule);

/* The values that end in some bits. */
struct rf_low_bits {
    uint64_t bits;
    uint32_t count;
};

static inline uint64_t rf_lowest(uint64_t value, uint32_t count) {
    return count < 64 ? value & ~(UINT64_MAX << count) : value;
}

/* Replaces them by those that the rule takes there; false if there are none. An even factor leaves fewer bits fixed. */
bool rf_undo(const struct rf_rule *rule, struct rf_low_bits *values);

#endif
