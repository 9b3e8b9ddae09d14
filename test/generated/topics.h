/* topics.h: the moves that mixes are made of.
 *
 * Moves are texts of words, and end at `;`. A word is VERB[@OBJECT][:NUMBER,...], with one of the numbers taken at
 * random. `*` may be another move, and what follows `|` goes to another thread. Words without @ share one object, 0
 * or 1. An object is a digit, or:
 *   x  the other of 0 and 1            t  any thread            p  the thread before the `|`
 *   o  this thread's own descriptor    c  a thread that this one creates
 */
#ifndef RF_TEST_TOPICS_H
#define RF_TEST_TOPICS_H

struct topic {
    const char *name;
    const char *set_up; /* a move of main's, before it creates a thread */
    const char *moves;
    enum scope { THREADS, PROCESSES, BOTH } scope;
};

/* The first ones of a scope interrupt other calls, so they are the most worth mixing in. */
enum { INTERRUPTING_TOPICS = 2 };
extern const struct topic topics[];
extern const int topic_count;

extern const char witness_moves[]; /* mixed in everywhere, to show the order of the rest */
extern const char routine_moves[]; /* all safe in a handler */

#endif
