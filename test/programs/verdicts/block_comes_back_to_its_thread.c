// With a cache for each thread, main gets back the block that it freed, though it did not get the worker's.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static uintptr_t use_block(void) {
    void *volatile block = malloc(200);
    uintptr_t address = (uintptr_t)block;
    free(block);
    return address;
}

static void *work(void *address) {
    *(uintptr_t *)address = use_block();
    return NULL;
}

int main(void) {
    pthread_t thread;
    uintptr_t workers;
    pthread_create(&thread, NULL, work, &workers);
    pthread_join(thread, NULL);
    uintptr_t first = use_block(), second = use_block();
    assert(first == workers || second != first);
}
