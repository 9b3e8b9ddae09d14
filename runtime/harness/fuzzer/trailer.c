/* trailer.c: see trailer.h. Workers call this too, so it uses neither malloc nor stdio. */
#include "harness/fuzzer/trailer.h"

#include <string.h>

#define MARK "\nrf-trailer "
#define HEAD MARK "2 seed="
#define FIRST_HEAD MARK "1 seed="
#define SUM " sum="
#define LENGTH(text) (sizeof(text) - 1)

enum {
    DIGITS = 16,
    SUM_DIGITS = 8,
    TAIL_SIZE = LENGTH(SUM) + SUM_DIGITS + 1,
    EMPTY_SIZE = LENGTH(HEAD) + DIGITS + TAIL_SIZE,
    CONSTRAINT_SIZE = 1 + 3 * (1 + DIGITS),
    POINT_SIZE = 2 + DIGITS,
};
_Static_assert(EMPTY_SIZE + RF_MAX_CONSTRAINTS * CONSTRAINT_SIZE + RF_TRAILER_POINTS * POINT_SIZE <= RF_LONGEST_TRAILER,
               "a full trailer fits");

static const char hex[] = "0123456789abcdef";

struct reader {
    const uint8_t *at, *end;
};

/* Moves on only if both the text and the number are there. */
static bool read_field(struct reader *reader, const char *before, size_t digits, uint64_t *value) {
    size_t length = strlen(before);
    if ((size_t)(reader->end - reader->at) < length + digits || memcmp(reader->at, before, length) != 0) return false;
    *value = 0;
    for (size_t i = 0; i < digits; i++) {
        const char *digit = memchr(hex, reader->at[length + i], LENGTH(hex));
        if (!digit) return false;
        *value = *value << 4 | (uint64_t)(digit - hex);
    }
    reader->at += length + digits;
    return true;
}

static bool read_body(struct reader body, struct rf_trailer *trailer) {
    trailer->is_version_1 = read_field(&body, FIRST_HEAD, DIGITS, &trailer->seed);
    if (!trailer->is_version_1 && !read_field(&body, HEAD, DIGITS, &trailer->seed)) return false;
    for (struct rf_abstract_schedule *abstract = &trailer->abstract; abstract->count < RF_MAX_CONSTRAINTS;) {
        struct rf_constraint one = {0};
        one.negative = read_field(&body, " -", DIGITS, &one.write);
        if (!one.negative && !read_field(&body, " +", DIGITS, &one.write)) break;
        if (!read_field(&body, ":", DIGITS, &one.read) || !read_field(&body, ":", DIGITS, &one.object)) return false;
        abstract->constraints[abstract->count++] = one;
    }
    while (trailer->point_count < RF_TRAILER_POINTS &&
           read_field(&body, " @", DIGITS, &trailer->points[trailer->point_count]))
        trailer->point_count++;
    return body.at == body.end;
}

static uint64_t sum_of(const uint8_t *begin, const uint8_t *end) {
    return (uint32_t)rf_hash_bytes(begin, (size_t)(end - begin));
}

enum rf_trailer_state rf_trailer_take(const uint8_t *input, size_t *size, struct rf_trailer *trailer) {
    *trailer = (struct rf_trailer){0};
    if (*size < LENGTH(MARK) + TAIL_SIZE || input[*size - 1] != '\n') return RF_TRAILER_ABSENT;
    size_t window = RF_MIN(*size, (size_t)RF_LONGEST_TRAILER);
    const uint8_t *end = input + *size, *tail = end - TAIL_SIZE, *line = memrchr(end - window, '\n', window - 1);
    uint64_t sum;
    if (!line || tail - line < (ptrdiff_t)LENGTH(MARK) || memcmp(line, MARK, LENGTH(MARK)) != 0 ||
        !read_field(&(struct reader){tail, end}, SUM, SUM_DIGITS, &sum) || sum != sum_of(line, tail))
        return RF_TRAILER_ABSENT;
    *size = (size_t)(line - input);
    if (read_body((struct reader){line, tail}, trailer)) return RF_TRAILER_READ;
    *trailer = (struct rf_trailer){0};
    return RF_TRAILER_UNKNOWN;
}

size_t rf_trailer_size(const struct rf_trailer *trailer) {
    return EMPTY_SIZE + trailer->abstract.count * CONSTRAINT_SIZE + trailer->point_count * POINT_SIZE;
}

static uint8_t *write_field(uint8_t *at, const char *before, size_t digits, uint64_t value) {
    while (*before) *at++ = (uint8_t)*before++;
    while (digits--) *at++ = (uint8_t)hex[value >> 4 * digits & 15];
    return at;
}

size_t rf_trailer_append(uint8_t *input, size_t size, const struct rf_trailer *trailer) {
    uint8_t *at = write_field(input + size, trailer->is_version_1 ? FIRST_HEAD : HEAD, DIGITS, trailer->seed);
    for (uint32_t i = 0; i < trailer->abstract.count; i++) {
        const struct rf_constraint *one = &trailer->abstract.constraints[i];
        at = write_field(at, one->negative ? " -" : " +", DIGITS, one->write);
        at = write_field(at, ":", DIGITS, one->read);
        at = write_field(at, ":", DIGITS, one->object);
    }
    for (uint32_t i = 0; i < trailer->point_count; i++) at = write_field(at, " @", DIGITS, trailer->points[i]);
    at = write_field(at, SUM, SUM_DIGITS, sum_of(input + size, at));
    *at++ = '\n';
    return (size_t)(at - input);
}
