/* lending.c: see lending.h. */
#include "sched/lending.h"

#include "memory/heap.h"
#include "sched/world.h"

#include <dlfcn.h>

enum { MOST_LENT = 256, DEPTH = 4, MOST_WORDS = 8192, FRAME = 1024, WORDS_OF_A_LOCAL = 4 };

static RF_PROCESS struct rf_table lent;
static RF_PROCESS bool lends_everything;

void rf_lend(const void *pointer) {
    if (pointer && (uintptr_t)pointer != RF_MORE_POINTERS && lent.count <= MOST_LENT)
        rf_table_put(&lent, (uintptr_t)pointer, true);
}

void rf_lend_everything(void) { lends_everything = true; }

static bool is_on_a_stack(uintptr_t address) {
    RF_EACH_THREAD_HERE (thread)
        if (thread->carrier.stack_low <= address && address < thread->carrier.stack_high) return true;
    return false;
}

/* Past `budget` words, it gives up and says yes. A local's bounds are unknown, so its whole frame counts. */
static bool leads_to(uintptr_t pointer, uintptr_t address, int depth, int *budget) {
    struct rf_block block;
    struct dl_find_object file;
    size_t offset = 0, size = 0;
    if (rf_heap_owns(pointer)) {
        if (!rf_heap_find(pointer, &block) || block.is_freed) return false;
        offset = pointer - block.address;
        size = block.size;
    } else if (is_on_a_stack(pointer)) {
        if (address - pointer + FRAME < 2 * (uintptr_t)FRAME) return true;
        size = WORDS_OF_A_LOCAL * sizeof(uintptr_t);
    } else if (_dl_find_object((void *)pointer, &file) || !rf_global_name(pointer, &offset, &size, NULL)) {
        return false;
    }
    uintptr_t start = pointer - offset;
    if (address - start < size) return true;
    for (uintptr_t at = rf_align_up(start, sizeof at); depth && at + sizeof at <= start + size; at += sizeof at)
        if (--*budget < 0 || leads_to(*(const uintptr_t *)at, address, depth - 1, budget)) return true;
    return false;
}

static bool is_programs_own(uintptr_t address) {
    struct rf_block block;
    if (rf_heap_owns(address)) return rf_heap_find(address, &block) && block.is_claimed;
    if (is_on_a_stack(address)) return true;
    Dl_info symbol;
    size_t offset, size;
    bool bypassed = rf_bypass(true), is_exported = dladdr((void *)address, &symbol) && symbol.dli_saddr;
    rf_bypass(bypassed);
    return !is_exported && rf_global_name(address, &offset, &size, NULL);
}

bool rf_is_lent(uintptr_t address) {
    if (lends_everything || lent.count > MOST_LENT || !is_programs_own(address)) return true;
    int budget = MOST_WORDS;
    for (uint32_t i = 0; i < lent.capacity; i++)
        if (lent.entries[i].key && leads_to(lent.entries[i].key, address, DEPTH, &budget)) return true;
    return false;
}
