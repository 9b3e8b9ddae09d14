/* formats.c: see formats.h. */
#include "common/formats.h"

#include <stdint.h>
#include <string.h>

#define FLOATS "eEfFgGaA"
#define WORDS "diouxXcsp"

static bool is_one_of(char letter, const char *letters) { return letter && strchr(letters, letter); }

/* Moves to the conversion's letter. False if its string would be wide. */
static bool read_modifiers(struct format_reader *reader, struct printed_string *string) {
    bool has_precision = false, is_wide = false;
    *string = (struct printed_string){.most = SIZE_MAX};
    for (; is_one_of(*reader->at, "-+ #'0123456789*.hlLjzt"); reader->at++) {
        char letter = *reader->at;
        if (letter == '.') has_precision = true, string->most = 0;
        if (has_precision && letter >= '0' && letter <= '9') string->most = 10 * string->most + (size_t)(letter - '0');
        if (has_precision && letter == '*') string->has_count = true, string->most = SIZE_MAX;
        reader->next += letter == '*';
        is_wide |= letter == 'l';
        reader->has_long_double |= letter == 'L';
    }
    return !is_wide;
}

bool next_printed_string(struct format_reader *reader, struct printed_string *string) {
    while (*(reader->at = strchrnul(reader->at, '%'))) {
        reader->at++;
        bool is_narrow = read_modifiers(reader, string);
        if (!is_one_of(*reader->at, "%m" WORDS FLOATS)) {
            reader->has_left_out = true;
            break;
        }
        char conversion = *reader->at++;
        string->argument = reader->next;
        reader->next += is_one_of(conversion, reader->counts_floats ? WORDS FLOATS : WORDS);
        if (conversion == 's' && is_narrow) return true;
        reader->has_left_out |= conversion == 's';
    }
    reader->at = "";
    return false;
}
