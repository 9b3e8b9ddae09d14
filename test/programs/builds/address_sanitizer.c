// In one order of two threads an index runs off an array on the stack, which only AddressSanitizer sees.
// expect: crash
// fixed: -DLENGTH=3
// cflags: -fsanitize=address
// options: --runs=100
// needs: libclang-rt-N-dev
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LENGTH
#define LENGTH 2
#endif

static atomic_int cursor;

static void *advance(void *arg) {
    cursor = 2;
    usleep(10);
    free(strdup("the allocator is the sanitizer's"));
    cursor = 0;
    return arg;
}

int main(void) {
    volatile int slots[LENGTH] = {0};
    pthread_t other;
    pthread_create(&other, NULL, advance, NULL);
    free(strdup("and blocks pass between threads"));
    slots[cursor] = 1;
    pthread_join(other, NULL);
}
