/* A fuzz target whose threads start child processes. */
#include "cases.h"

#include <stdint.h>

static atomic_int count;

static void bump(void) {
    for (int i = 0; i < 3; i++) {
        count = count + 1;
        if (!i && !fork()) _exit(count++);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    count = 0;
    if (size != 8 || memcmp(data, "children", size)) return 0;
    together(bump, bump);
    assert(count != 2);
    return 0;
}
