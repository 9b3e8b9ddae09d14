/* A schedule of an RF_TEST holds the arguments that select its test. */
#include "cases.h"

#include <rf/rf.h>

static atomic_int count;

static void bump(void) { count = count + 1; }

RF_TEST(passes) { together(bump, bump); }

RF_TEST(fails) {
    together(bump, bump);
    assert(count == 2);
}
