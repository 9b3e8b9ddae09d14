/* table.c: see table.h. Open addressing, at most half full. */
#include "base/table.h"
#include "base/arena.h"

static void enlarge(struct rf_table *table) {
    struct rf_table old = *table;
    table->capacity = RF_MAX(old.capacity * 2, 16);
    table->entries = rf_borrow_for(table, table->capacity * sizeof *table->entries);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *rf_table_probe(table, old.entries[i].key) = old.entries[i];
    if (old.entries) rf_give_back(old.entries, old.capacity * sizeof *old.entries);
}

uint64_t rf_table_put(struct rf_table *table, uint64_t key, uint64_t value) {
    if (table->count * 2 >= table->capacity) enlarge(table);
    struct rf_table_entry *entry = rf_table_probe(table, key);
    uint64_t before = entry->value;
    table->count += !entry->key;
    *entry = (struct rf_table_entry){key, value};
    return before;
}
