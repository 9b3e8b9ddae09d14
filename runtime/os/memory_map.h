/* memory_map.h: this process's mappings, as /proc lists them. */
#ifndef RF_OS_MEMORY_MAP_H
#define RF_OS_MEMORY_MAP_H

#include "base/util.h"

struct rf_mapping {
    uintptr_t start, end;
    int protection;
    bool is_shared;
    uint64_t offset, inode; /* the second is 0 for anonymous memory */
    const char *path;       /* the rest of the line, which is cut short some way past RF_STORE_PATH */
};

/* In order of address; false if the list cannot be read. It writes to nothing but the stack. */
bool rf_each_mapping(void (*take)(const struct rf_mapping *mapping, void *context), void *context);

#endif
