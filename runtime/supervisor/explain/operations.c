/* operations.c: see operations.h. */
#include "supervisor/explain/operations.h"
#include "base/source_paths.h"
#include "supervisor/report/source_code.h"

unsigned rf_full_part(enum rf_atomic_kind kind, unsigned part) {
    switch (part) {
    case RF_CHANGE_ORDER:
        return RF_WHOLE_PART & ~(kind == RF_ATOMIC_LOAD ? RF_RELEASES : kind == RF_ATOMIC_STORE ? RF_ACQUIRES : 0);
    case RF_CHANGE_FAILURE_ORDER: return rf_is_cas(kind) ? RF_ACQUIRES | RF_TOTAL : 0;
    case RF_MAKE_STRONG: return kind == RF_ATOMIC_WEAK_CAS;
    default: return kind == RF_ATOMIC_FENCE ? 0 : RF_WHOLE_PART;
    }
}

unsigned rf_with_implied(enum rf_atomic_kind kind, unsigned bit) {
    unsigned part = (unsigned)__builtin_ctz(bit) / RF_PART_BITS;
    return rf_part_of(bit, part) == RF_TOTAL ? rf_full_part(kind, part) << part * RF_PART_BITS : bit;
}

enum rf_order rf_order_of_part(unsigned bits) {
    static const enum rf_order orders[] = {RF_RELAXED, RF_ACQUIRE, RF_RELEASE, RF_ACQ_REL};
    return bits & RF_TOTAL ? RF_SEQ_CST : orders[bits];
}

static unsigned strength_of(enum rf_atomic_kind kind, unsigned part, unsigned order) {
    static const uint8_t bits[] = {0, RF_ACQUIRES, RF_ACQUIRES, RF_RELEASES, RF_ACQUIRES | RF_RELEASES, RF_WHOLE_PART};
    return (bits[RF_MIN(order, RF_SEQ_CST)] & rf_full_part(kind, part)) << part * RF_PART_BITS;
}

const char *rf_received_file(struct rf_file_names *files, uint32_t offset) {
    files->text[sizeof files->text - 1] = 0;
    return offset < sizeof files->text ? files->text + offset : "";
}

static uint32_t number_of(struct rf_operations *operations, struct rf_source_operation operation) {
    for (uint32_t i = 0; i < operations->count; i++) {
        const struct rf_source_operation *known = &operations->all[i];
        if (known->position == operation.position && known->kind == operation.kind &&
            known->written == operation.written)
            return i;
    }
    RF_POOL_APPEND(operations->view->pool, operations->all, operations->count, operation);
    return operations->count - 1;
}

static uint32_t take_use(struct rf_operations *operations, struct rf_file_names *files, struct rf_order_use use) {
    struct rf_pool *pool = operations->view->pool;
    if (!use.depth || use.depth > RF_ORDER_FRAMES || use.kind > RF_ATOMIC_FENCE) return RF_NONE;
    for (uint32_t i = 0; i < operations->key_count; i++)
        for (uint32_t depth = 0; depth < use.depth; depth++)
            if (operations->keys[i].key == use.keys[depth]) return operations->keys[i].operation;
    if (operations->key_count == RF_MAX_ORDER_USES) {
        operations->has_overflowed = true;
        return RF_NONE;
    }
    for (uint32_t depth = 0;; depth++) {
        struct rf_position at = use.frames[depth];
        const char *file = rf_pool_text(pool, "%s", rf_received_file(files, at.file));
        uint64_t position = rf_position_key(file, at.line, at.column);
        if (depth + 1 < use.depth && rf_passes_order_on(operations->view, file, at.line, at.column, use.order)) {
            RF_POOL_APPEND(pool, operations->wrappers, operations->wrapper_count, position);
            continue;
        }
        unsigned written = strength_of(use.kind, RF_CHANGE_ORDER, use.order) |
                           strength_of(use.kind, RF_CHANGE_FAILURE_ORDER, use.failure_order);
        uint32_t number =
            number_of(operations, (struct rf_source_operation){file, at.line, at.column, position, use.kind,
                                                               rf_is_system_path(file), written});
        RF_POOL_APPEND(pool, operations->keys, operations->key_count,
                       (struct rf_operation_key){use.keys[depth], number});
        return number;
    }
}

void rf_take_uses(struct rf_operations *operations, struct rf_order_table *table, uint32_t *known, uint32_t *numbers) {
    operations->has_overflowed |= table->has_overflowed;
    operations->lacks_lines |= table->lacks_lines;
    for (; *known < RF_MIN(table->use_count, (uint32_t)RF_MAX_ORDER_USES); ++*known) {
        uint32_t number = take_use(operations, &table->files, table->uses[*known]);
        if (numbers) numbers[*known] = number;
    }
}

uint32_t rf_overrides_for(const struct rf_operations *operations, const struct rf_strengths *strengths,
                          struct rf_override *overrides) {
    uint32_t count = 0;
    for (const struct rf_operation_key *at = operations->keys; at < operations->keys + operations->key_count; at++) {
        if (at->operation >= strengths->count) continue;
        unsigned strength = strengths->of[at->operation];
        if (strength == operations->all[at->operation].written) continue;
        overrides[count++] = (struct rf_override){at->key,
                                                  rf_order_of_part(rf_part_of(strength, RF_CHANGE_ORDER)),
                                                  rf_order_of_part(rf_part_of(strength, RF_CHANGE_FAILURE_ORDER)),
                                                  rf_order_of_part(rf_part_of(strength, RF_FENCE_BEFORE)),
                                                  rf_order_of_part(rf_part_of(strength, RF_FENCE_AFTER)),
                                                  rf_part_of(strength, RF_MAKE_STRONG)};
    }
    return count;
}

void rf_extend_strengths(const struct rf_operations *operations, struct rf_strengths *strengths) {
    for (; strengths->count < operations->count; strengths->count++)
        strengths->of[strengths->count] = operations->all[strengths->count].written;
}
