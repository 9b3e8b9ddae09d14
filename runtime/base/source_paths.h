/* source_paths.h: whose code a source file holds, by its path. */
#ifndef RF_BASE_SOURCE_PATHS_H
#define RF_BASE_SOURCE_PATHS_H

#include "base/util.h"

/* The compiler's, the standard libraries' and rf's. */
static inline bool rf_is_toolchain_path(const char *path) {
    static const char *const parts[] = {"/include/c++/", "/lib/clang/", "/lib/gcc/", "/include/rf/",
                                        "-linux-gnu/bits/"};
    for (size_t i = 0; i < RF_COUNT(parts); i++)
        if (strstr(path, parts[i])) return true;
    return false;
}

static inline bool rf_is_installed_path(const char *path) {
    static const char *const starts[] = {"/usr/include/",       "/usr/lib", "/usr/bin/../",
                                         "/usr/local/include/", "/lib/",    "/lib64/"};
    for (size_t i = 0; i < RF_COUNT(starts); i++)
        if (rf_begins_with(path, starts[i])) return true;
    return false;
}

static inline bool rf_is_system_path(const char *path) {
    return rf_is_installed_path(path) || rf_is_toolchain_path(path);
}

#endif
