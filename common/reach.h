/* reach.h: the most that a function of the C library, or a virtual one of the C++ library, may do with a pointer,
 * where buffers.h does not say all of it.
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
    PARSES_TEXT,    /* reads the first as a text, and writes the others */
    WRITES_ONWARD,  /* also the objects that it leads to, at any depth */
    KEEPS_OBJECT,   /* for later calls, of any thread */
    WRITES_FIRST,   /* and reads the others */
    READS_IF_ALONE, /* else writes them all, since the first may be a result */
    USES_BUFFER,    /* the first is libstdc++'s streambuf, and the others are read */
    USES_LLVM_BUFFER,
    ALLOCATES_UNSYNCHRONIZED, /* the first is a memory resource, and this is no guess */
};

/* For the pointers of a call that are not checked in full. The name may be a demangled one. */
enum reach reach_of(const char *name);

/* The same for a call through a pointer, of which nothing is checked but what the runtime sees by itself. */
enum reach reach_of_indirect(const char *name);

/* The same for a function of the C++ library that is called through a pointer, by its mangled name if it has one. */
enum reach reach_of_virtual(const char *symbol);

/* For a function that uses state of libc's which no lock guards: a name for that state, which
 * is empty if nearly any function may read it. Else null. */
const char *unguarded_state_of(const char *name, bool *changes);

/* Whether the function only keeps or compares this argument, or the runtime sees all that it does with it. */
bool needs_no_check(const char *name, int argument);

#endif
