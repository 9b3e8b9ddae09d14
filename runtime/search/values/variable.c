/* variable.c: see variable.h. */
#include "search/values/variable.h"

#include <string.h>

void rf_variable_begin(struct rf_variable *variable) {
    variable->address = variable->nearness = variable->last_read.object = 0;
    memset(variable->readings, 0, sizeof variable->readings);
}

/* The comparison came nearer just after a read. If two values that were read point to one target, they were compared
 * with it. */
static void consider_operand(struct rf_variable *variable, struct rf_operand read, uint64_t distance) {
    uint64_t targets[] = {(read.value + distance) & read.mask, (read.value - distance) & read.mask};
    bool is_alike = read.object == variable->operand.object && read.site == variable->operand.site;
    for (int i = 0; i < 2 && is_alike && read.value != variable->operand.value; i++)
        if (targets[i] == variable->targets[0] || targets[i] == variable->targets[1]) {
            variable->targets[0] = targets[i];
            variable->is_known = true;
            return;
        }
    variable->operand = read;
    memcpy(variable->targets, targets, sizeof targets);
}

static void seek_operand(struct rf_variable *variable, const struct rf_event *event) {
    const struct rf_op *op = event->op;
    uint64_t nearness = rf_nearness_of(variable->comparison);
    if (nearness != variable->nearness && variable->last_read.object)
        consider_operand(variable, variable->last_read, ~nearness);
    variable->nearness = nearness;
    variable->last_read.object = 0;
    if (op->kind <= RF_OP_CAS && !op->writes && op->size - 1 < sizeof(uint64_t)) {
        uint64_t mask = UINT64_MAX >> (64 - 8 * op->size);
        variable->last_read = (struct rf_operand){op->object, mask, event->read & mask, op->site};
    }
}

static uint32_t index_of(const uint32_t *sites, uint32_t count, uint32_t site) {
    uint32_t i = 0;
    while (i < count && sites[i] != site) i++;
    return i;
}

/* Returns `capacity` if the site is new and there is no room. */
static uint32_t list(uint32_t *sites, uint32_t *count, uint32_t capacity, uint32_t site) {
    uint32_t i = index_of(sites, *count, site);
    if (i == *count && i < capacity) sites[(*count)++] = site;
    return i;
}

uint32_t rf_update_of(const struct rf_variable *variable, const struct rf_op *op) {
    if (op->writes) {
        uint32_t update = index_of(variable->update_sites, variable->update_count, op->site);
        return update < variable->update_count ? 1U << update : 0;
    }
    uint32_t read = index_of(variable->read_sites, variable->read_count, op->site);
    uint32_t updates = read < variable->read_count ? variable->updates_after[read] : 0;
    return updates & (updates - 1) ? 0 : updates;
}

static void note_read(struct rf_variable *variable, struct rf_reading *reading, const struct rf_event *event) {
    uint32_t read = list(variable->read_sites, &variable->read_count, RF_MOST_READS, event->op->site);
    uint64_t value = event->read & variable->operand.mask;
    if (read < RF_MOST_READS) reading->reads |= 1U << read;
    reading->is_torn |= reading->has_begun && value != reading->value;
    reading->has_begun |= rf_update_of(variable, event->op) != 0;
    reading->value = value;
}

static void note_write(struct rf_variable *variable, struct rf_reading *reading, const struct rf_event *event) {
    uint32_t update = list(variable->update_sites, &variable->update_count, RF_MOST_RULES, event->op->site);
    if (update < RF_MOST_RULES) {
        for (uint32_t left = reading->reads; left; left &= left - 1)
            variable->updates_after[__builtin_ctz(left)] |= 1U << update;
        variable->makers[update] |= (uint64_t)1 << event->actor->id;
        if (reading->has_begun && !reading->is_torn)
            rf_add_example(&variable->examples[update], reading->value, event->written & variable->operand.mask);
    }
    *reading = (struct rf_reading){0};
}

void rf_variable_observe(struct rf_variable *variable, const struct rf_event *event) {
    const struct rf_op *op = event->op;
    if (!variable->is_known) return seek_operand(variable, event);
    if (!variable->address && op->object == variable->operand.object) variable->address = op->address;
    if (!rf_touches(variable, op) || event->actor->id >= RF_WATCHED_THREADS) return;
    (op->writes ? note_write : note_read)(variable, &variable->readings[event->actor->id], event);
}

uint64_t rf_makers_of(const struct rf_variable *variable, uint32_t updates) {
    uint64_t makers = 0, spared = 0;
    for (uint32_t i = 0; i < variable->update_count; i++) {
        if (updates >> i & 1)
            makers |= variable->makers[i];
        else if (__builtin_popcountll(variable->makers[i]) == 1)
            spared |= variable->makers[i];
    }
    return makers & ~spared ? makers & ~spared : makers;
}

void rf_guess_rules(const struct rf_variable *variable, struct rf_recipe *recipe) {
    recipe->usable = 0;
    for (uint32_t i = 0; i < variable->update_count; i++)
        if (rf_guess_rule(&variable->examples[i], variable->operand.mask, &recipe->rules[i])) recipe->usable |= 1U << i;
}
