/* judge.h: all that a program can do under sequential consistency, by POSIX and Linux's manual and none of rf's code.
 *
 * Invariant: every operation is a step of its own, also a thread's start and end and each unlock, and a call that waits
 * is several. The only reduction is that no state is visited twice.
 */
#ifndef RF_TEST_JUDGE_H
#define RF_TEST_JUDGE_H

#include "../program.h"

enum fault { DEADLOCK = 1, CRASH = 2, ASSERTION = 4, MISUSE = 8, RACE = 16 };

/* The fault that a kind of finding stands for, or 0. */
unsigned fault_of(const char *kind);

struct behaviours {
    struct outputs outputs;
    unsigned faults; /* a race is two conflicting accesses that are both next; the execution goes on */
};

/* Where the standards allow more than Linux and glibc ever do, rf may take either view. */
struct verdict {
    struct behaviours allowed, required;
};

/* False if there are too many states, or if some execution does what no manual defines and rf need not report. */
bool judge(const struct program *program, size_t most_states, struct verdict *verdict);

#endif
