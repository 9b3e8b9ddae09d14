/* buffering.c: the advice that load buffering could break, which rf's model does not have.
 *
 * Invariant: advice is flagged if it lets a write pass an earlier read of its thread, and what is written can travel,
 * through other threads, back to that read. The links need not have come in one execution, so it errs towards a flag.
 */
#include "supervisor/explain/advice.h"

static void merge(rf_use_set to, const rf_use_set from, const uint32_t *numbers, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (numbers[i] != RF_NONE && rf_has_use(from, i)) rf_add_use(to, numbers[i]);
}

void rf_take_relations(struct rf_adviser *adviser, const struct rf_order_table *table, const uint32_t *numbers) {
    uint32_t count = RF_MIN(table->use_count, (uint32_t)RF_MAX_ORDER_USES);
    for (uint32_t i = 0; i < count; i++) {
        if (numbers[i] == RF_NONE) continue;
        struct rf_order_relations *to = &adviser->relations[numbers[i]];
        merge(to->follows, table->relations[i].follows, numbers, count);
        merge(to->passes, table->relations[i].passes, numbers, count);
        merge(to->sources, table->relations[i].sources, numbers, count);
    }
}

static bool meet(const rf_use_set a, const rf_use_set b) {
    for (size_t i = 0; i < sizeof(rf_use_set) / sizeof *a; i++)
        if (a[i] & b[i]) return true;
    return false;
}

/* The writes that come after a read of this one, or of another such. */
static void find_consequences(const struct rf_adviser *adviser, uint32_t write, rf_use_set writes) {
    rf_use_set reads = {0};
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < adviser->synthesis.candidate.count; i++) {
            const struct rf_order_relations *at = &adviser->relations[i];
            if (!rf_has_use(reads, i) && (rf_has_use(at->sources, write) || meet(at->sources, writes)))
                rf_add_use(reads, i), grew = true;
            if (!rf_has_use(writes, i) && meet(at->follows, reads)) rf_add_use(writes, i), grew = true;
        }
    }
}

void rf_flag_load_buffering(const struct rf_adviser *adviser, bool *flags) {
    const struct rf_source_operation *all = adviser->lab.operations.all;
    uint32_t count = adviser->synthesis.candidate.count;
    for (uint32_t write = 0; write < count; write++) {
        const struct rf_order_relations *relations = &adviser->relations[write];
        rf_use_set consequences = {0};
        if (meet(relations->passes, relations->passes)) find_consequences(adviser, write, consequences);
        bool has_cycle = false;
        for (uint32_t read = 0; read < count; read++) {
            if (!rf_has_use(relations->passes, read) || !meet(adviser->relations[read].sources, consequences)) continue;
            has_cycle = true;
            flags[read] |= all[read].written & RF_ACQUIRES;
        }
        flags[write] |= has_cycle && all[write].written & RF_RELEASES;
        for (uint32_t fence = 0; has_cycle && fence < count; fence++)
            flags[fence] |= all[fence].kind == RF_ATOMIC_FENCE && rf_has_use(relations->passes, fence);
    }
}
