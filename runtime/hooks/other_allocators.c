/* other_allocators.c: allocation that passes the interposers by, as a library's operator new or a static malloc does.
 *
 * Invariant: a block starts a new life when it is handed out, whoever had it before. Instrumented code says so itself,
 * through __rf_allocated. Libraries are made to, by pointing their linkage tables at the wrappers here.
 */
#include "hooks/interpose.h"
#include "hooks/linkage.h"
#include "memory/heap.h"
#include "sched/allocation.h"
#include "sched/library.h"

#include <dlfcn.h>
#include <string.h>

void rf_reborn(const void *block, size_t size) {
    if (block && !rf_heap_owns((uintptr_t)block) && rf_self() && rf_is_threaded())
        rf_shadow_forget((uintptr_t)block, size);
}

void __rf_allocated(const void *block, size_t size) {
    struct rf_thread *self = block ? rf_self() : NULL;
    if (self && rf_heap_owns((uintptr_t)block))
        rf_claim(self, (uintptr_t)block, size);
    else
        rf_reborn(block, size);
}

/* Each takes at most three words, `a`, `b` and `c`, of which its size is made. */
#define ALLOCATORS(X)                                                                                                  \
    X(malloc, a)                                                                                                       \
    X(calloc, (a * b))                                                                                                 \
    X(realloc, b)                                                                                                      \
    X(aligned_alloc, b)                                                                                                \
    X(_Znwm, a)                                                                                                        \
    X(_Znam, a)                                                                                                        \
    X(_ZnwmRKSt9nothrow_t, a)                                                                                          \
    X(_ZnamRKSt9nothrow_t, a)                                                                                          \
    X(_ZnwmSt11align_val_t, a)                                                                                         \
    X(_ZnamSt11align_val_t, a)

typedef void *allocator(size_t a, size_t b, size_t c);

#define WRAPPER(name, size)                                                                                            \
    static RF_WORKER allocator *real_##name;                                                                           \
    static void *wrap_##name(size_t a, size_t b, size_t c) {                                                           \
        void *block = real_##name(a, b, c);                                                                            \
        rf_reborn(block, size);                                                                                        \
        return block;                                                                                                  \
    }
ALLOCATORS(WRAPPER)

#define ROW(name, size) {#name, &real_##name, wrap_##name},
static const struct row {
    const char *name;
    allocator **real, *wrapper;
} rows[] = {ALLOCATORS(ROW)};

static void redirect_to_wrapper(const struct rf_reference *reference, void *unused) {
    (void)unused;
    for (const struct row *row = rows; row < rows + RF_COUNT(rows); row++)
        if (*row->real && *reference->slot == (void *)*row->real && !strcmp(reference->name, row->name))
            rf_overwrite(reference->file, reference->slot, &row->wrapper, sizeof row->wrapper);
}

void rf_wrap_other_allocators(void) {
    bool any = false;
    for (const struct row *row = rows; row < rows + RF_COUNT(rows); row++) {
        void *function = dlsym(RTLD_DEFAULT, row->name);
        if (function && rf_file_kind(function) == RF_CODE_LIBRARY) *row->real = (allocator *)function;
        any |= *row->real != NULL;
    }
    dlerror(); /* the program must not find an error of ours */
    for (const struct link_map *file = _r_debug.r_map->l_next; any && file; file = file->l_next)
        rf_visit_references(file, redirect_to_wrapper, NULL);
}
