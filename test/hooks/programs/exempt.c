// Pairs of actions in functions that are exempt from race checks. See pairs.h.
#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define EXEMPT __attribute__((annotate("rf_no_race_check"), noinline))

static volatile int hits, flag, shared;
static atomic_int finished;
static int *volatile block;
char text[16];

EXEMPT static void count(void) { hits = hits + 1; }
EXEMPT static int counted(void) { return hits; }
EXEMPT static void set(volatile int *word) { *word = 1; }
EXEMPT static void fill(const char *with) { strcpy(text, with); }

EXEMPT static void await(void) {
    for (unsigned tries = 1; !flag; tries += 2) assert(tries);
}

EXEMPT static void use_block(void) {
    int *mine = block;
    if (mine) *mine = 1;
}

EXEMPT static void drop_block(void) {
    int *old = block;
    block = NULL;
    free(old);
}

__attribute__((constructor)) static void make_block(void) { block = malloc(sizeof *block); }

static void finish(void) { assert(finished++ == 0 || counted() == 2); }

// clang-format off
#define PAIRS(X) \
    X(both_exempt, count(); fill("one"), count(); fill("other")) \
    X(one_exempt, count(), hits = 5) \
    X(spinning, await(), set(&flag)) \
    X(racy_after_exempt, set(&shared); shared = 2, shared = 3) \
    X(racy_before_exempt, shared = 2; set(&shared), shared = 3) \
    X(fails_lost_update, count(); finish(), count(); finish()) \
    X(fails_beside_checked, count(); finish(), hits++; finish()) \
    X(fails_freed, use_block(), drop_block())
// clang-format on
#include "pairs.h"
