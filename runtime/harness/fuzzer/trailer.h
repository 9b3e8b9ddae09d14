/* trailer.h: the last line of a fuzzer's input, which says how to schedule it.
 *
 *     PAYLOAD\nrf-trailer 2 seed=S +WRITE:READ:OBJECT -WRITE:READ:OBJECT @POINT sum=C\n
 *
 * Invariant: any bytes are an input. Where the last line is not marked and summed so, all of them are payload. The line
 * is ASCII, which -only_ascii leaves alone, and its numbers have one width, so its size depends on its counts alone.
 */
#ifndef RF_HARNESS_FUZZER_TRAILER_H
#define RF_HARNESS_FUZZER_TRAILER_H

#include "protocol/schedule.h"

/* No version's trailer is longer, so any rf can tell where the payload ends. */
enum { RF_TRAILER_POINTS = 64, RF_LONGEST_TRAILER = 2048 };

struct rf_trailer {
    bool is_version_1; /* the same but that child processes ran unscheduled */
    uint64_t seed;
    struct rf_abstract_schedule abstract;
    uint32_t point_count;
    uint64_t points[RF_TRAILER_POINTS];
};

enum rf_trailer_state { RF_TRAILER_ABSENT, RF_TRAILER_READ, RF_TRAILER_UNKNOWN /* of another version */ };

/* Lowers `*size` to the payload's. Unless one was read, the trailer is all zero. */
enum rf_trailer_state rf_trailer_take(const uint8_t *input, size_t *size, struct rf_trailer *trailer);

size_t rf_trailer_size(const struct rf_trailer *trailer);

/* Writes rf_trailer_size bytes after the payload, and returns the input's size. */
size_t rf_trailer_append(uint8_t *input, size_t size, const struct rf_trailer *trailer);

#endif
