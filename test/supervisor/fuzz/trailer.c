/* A trailer that is read prints as the bytes that it came from, and anything else leaves no schedule. */
// cflags: -D_GNU_SOURCE
#include "harness/fuzzer/trailer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const uint8_t *input, size_t size) {
    struct rf_trailer trailer;
    uint8_t printed[RF_LONGEST_TRAILER];
    size_t payload = size;
    enum rf_trailer_state state = rf_trailer_take(input, &payload, &trailer);
    if (payload > size || (payload == size) != (state == RF_TRAILER_ABSENT)) abort();
    if (state != RF_TRAILER_READ) {
        if (trailer.seed || trailer.abstract.count || trailer.point_count) abort();
    } else if (rf_trailer_append(printed, 0, &trailer) != size - payload ||
               memcmp(printed, input + payload, size - payload) != 0) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check(data, size);

    /* No mutation finds a checksum, so the last line is also tried under a right one. */
    char tail[sizeof " sum=01234567\n"];
    size_t body = size - RF_MIN(size, sizeof tail - 1);
    const uint8_t *line = memrchr(data, '\n', body);
    if (!line) return 0;
    snprintf(tail, sizeof tail, " sum=%08x\n", (uint32_t)rf_hash_bytes(line, (size_t)(data + body - line)));
    uint8_t *sealed = malloc(size);
    memcpy(mempcpy(sealed, data, body), tail, size - body);
    check(sealed, size);
    free(sealed);
    return 0;
}
