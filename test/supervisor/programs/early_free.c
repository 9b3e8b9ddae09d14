/* Two blocks are freed too early, through the same wrappers. One is then used in three places, and the other in one. */
#include <pthread.h>
#include <rf/rf.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int *counts, *flags;

static atomic_int *checked_alloc(void) { return calloc(3, sizeof(atomic_int)); }
static void checked_free(void *block) { free(block); }

static void *use(void *unused) {
    int which = rf_choose(4);
    if (which == 0) counts[0]++;
    if (which == 1) counts[1] = 2;
    if (which == 2) counts[2] |= 4;
    if (which == 3) *flags ^= 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    counts = checked_alloc();
    flags = checked_alloc();
    if (!getenv("RF_WORKER")) return 0;
    checked_free(counts);
    checked_free(flags);
    pthread_create(&thread, NULL, use, NULL);
    pthread_join(thread, NULL);
}
