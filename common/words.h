/* words.h: lists of names, written as one string. */
#ifndef RF_COMMON_WORDS_H
#define RF_COMMON_WORDS_H

#include <stdbool.h>
#include <string.h>

static inline bool matches_a_word(const char *text, const char *words, bool whole) {
    while (*words) {
        const char *end = strchrnul(words, ' ');
        size_t length = end - words;
        if (*text == *words && !strncmp(text, words, length) && !(whole && text[length])) return true;
        words = end + (*end != 0);
    }
    return false;
}

static inline bool starts_with(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

/* Whether any of the space-separated `words` is a prefix of, or is equal to, the text. */
static inline bool starts_with_any(const char *text, const char *words) { return matches_a_word(text, words, false); }
static inline bool is_any(const char *text, const char *words) { return matches_a_word(text, words, true); }

#endif
