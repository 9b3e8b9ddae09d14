/* rule.c: see rule.h. */
#include "search/values/rule.h"

void rf_add_example(struct rf_examples *examples, uint64_t read, uint64_t written) {
    for (uint32_t i = 0; i < RF_MIN(examples->count, (uint32_t)RF_EXAMPLES); i++)
        if (examples->latest[i].read == read) return;
    examples->latest[examples->count++ % RF_EXAMPLES] = (struct rf_example){read, written};
}

/* Modulo 2^64, by Newton's method: an odd number is its own inverse in three bits, and each round doubles that. */
static uint64_t inverse_of(uint64_t odd) {
    uint64_t inverse = odd;
    for (int round = 0; round < 5; round++) inverse *= 2 - odd * inverse;
    return inverse;
}

/* Two examples leave the factor's highest bits open if what they read differs by an even amount. Those are 0 here. */
static struct rf_rule line_through(struct rf_example a, struct rf_example b, uint64_t mask) {
    uint64_t run = (a.read - b.read) & mask, rise = (a.written - b.written) & mask;
    int twos = __builtin_ctzll(run);
    uint64_t factor = (rise >> twos) * inverse_of(run >> twos) & mask >> twos;
    return (struct rf_rule){.factor = factor, .term = a.written - a.read * factor, .mask = mask};
}

bool rf_guess_rule(const struct rf_examples *examples, uint64_t mask, struct rf_rule *rule) {
    const struct rf_example *latest = examples->latest;
    uint32_t count = RF_MIN(examples->count, (uint32_t)RF_EXAMPLES), most = 0;
    for (uint32_t i = 1; i < count; i++) {
        struct rf_rule guesses[] = {{.factor = 1, .flips = latest[i].read ^ latest[i].written, .mask = mask},
                                    line_through(latest[i], latest[i - 1], mask)};
        for (size_t j = 0; j < RF_COUNT(guesses); j++) {
            uint32_t explained = 0;
            for (uint32_t k = 0; k < count; k++)
                explained += rf_apply(&guesses[j], latest[k].read) == latest[k].written;
            if (explained > most) most = explained, *rule = guesses[j];
        }
    }
    return most >= 3 && 4 * most >= 3 * count;
}

bool rf_undo(const struct rf_rule *rule, struct rf_low_bits *values) {
    uint64_t product = rf_lowest((values->bits ^ rule->flips) - rule->term, values->count);
    if (!rf_lowest(rule->factor, values->count)) {
        *values = (struct rf_low_bits){0};
        return !product;
    }
    uint32_t twos = (uint32_t)__builtin_ctzll(rule->factor);
    uint64_t odd = rule->factor >> twos;
    values->count -= twos;
    values->bits = rf_lowest((product >> twos) * (odd == 1 ? 1 : inverse_of(odd)), values->count);
    return !rf_lowest(product, twos);
}
