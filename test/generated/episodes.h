/* episodes.h: programs whose verdict is known from how they were built, also under weak memory.
 *
 * Invariant: a program is a series of episodes. Each ends by itself and holds nothing afterwards, and every thread
 * plays its parts in the same order. So correct episodes make a correct program, and a fault planted in one can be
 * reached by running the earlier ones to their end first.
 */
#ifndef RF_TEST_EPISODES_H
#define RF_TEST_EPISODES_H

#include "program.h"

/* With spurious wake-ups, it prints nothing that depends on them. */
struct series {
    struct program program;
    bool spins;        /* so a deadlock may leave a thread in a livelock */
    const char *fault; /* its name, or null in a correct program */
    const char *kinds; /* the findings that the fault may show as */
};

/* Odd seeds have a fault. */
void generate_series(struct series *series, uint64_t seed);

#endif
