// A fuzz target that leaks, asks for a large block, or fills several, by its input's first byte.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MB = 1 << 20 };
static void *volatile blocks[4];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int kind = size ? *data : 0;
    for (int i = 0; i < 4; i++) blocks[i] = malloc(kind == 'l' || kind == 'n' ? 8 : 30 * MB);
    for (int i = 0; i < 4 && kind == 'f'; i++) memset(blocks[i], 1, (size_t)30 * MB);
    for (int i = kind == 'l'; i < 4; i++) free(blocks[i]);
    blocks[0] = NULL;
    return 0;
}
