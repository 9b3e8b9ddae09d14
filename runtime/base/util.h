/* util.h: macros that every layer uses. */
#ifndef RF_BASE_UTIL_H
#define RF_BASE_UTIL_H

#include "arch/address_space.h"
#include "arch/owner.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RF_COUNT(array) (sizeof(array) / sizeof *(array))
#define RF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RF_LIKELY(x) __builtin_expect(!!(x), 1)
#define RF_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define RF_EXPORT __attribute__((visibility("default")))
#define RF_NOINLINE __attribute__((noinline))
#define RF_INLINE static inline __attribute__((always_inline))
#define RF_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

static inline uintptr_t rf_align_down(uintptr_t x, uintptr_t unit) { return x & ~(unit - 1); }
static inline uintptr_t rf_align_up(uintptr_t x, uintptr_t unit) { return rf_align_down(x + unit - 1, unit); }
static inline bool rf_begins_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

/* `names` are separated by spaces, and one that ends in * stands for all that begin so. */
static inline bool rf_name_is_among(const char *name, const char *names) {
    for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' ')) {
        bool open = names[length - 1] == '*';
        if (!strncmp(name, names, length - open) && (open || !name[length])) return true;
    }
    return false;
}

#endif
