// A thread asks about the end of a stream that another reads, and assumes that it asks first.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static void *ask(void *stream) {
    assert(!feof(stream));
    return NULL;
}

int main(void) {
    FILE *stream = fopen("/dev/null", "r");
    pthread_t thread;
    pthread_create(&thread, NULL, ask, stream);
    (void)fgetc(stream);
    pthread_join(thread, NULL);
}
