/* mixes.h: programs of calls that are thrown together, so that only the judge knows what they can do. */
#ifndef RF_TEST_MIXES_H
#define RF_TEST_MIXES_H

#include "judge/judge.h"

struct mix {
    struct program program;
    struct verdict verdict;
    const char *topic; /* the first of those that its calls are drawn from */
    bool shares;       /* one thread changes a plain variable, descriptor or page of a sort that another uses */
    bool waits_long;   /* it has a timeout beyond --max-delay */
};

/* Of four seeds, two have no fault but perhaps a race, one has an output forbidden, and one has a fault if it can. */
void generate_mix(struct mix *mix, uint64_t seed);

void print_mix(FILE *out, uint64_t seed);

#endif
