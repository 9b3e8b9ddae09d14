/* formats.h: which of its arguments a format of printf's reads as strings.
 *
 * Invariant: only strings that are certain to be read. So wide ones are left out, as is all after a conversion that is
 * not known.
 */
#ifndef RF_COMMON_FORMATS_H
#define RF_COMMON_FORMATS_H

#include <stdbool.h>
#include <stddef.h>

struct format_reader {
    const char *at;
    int next;           /* the number of the argument that the next conversion takes */
    bool counts_floats; /* not so where the numbers are those of integer registers */
    bool has_left_out;  /* so far: a conversion that may use memory, or one that is not known */
    bool has_long_double;
};

struct printed_string {
    int argument;
    bool has_count; /* the argument before it, an int, holds its precision */
    size_t most;    /* a precision that the format holds, or SIZE_MAX */
};

/* False at the end. */
bool next_printed_string(struct format_reader *reader, struct printed_string *string);

#endif
