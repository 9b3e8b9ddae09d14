/* strengths.h: what the axioms say of a program under other memory orders, and the orders that rf names. */
#ifndef RF_TEST_STRENGTHS_H
#define RF_TEST_STRENGTHS_H

#include "litmus.h"

/* A program, and the outputs that its check lets through. */
struct checked {
    struct litmus litmus;
    struct outputs allowed;
};

/* The next program that the seed gives, with no `consume`, which the compiler makes `acquire`. */
void generate_next(struct litmus *litmus, uint64_t *seed);
void make_seq_cst(struct litmus *litmus);

/* Whether no execution has a race or another output. A relaxed fence is no fence. */
bool holds_with(const struct checked *checked, const struct litmus *changed);

enum order *order_in(struct litmus *litmus, int operation, bool on_failure);
bool can_have(const struct operation *operation, bool on_failure, enum order order);
bool is_within(enum order order, enum order bound);

/* Fails the test if the program still holds with one order weaker, but no weaker than in `floor`. */
void expect_no_slack(const struct checked *checked, const struct litmus *advised, const struct litmus *floor);

/* The entries of a JSON array, which are objects that begin with a file. Null after the last. */
const char *next_entry(const char *json, const char *array, const char *last);
int operation_of(const char *entry); /* negative for a line of the check */
const char *value_in(const char *entry, const char *key);
enum order order_named(const char *value);

#endif
