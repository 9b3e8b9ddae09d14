/* text_buffer.h: builds text inside an execution, where stdio is out of bounds.
 *
 * Invariant: the buffer always holds a terminated string; what does not fit is dropped.
 */
#ifndef RF_BASE_TEXT_BUFFER_H
#define RF_BASE_TEXT_BUFFER_H

#include "base/util.h"

struct rf_text_buffer {
    char *at, *last;
};

static inline struct rf_text_buffer rf_text_buffer(char *buffer, size_t size) {
    *buffer = 0;
    return (struct rf_text_buffer){buffer, buffer + size - 1};
}

static inline void rf_text_buffer_add(struct rf_text_buffer *buffer, const char *text) {
    while (*text && buffer->at < buffer->last) *buffer->at++ = *text++;
    *buffer->at = 0;
}

static inline void rf_text_buffer_add_number(struct rf_text_buffer *buffer, uint64_t number) {
    char digits[21] = "", *first = &digits[20];
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    rf_text_buffer_add(buffer, first);
}

#endif
