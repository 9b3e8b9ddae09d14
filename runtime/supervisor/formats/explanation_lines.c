/* explanation_lines.c: the lines of a schedule file that hold a finding's cause and repair, and changed orders. */
#include "supervisor/formats/schedule_file.h"

#include <inttypes.h>

static void put_cause(FILE *out, const struct rf_cause *cause) {
    fprintf(out, "cause %" PRIu64, cause->after);
    rf_put_word(out, rf_bytes_of(cause->text));
    fputc('\n', out);
    for (const struct rf_ordering *at = cause->orderings; at < cause->orderings + cause->count; at++) {
        const struct rf_condition *condition = &at->condition;
        fputs("ordering", out);
        rf_put_word(out, rf_bytes_of(at->first));
        rf_put_word(out, rf_bytes_of(at->then));
        fprintf(out, " %u %u %" PRIx64 " %" PRIx64 " %u %u %" PRIx64 " %" PRIx64 "\n", at->operations[0],
                at->operations[1], condition->first, condition->then, condition->question, condition->answer,
                condition->store, condition->value);
    }
}

static void put_repair(FILE *out, unsigned sort, const struct rf_repair *repair) {
    fprintf(out, "repair %u %u %u %" PRIu64 "\n", sort, repair->is_proved, repair->leaves_another, repair->executions);
    for (const struct rf_source_change *at = repair->changes; at < repair->changes + repair->count; at++) {
        fprintf(out, "change %u", sort);
        rf_put_word(out, rf_bytes_of(at->file));
        fprintf(out, " %u %u %u %u %u %u %u\n", at->line, at->column, at->kind, at->operation, at->written, at->needed,
                at->is_for_another);
    }
}

void rf_put_explanation(FILE *out, const struct rf_schedule_file *file) {
    const struct rf_explanation *explanation = &file->explanation;
    if (file->overrides.note) {
        fputs("weakened", out);
        rf_put_word(out, rf_bytes_of(file->overrides.note));
        fputc('\n', out);
    }
    for (uint32_t i = 0; i < file->overrides.count; i++) {
        const struct rf_override *at = &file->overrides.all[i];
        fprintf(out, "order %016" PRIx64 " %u %u\n", at->key, at->order, at->failure_order);
    }
    if (explanation->cause.text) put_cause(out, &explanation->cause);
    if (explanation->remedy) fprintf(out, "remedy %s\n", rf_name_of_remedy(explanation->remedy));
    for (unsigned sort = 0; sort < RF_REPAIR_SORTS; sort++)
        if (explanation->repairs[sort].count) put_repair(out, sort, &explanation->repairs[sort]);
}

static uint32_t next_up_to(struct rf_scanner *scanner, uint32_t most) {
    uint32_t number = rf_next_number(scanner, "");
    scanner->failed |= number > most;
    return RF_MIN(number, most);
}

static struct rf_ordering next_ordering(struct rf_scanner *scanner, struct rf_pool *pool) {
    struct rf_ordering ordering = {.first = rf_next_bytes(scanner, pool).data};
    ordering.then = rf_next_bytes(scanner, pool).data;
    for (int i = 0; i < 2; i++) ordering.operations[i] = rf_next_number(scanner, "");
    ordering.condition.first = rf_next_id(scanner);
    ordering.condition.then = rf_next_id(scanner);
    ordering.condition.question = next_up_to(scanner, RF_QUESTION_KIND_COUNT - 1);
    ordering.condition.answer = rf_next_number(scanner, "");
    ordering.condition.store = rf_next_id(scanner);
    ordering.condition.value = rf_next_id(scanner);
    scanner->failed |= !ordering.condition.first;
    return ordering;
}

static struct rf_source_change next_change(struct rf_scanner *scanner, struct rf_pool *pool) {
    struct rf_source_change change = {.file = rf_next_bytes(scanner, pool).data};
    change.line = rf_next_number(scanner, "");
    change.column = rf_next_number(scanner, "");
    change.kind = next_up_to(scanner, RF_MAKE_STRONG);
    change.operation = next_up_to(scanner, RF_ATOMIC_FENCE);
    change.written = next_up_to(scanner, RF_SEQ_CST);
    change.needed = next_up_to(scanner, RF_SEQ_CST);
    change.is_for_another = next_up_to(scanner, 1);
    return change;
}

bool rf_parse_explanation(struct rf_scanner *scanner, struct rf_pool *pool, struct rf_bytes key,
                          struct rf_schedule_file *file) {
    struct rf_explanation *explanation = &file->explanation;
    struct rf_cause *cause = &explanation->cause;
    if (rf_bytes_are(key, "weakened")) {
        file->overrides.note = rf_next_bytes(scanner, pool).data;
    } else if (rf_bytes_are(key, "order") && file->overrides.count < RF_MAX_ORDER_USES) {
        struct rf_override override = {.key = rf_next_id(scanner)};
        override.order = next_up_to(scanner, RF_SEQ_CST);
        override.failure_order = next_up_to(scanner, RF_SEQ_CST);
        RF_POOL_APPEND(pool, file->overrides.all, file->overrides.count, override);
    } else if (rf_bytes_are(key, "cause")) {
        cause->after = rf_next_count(scanner);
        cause->text = rf_next_bytes(scanner, pool).data;
    } else if (rf_bytes_are(key, "ordering") && cause->count < RF_MAX_CONDITIONS) {
        RF_POOL_APPEND(pool, cause->orderings, cause->count, next_ordering(scanner, pool));
    } else if (rf_bytes_are(key, "remedy")) {
        struct rf_bytes word = rf_next_word(scanner);
        for (unsigned i = 0; i < RF_REMEDY_COUNT; i++)
            if (rf_bytes_are(word, rf_name_of_remedy(i))) explanation->remedy = i;
        scanner->failed |= !explanation->remedy;
    } else if (rf_bytes_are(key, "repair")) {
        struct rf_repair *repair = &explanation->repairs[next_up_to(scanner, RF_REPAIR_SORTS - 1)];
        repair->is_proved = next_up_to(scanner, 1);
        repair->leaves_another = next_up_to(scanner, 1);
        repair->executions = rf_next_count(scanner);
    } else if (rf_bytes_are(key, "change")) {
        struct rf_repair *repair = &explanation->repairs[next_up_to(scanner, RF_REPAIR_SORTS - 1)];
        RF_POOL_APPEND(pool, repair->changes, repair->count, next_change(scanner, pool));
    } else {
        return false;
    }
    return true;
}
