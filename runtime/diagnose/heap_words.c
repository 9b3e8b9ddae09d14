/* heap_words.c: a leak, or a heap that is too large, in words.
 *
 * Sites know nothing of shared libraries, and LeakSanitizer's suppressions often name one. So a traced execution also
 * keeps the frames in those that each allocation was made through.
 */
#include "diagnose/names.h"
#include "diagnose/trace.h"
#include "sched/code.h"
#include "sched/lifecycle.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

enum { MOST_FRAMES = 32 };

extern const char *__lsan_default_suppressions(void) __attribute__((weak));

static bool is_in_library(void *pc) {
    struct dl_find_object file;
    return rf_file_kind(pc) == RF_CODE_LIBRARY && !_dl_find_object(pc, &file) && *file.dlfo_link_map->l_name;
}

static RF_PROCESS struct rf_table return_addresses; /* by block; each list ends with a null */

void rf_note_allocation(uintptr_t address) {
    void *frames[MOST_FRAMES];
    size_t count = 0;
    bool bypassed = rf_bypass(true);
    for (int i = 0, found = rf_has_unwinder() ? backtrace(frames, MOST_FRAMES) : 0; i < found; i++)
        if (is_in_library(frames[i])) frames[count++] = frames[i];
    rf_bypass(bypassed);
    void *list =
        count ? memcpy(rf_process_alloc((count + 1) * sizeof *frames), (void *)frames, count * sizeof *frames) : NULL;
    if (list || rf_table_get(&return_addresses, address)) rf_table_put(&return_addresses, address, (uintptr_t)list);
}

static void add_libraries(const struct rf_block *block) {
    const uintptr_t *list = (const uintptr_t *)rf_table_get(&return_addresses, block->address);
    const struct rf_frame *stack = NULL;
    size_t count = 0;
    while (list && list[count]) count++;
    while (count--) stack = rf_frame_in_library(list[count] - 1, stack);
    if (stack) rf_add_party_at(block->allocated.thread, *stack, "was in these libraries");
}

void rf_word_leak(const struct rf_leak_fault *leak) {
    const struct rf_block *block = leak->block;
    const char *name = rf_name_of(block->address, RF_OUTERMOST), *others = "";
    const char *size = rf_text("%zu byte%s", block->size, block->size == 1 ? "" : "s");
    if (leak->count > 1) others = rf_text("; in all, %zu bytes in %zu blocks are lost", leak->size, leak->count);
    rf_add_party(block->allocated.thread, block->allocated.where, rf_text("allocated %s", name));
    add_libraries(block);
    rf_set_message(rf_text("nothing points to the %s that T%u allocated at %s%s", size, block->allocated.thread,
                           rf_line_of(block->allocated.where), others),
                   name);
    if (!__lsan_default_suppressions) return;
    struct rf_fast_path fast = rf_fast;
    rf_fast = (struct rf_fast_path){0}; /* it is instrumented, and no part of the execution */
    rf_set_suppressions(__lsan_default_suppressions());
    rf_fast = fast;
}

void rf_word_memory(const struct rf_memory_fault *memory) {
    const struct rf_thread *self = rf_running();
    uint32_t where = rf_where_now(self);
    rf_add_party(self->actor.id, where, memory->is_one_block ? "asked for it" : "was here when that was measured");
    rf_set_message(
        memory->is_one_block
            ? rf_text("T%u asked for %zu bytes at %s, and the limit of one allocation is %zu", self->actor.id,
                      memory->size, rf_line_of(where), memory->limit)
            : rf_text("the heap takes %zu bytes of memory, and the limit is %zu", memory->size, memory->limit),
        "");
}
