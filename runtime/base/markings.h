/* markings.h: what an executable's sections say of how it was built. */
#ifndef RF_BASE_MARKINGS_H
#define RF_BASE_MARKINGS_H

#include "base/util.h"

/* The runtime leaves this section in a program, holding RF_CHANNEL_VERSION as a uint32_t. */
#define RF_MARKER_SECTION ".rf_runtime"

/* The runtime as a shared library, for --uninstrumented. */
#define RF_PRELOADED_NAME "librf_preload.so"

struct rf_markings {
    bool known; /* false for a script, and for a file whose sections are gone */
    bool runtime, module, tests;
    bool is_foreign, is_static; /* an ELF file, but not for this processor; or without a loader */
    uint32_t version;
};
struct rf_markings rf_read_markings(int file);

#endif
