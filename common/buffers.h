/* buffers.h: the program's memory that functions of the C and C++ libraries read or write on its behalf. */
#ifndef RF_COMMON_BUFFERS_H
#define RF_COMMON_BUFFERS_H

#include "rf/abi.h"

#include <stdbool.h>

enum extent {
    FIXED,    /* `size` bytes */
    STRING,   /* up to its terminator */
    ITEMS,    /* argument 1 times argument 2 */
    RETURNED, /* argument `count` times the result */
    COPIED,   /* argument `count`; the function does nothing else, so this is a plain access */
    MEASURED, /* as the runtime finds by `how`, an enum rf_string_call, with arguments `other` and `count` */
    TEXT,     /* a string that is printed or printed into, of at most argument `count` */
    FORMAT,   /* a TEXT, and those that it prints of the arguments that follow */
    COUNTED,  /* `size` times argument `count` */
    RESULT,   /* `size` times the result */
    PASSED,   /* a string, up to where the result points if that is not null */
    REACHED,  /* from argument 0 to the result, plus argument `other`; or argument `count` if the result is null */
    SCANNED,  /* what the arguments after this format of scanf's have been given */
    OBJECT,   /* as the runtime finds by `how`, an enum rf_object_use, with arguments `other` and `count`, or `size` */
    GUESSED,  /* `how` is an enum rf_guessed_use. At most `size` bytes unless that is 0, times argument `count` if there
               * is one
               */
    SPANNED,  /* a guess likewise, of at most the bytes from the argument before number `count` up to that one */
};
enum condition { ALWAYS, IF_SEVERAL, IF_MOVING, AFTERWARDS, IF_RESULT, IF_NO_RESULT, IF_POSITIVE, IF_NOT_NEGATIVE };

enum { THE_RESULT = -1 };

/* Memory that the functions in `names` reach through one of their arguments, or return. */
struct buffer {
    const char *names;
    int argument;
    bool write;
    enum extent extent;
    unsigned size;
    enum condition condition;
    bool follows; /* the pointer at `offset` leads to the buffer */
    unsigned offset;
    unsigned how;
    int other, count; /* further arguments; 0 for none */
    int floats;       /* arguments before it that take no integer register */
    bool is_partial;  /* the call may touch more through this argument, as it always may if `size` is 1 and FIXED */
    bool is_side;     /* its site is an RF_SITE_LIBRARY_ACCESS */
};

static inline bool is_checked_afterwards(const struct buffer *row) {
    return row->extent == RETURNED || row->condition >= AFTERWARDS;
}

static inline bool is_whole(const struct buffer *row) {
    return !row->is_partial && !(row->extent == FIXED && row->size == 1);
}

/* Each ends in a row without names. The rows of the second are side accesses. */
enum { MOST_MAIN_ROWS = 64, MOST_SIDE_ROWS = 190 };
extern const struct buffer main_buffers[], side_buffers[];

#endif
