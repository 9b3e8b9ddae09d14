// A plain race, in a program that holds a lock file and always removes it before it exits. An execution that is
// abandoned at the race leaves the file behind, and every later one then has nothing to do.
// expect: data-race
// fixed: -DFIXED
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#ifdef FIXED
_Atomic
#endif
    int counter;

static void *increment(void *arg) {
    counter++;
    return arg;
}

int main(void) {
    if (open("job.lock", O_CREAT | O_EXCL | O_WRONLY, 0600) < 0) return puts("already running"), 0;
    pthread_t t;
    pthread_create(&t, NULL, increment, NULL);
    increment(NULL);
    pthread_join(t, NULL);
    unlink("job.lock");
}
