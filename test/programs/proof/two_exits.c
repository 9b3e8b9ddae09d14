// Either of two threads may be the one that ends the process.
// expect: exit-status
// options: --strategy=systematic
// variant: -DMAIN=1
#include <pthread.h>
#include <unistd.h>

#ifndef MAIN
#define MAIN 0
#endif

static void *leave(void *arg) { _exit(!arg && !MAIN); }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, leave, NULL);
    _exit(MAIN);
}
