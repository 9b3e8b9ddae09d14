/* overrides.c: see overrides.h. The table lies in the channel, so what it has learned outlasts an execution. */
#include "sched/orders/overrides.h"
#include "model/history.h"
#include "sched/world.h"

enum { DEEPEST_WRAPPING = 24 };

RF_WORKER struct rf_order_table *rf_order_table;

/* 1 + the use's number, or 0. */
static uint32_t find_use(const struct rf_thread *self, uint32_t how, uint32_t site) {
    struct rf_order_table *table = rf_order_table;
    uint32_t sites[DEEPEST_WRAPPING], origin[RF_ORDER_FRAMES];
    uint32_t depth = rf_origin_of_atomic(sites, rf_sites_of_stack(&self->calls, site, sites, DEEPEST_WRAPPING), origin);
    if (!depth) return 0;
    struct rf_order_use use = {.depth = depth,
                               .kind = how & 0xff,
                               .order = RF_MIN(how >> 8 & 0xff, RF_SEQ_CST),
                               .failure_order = RF_MIN(how >> 16 & 0xff, RF_SEQ_CST)};
    uint64_t key = how;
    for (uint32_t i = 0; i < depth; i++) {
        struct rf_site_place frame = rf_site_place(origin[i]);
        use.keys[i] = key = rf_combine(key, rf_position_key(frame.file, frame.line, frame.column));
    }
    for (uint32_t i = 0; i < table->use_count; i++)
        if (table->uses[i].keys[depth - 1] == key) return i + 1;
    if (table->use_count == RF_MAX_ORDER_USES) {
        table->has_overflowed = true;
        return 0;
    }
    for (uint32_t i = 0; i < depth; i++) use.frames[i] = rf_position_of(&table->files, origin[i]);
    table->uses[table->use_count] = use;
    return ++table->use_count;
}

static void bring_up_to_date(struct rf_order_use *use) {
    const struct rf_order_table *table = rf_order_table;
    use->generation = table->generation;
    use->override = (struct rf_override){.order = use->order, .failure_order = use->failure_order};
    for (uint32_t i = 0; i < table->override_count; i++)
        for (uint32_t depth = 0; depth < use->depth; depth++)
            if (table->overrides[i].key == use->keys[depth]) use->override = table->overrides[i];
}

struct rf_order_use *rf_override(uint32_t *how, uint32_t site) {
    struct rf_order_table *table = rf_order_table;
    const struct rf_thread *self = rf_self();
    if (!self) return NULL;
    enum rf_atomic_kind kind = *how & 0xff;
    uint64_t place = rf_combine(rf_combine(self->calls.top->context, rf_site(site)->id), *how);
    struct rf_known_place *known = &table->known[place % RF_COUNT(table->known)];
    if (known->place != place) *known = (struct rf_known_place){place, find_use(self, *how, site)};
    struct rf_order_use *use = known->use ? &table->uses[known->use - 1] : NULL;
    if (use) {
        if (use->generation != table->generation) bring_up_to_date(use);
        if (kind == RF_ATOMIC_WEAK_CAS && use->override.is_strong) kind = RF_ATOMIC_CAS;
        *how = RF_ATOMIC_HOW(kind, use->override.order, use->override.failure_order);
    }
    if (table->all_seq_cst) {
        *how = RF_ATOMIC_HOW(kind, RF_SEQ_CST, RF_SEQ_CST);
        rf_weak_order_used = true; /* so that a schedule keeps the stale reads that seq_cst allows */
    }
    return use;
}

uint32_t rf_override_fence(uint32_t order, uint32_t site) {
    uint32_t how = RF_ATOMIC_HOW(RF_ATOMIC_FENCE, order, 0);
    const struct rf_order_use *use = rf_override(&how, site);
    if (use && rf_fast.epoch) rf_note_passing(use, 0);
    return how >> 8 & 0xff;
}
