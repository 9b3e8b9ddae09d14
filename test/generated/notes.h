/* notes.h: what threads have seen, and the line that shows it. Generated programs and the judge both include this. */
#ifndef RF_TEST_NOTES_H
#define RF_TEST_NOTES_H

#include <stdio.h>

/* Main counts as a thread. Objects are numbered, and there is one of every type for each number. */
enum { MOST_THREADS = 4, MOST_NOTES = 16, LINE_SIZE = 512, OBJECTS = 9 };

enum mutex_type { NORMAL, RECURSIVE, ERROR_CHECKING, ROBUST };
/* What may be sent to a process: two signals, of which the second is then SIGCHLD; signal 0; SIGKILL. A status is a
 * code of exit, or KILLED and what did it. */
enum { CHILD_SIGNAL = 1, PROBE, DOOM, KILLED = 100 };

/* From this seed on, each thread of a program is a process. */
#define FORKING_SEEDS 1000000

enum action { BY_DEFAULT, IGNORED, HANDLED, HANDLED_WITH_RESTART };

/* Only a number means something by itself. The others show as how they compare with the rest of their sort. */
enum sort { NUMBER, ORDERED_TIME, ORDERED_DESCRIPTOR, ADDRESS };

struct notes {
    int count;
    struct note {
        enum sort sort;
        long value;
    } at[MOST_NOTES];
};

/* How many of its sort are lower; for an address, how many come before the first that equals it. */
static inline long rank_of(struct note note, const struct notes *threads, unsigned shown) {
    long rank = 0;
    for (int t = 0; t < MOST_THREADS; t++)
        for (int i = 0; shown >> t & 1 && i < threads[t].count; i++) {
            struct note other = threads[t].at[i];
            if (other.sort != note.sort) continue;
            if (note.sort == ADDRESS && other.value == note.value) return rank;
            rank += note.sort == ADDRESS || other.value < note.value;
        }
    return rank;
}

/* `shown` has a bit for each thread. */
static inline void format_notes(char *line, const struct notes *threads, unsigned shown) {
    static const char *const prefixes[] = {"", "time", "fd", "block"};
    for (int t = 0; t < MOST_THREADS; t++) {
        if (!(shown >> t & 1)) continue;
        line += sprintf(line, t ? " T%d:" : "T%d:", t);
        for (const struct note *note = threads[t].at; note < threads[t].at + threads[t].count; note++)
            line += sprintf(line, " %s%ld", prefixes[note->sort],
                            note->sort == NUMBER ? note->value : rank_of(*note, threads, shown));
    }
}

#endif
