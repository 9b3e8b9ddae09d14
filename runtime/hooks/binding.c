/* binding.c: binds libraries to the runtime's hooks and interposers, whatever the executable exports.
 *
 * Link flags can hide them from the loader, which also shows none to a library that dlmopen loads. So the runtime fills
 * in the references itself, and makes the definitions that a hidden interposer should have overridden lead to it, for
 * the libraries that are yet to come.
 *
 * Invariant: an instrumented library has all its hooks before its first module registers, or rf refuses to go on.
 */
#include "hooks/interpose.h"
#include "hooks/linkage.h"
#include "rf/gcc_abi.h"
#include "sched/execution.h"
#include "sched/library.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Every public symbol of the runtime's in order of names, as the link has resolved it. See exports.cmake. */
extern const struct export {
    const char *name;
    void *address;
}
rf_exports[] __attribute__((weak, visibility("hidden"))), rf_exports_end[] __attribute__((weak, visibility("hidden")));

/* Another namespace has a libc of its own, with its own errno, heap, streams and keys. It gets what needs none of
 * those; its system calls are trapped anyway. */
static bool is_portable(const char *name) {
    return rf_name_is_among(name,
                            "__rf_* __tsan_* Annotate* __cxa_guard_* __assert_fail pthread_* mtx_* cnd_* thrd_* "
                            "call_once clock_gettime gettimeofday time ftime timespec_get _ZNSt13random_device*") &&
           !rf_name_is_among(name, "pthread_key_* pthread_getspecific pthread_setspecific");
}

bool rf_is_overridden(const char *name) {
    return rf_runtime_file() != _r_debug.r_map && rf_next_definition(_r_debug.r_map, name, NULL);
}

/* Not so if the program, or a sanitizer, has a definition of its own. */
static bool is_ours(const struct export *export) {
    return rf_file_kind(export->address) == RF_CODE_VISIBLE && !rf_is_overridden(export->name);
}

static bool is_hidden(const struct export *export) {
    return !rf_next_definition(rf_runtime_file(), export->name, NULL);
}

static const struct export *export_named(const char *name) {
    for (const struct export *low = rf_exports, *high = rf_exports_end; low != high;) {
        const struct export *middle = low + (high - low) / 2;
        int order = strcmp(name, middle->name);
        if (!order) return is_ours(middle) ? middle : NULL;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const char *rf_export_at(const void *address) {
    for (const struct export *export = rf_exports; export != rf_exports_end; export ++)
        if (export->address == address) return export->name;
    return NULL;
}

static void overwrite(const struct link_map *file, const char *name, void *to, const void *from, size_t size) {
    if (!rf_overwrite(file, to, from, size))
        rf_refuse("%s does not reach rf's %s, and rf may not change that in memory; link the program with -rdynamic, "
                  "and without --exclude-libs or a version script",
                  file->l_name, name);
}

struct binding {
    bool is_foreign; /* the file is in another namespace than the executable */
    bool registers;  /* it refers to __rf_register */
};

static void bind_reference(const struct rf_reference *reference, void *context) {
    struct binding *binding = context;
    const struct export *export = export_named(reference->name);
    if (!export) return;
    bool is_import = reference->symbol->st_shndx == SHN_UNDEF;
    binding->registers |= export->address == __rf_register || export->address == __rf_gcc_register;
    if (binding->is_foreign && is_import && rf_begins_with(export->name, "sem_"))
        rf_refuse(
            "%s uses semaphores, which rf cannot follow in a library that dlmopen has loaded; load it with dlopen",
            reference->file->l_name);
    if (*reference->slot == export->address || ELF64_ST_VISIBILITY(reference->symbol->st_other) != STV_DEFAULT) return;
    /* A library that prefers its own definition to one that it can see keeps it. */
    if (binding->is_foreign ? is_portable(export->name) : is_import || is_hidden(export))
        overwrite(reference->file, export->name, reference->slot, &export->address, sizeof export->address);
}

/* Returns whether the file refers to __rf_register. */
static bool bind_file(const struct link_map *file, bool is_foreign) {
    struct binding binding = {.is_foreign = is_foreign};
    rf_visit_references(file, bind_reference, &binding);
    return binding.registers;
}

static void bind_module(const struct rf_module *module) {
    const struct link_map *file = rf_file_of(module), *first = file;
    if (!rf_self() || !file || file == _r_debug.r_map) return;
    if (rf_sites.module_count && rf_file_of(rf_sites.modules[rf_sites.module_count - 1]) == file) return;
    while (first->l_prev) first = first->l_prev;
    bool is_foreign = first != _r_debug.r_map;
    if (!bind_file(file, is_foreign))
        rf_refuse("%s is instrumented, but its link has cut its references to rf; link it again, without librf_rt.a "
                  "and without -z nodynamic-undefined-weak",
                  file->l_name);
    for (const struct link_map *other = first; is_foreign && other; other = other->l_next)
        if (other != file) bind_file(other, true);
}

/* The kernel's own library is in the list, but the loader does not search it. */
static void override_definition(const struct export *export) {
    const struct link_map *file = _r_debug.r_map->l_next, *kernel = rf_file_of((void *)getauxval(AT_SYSINFO_EHDR));
    while (file && (file == kernel || !rf_next_definition(file, export->name, NULL))) file = file->l_next;
    for (ElfW(Sym) *symbol = NULL; file && (symbol = rf_next_definition(file, export->name, symbol));) {
        ElfW(Sym) changed = *symbol;
        changed.st_value = (uintptr_t)export->address - file->l_addr;
        changed.st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol->st_info), STT_FUNC);
        overwrite(file, export->name, symbol, &changed, sizeof changed);
    }
}

/* The auxiliary vector follows the environment that the process started with. */
static void offer_binder(void) {
    char **end = environ;
    while (*end) end++;
    while (!*end) end++;
    for (ElfW(auxv_t) *entry = (ElfW(auxv_t) *)end; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == RF_BINDER_ENTRY) entry->a_un.a_val = (uintptr_t)bind_module;
    if (getauxval(RF_BINDER_ENTRY) != (uintptr_t)bind_module)
        rf_refuse("rf cannot reach the process's auxiliary vector, by which libraries find it; run the program "
                  "without an emulator or a loader of its own");
}

void rf_bind_libraries(void) {
    offer_binder();
    for (const struct export *export = rf_exports; export != rf_exports_end; export ++)
        if (is_ours(export) && is_hidden(export)) override_definition(export);
    for (const struct link_map *file = _r_debug.r_map->l_next; file; file = file->l_next) bind_file(file, false);
    if (rf_settings()->uninstrumented) rf_catch_uninstrumented_calls();
}
