/* A race, and behind it an assertion that fails only if the two increments interleave. */
#include <assert.h>
#include <pthread.h>

int counter;

static void *bump(void *unused) {
    counter++;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, bump, NULL);
    counter++;
    pthread_join(thread, NULL);
    assert(counter == 2);
}
