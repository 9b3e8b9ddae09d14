/* Threads draw tickets, in as many orders as the factorial of their number: the argument, or what the file of that
 * name holds. With FAULT defined, one order fails; with ENDLESS, none ends. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long next, drawn[16];

static void *draw(void *ticket) {
    atomic_store((atomic_long *)ticket, atomic_fetch_add(&next, 1));
    return NULL;
}

int main(int argc, char **argv) {
    char text[16] = "";
    FILE *file = fopen(argv[argc - 1], "r");
    long count = strtol(file && fgets(text, sizeof text, file) ? text : argv[argc - 1], NULL, 10);
    pthread_t threads[16];
    for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, draw, &drawn[i]);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
#ifdef ENDLESS
    for (;;) next++;
#endif
#ifdef FAULT
    int in_place = 0;
    for (int i = 0; i < count; i++) in_place += drawn[i] == (3 * i + 1) % count;
    assert(in_place < count);
#endif
}
