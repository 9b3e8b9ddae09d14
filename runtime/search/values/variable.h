/* variable.h: finds the variable that a comparison tests, the value that it asks for, and the updates that change it.
 *
 * An update is a write, with the reads by which its thread came to the value. It is known by the site of the write.
 *
 * Invariant: all is learned from steps, so a variable that has not raced and is not atomic stays unknown.
 */
#ifndef RF_SEARCH_VALUES_VARIABLE_H
#define RF_SEARCH_VALUES_VARIABLE_H

#include "sched/chooser.h"
#include "search/comparisons.h"
#include "search/values/recipe.h"

enum { RF_MOST_READS = 32, RF_WATCHED_THREADS = 64 };

/* What a thread has read of the variable since it last wrote it. */
struct rf_reading {
    uint32_t reads; /* a bit for each site */
    bool has_begun; /* an update, from ... */
    bool is_torn;   /* ... more than one value, or ... */
    uint64_t value; /* ... this one */
};

struct rf_variable {
    const struct rf_comparison *comparison;
    bool is_known;
    struct rf_operand {
        uint64_t object, mask, value;
        uint32_t site;
    } operand;           /* the read that was compared */
    uint64_t targets[2]; /* as far above and below its value as the other side was; the first, once it is known */

    uint32_t update_count, read_count;
    uint32_t update_sites[RF_MOST_RULES], read_sites[RF_MOST_READS];
    uint32_t updates_after[RF_MOST_READS]; /* a bit for each that such a read has led to */
    uint64_t makers[RF_MOST_RULES];        /* a bit for each thread that has made the update */
    struct rf_examples examples[RF_MOST_RULES];

    /* Of this execution: */
    uintptr_t address; /* 0 until a step has used it */
    uint64_t nearness;
    struct rf_operand last_read; /* its object is 0 if the latest step was no read */
    struct rf_reading readings[RF_WATCHED_THREADS];
};

void rf_variable_begin(struct rf_variable *variable);
void rf_variable_observe(struct rf_variable *variable, const struct rf_event *event);

static inline bool rf_touches(const struct rf_variable *variable, const struct rf_op *op) {
    return variable->address && op->address == variable->address && op->kind <= RF_OP_CAS;
}

static inline struct rf_reading rf_reading_of(const struct rf_variable *variable, const struct rf_actor *actor) {
    return actor->id < RF_WATCHED_THREADS ? variable->readings[actor->id] : (struct rf_reading){0};
}

/* The update that a step on the variable belongs to, as a bit. 0 for a read that has led to several, or to none. */
uint32_t rf_update_of(const struct rf_variable *variable, const struct rf_op *op);

/* The threads to ask for one of these updates, as bits. One that alone makes some other update is spared if it can be.
 */
uint64_t rf_makers_of(const struct rf_variable *variable, uint32_t updates);

/* Gives the recipe a rule for each update that seems to have one. */
void rf_guess_rules(const struct rf_variable *variable, struct rf_recipe *recipe);

#endif
