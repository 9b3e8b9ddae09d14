// The settings are freed and then written to while main is still the only thread.
// expect: use-after-free
// fixed: -DFIXED
#include <pthread.h>
#include <stdlib.h>

static struct settings {
    long workers, depth, verbose;
} *volatile settings;

static void *work(void *arg) { return arg; }

int main(void) {
    settings = calloc(1, sizeof *settings);
#ifndef FIXED
    free(settings);
#endif
    settings->verbose = 1;
    pthread_t t;
    pthread_create(&t, NULL, work, NULL);
    pthread_join(t, NULL);
}
