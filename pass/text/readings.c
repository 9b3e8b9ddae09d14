/* readings.c: finds, in assembly, the instructions that read the time, a random number or the processor's number.
 *
 * Invariant: a match is at the start of a statement, so that another can go before it. The runtime decodes what follows
 * that one, so a wrong match does no harm.
 */
#include "text/x86.h"

#include <ctype.h>
#include <stdlib.h>

static const char *past_mnemonic(const char *at) {
    char word[8] = "";
    size_t length = 0;
    for (; isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == ':'; length++)
        if (length < sizeof word - 1) word[length] = (char)tolower((unsigned char)at[length]);
    bool named = is_any(word, "rdtsc rdtscp rdpid rdrand rdrandw rdrandl rdrandq rdseed rdseedw rdseedl rdseedq");
    return named && length < sizeof word ? at + length : NULL;
}

/* Of one .byte directive or several; -1 at their end. */
static long next_byte(const char **at) {
    *at += strspn(*at, " \t\n;,");
    if (starts_with(*at, ".byte")) *at += strlen(".byte");
    char *end;
    long byte = strtol(*at, &end, 0);
    if (end == *at) return -1;
    *at = end;
    return byte;
}

/* Code for old assemblers spells them out. */
static const char *past_encoding(const char *at) {
    if (!starts_with(at, ".byte")) return NULL;
    long byte = next_byte(&at);
    if (byte == 0x66 || byte == 0xf3) byte = next_byte(&at);
    if (byte >> 4 == 4) byte = next_byte(&at);
    if (byte != 0x0f) return NULL;
    byte = next_byte(&at);
    return byte == 0x31 || (byte == 0x01 && next_byte(&at) == 0xf9) || (byte == 0xc7 && next_byte(&at) >= 0xf0) ? at
                                                                                                                : NULL;
}

const char *x86_next_reading(const char *text, const char **end) {
    if (strstr(text, "section")) return NULL; /* the bytes may be data */
    for (const char *at = *end; *at; at++) {
        if (at != text && !strchr("\n;:", at[-1])) continue;
        const char *start = at + strspn(at, " \t"), *past = past_mnemonic(start);
        if (!past && !(past = past_encoding(start))) continue;
        *end = past;
        return start;
    }
    return NULL;
}
