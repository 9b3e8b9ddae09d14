/* reach.h: the most that a function of the C library may do with a pointer, where buffers.h does not say all of it.
 *
 * Invariant: a function that no list names may write all that its pointers lead to.
 */
#ifndef RF_COMMON_REACH_H
#define RF_COMMON_REACH_H

#include <stdbool.h>

/* An object counts from the pointer to its end. */
enum reach {
    REACHES_NOTHING,
    READS_TEXT,
    READS_OBJECT,
    WRITES_OBJECT,
    PARSES_TEXT,   /* reads the first as a text, and writes the others */
    WRITES_ONWARD, /* also the objects that it leads to, at any depth */
    KEEPS_OBJECT,  /* for later calls, of any thread */
};

/* For the pointers of a call that are not checked in full. The name may be a demangled one. */
enum reach reach_of(const char *name);

/* The same for a call through a pointer, of which nothing is checked but what the runtime sees by itself. */
enum reach reach_of_indirect(const char *name);

/* Whether the function only keeps or compares this argument, or the runtime sees all that it does with it. */
bool needs_no_check(const char *name, int argument);

#endif
