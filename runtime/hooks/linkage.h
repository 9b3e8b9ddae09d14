/* linkage.h: the dynamic symbols and relocations of a loaded file, as they lie in memory. */
#ifndef RF_HOOKS_LINKAGE_H
#define RF_HOOKS_LINKAGE_H

#include "base/util.h"

#include <link.h>

/* A slot that the loader has filled with a symbol's address. */
struct rf_reference {
    const struct link_map *file;
    const char *name;
    const ElfW(Sym) * symbol;
    void **slot;
    bool is_only_called; /* the file takes the address from elsewhere, if at all */
};
void rf_visit_references(const struct link_map *file,
                         void (*visit)(const struct rf_reference *reference, void *context), void *context);

/* The file's definitions of a name, one for each version: the first if `after` is null. Null when none is left. */
ElfW(Sym) * rf_next_definition(const struct link_map *file, const char *name, const ElfW(Sym) * after);

/* Null for an address in no file, or in one that the loader is still at work on. */
const struct link_map *rf_file_of(const void *address);

/* The executable, or under --uninstrumented the library that is preloaded. */
const struct link_map *rf_runtime_file(void);

/* Changes bytes of the file's memory, however that is protected; false if the kernel refuses. */
bool rf_overwrite(const struct link_map *file, void *to, const void *from, size_t size);

#endif
