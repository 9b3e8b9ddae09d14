/* Does what its argument names, after starting and joining a thread. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_ulong progress;
int *volatile nowhere;

static void *advance(void *unused) { return progress++, unused; }

int main(int argc, char **argv) {
    const char *act = argv[argc - 1];
    pthread_t thread;
    if (!strcmp(act, "alone")) return 0;
    pthread_create(&thread, NULL, advance, NULL);
    progress++;
    pthread_join(thread, NULL);

    char line[1000] = "";
    if (!strcmp(act, "read")) assert(!fgets(line, sizeof line, stdin) || strcmp(line, "open sesame\n") != 0);
    if (!strcmp(act, "environment")) assert(!getenv("RF_OPTIONS") && getenv("GREETING"));
    if (!strcmp(act, "close"))
        for (int descriptor = 0; descriptor < 1024; descriptor++) close(descriptor);
    if (!strcmp(act, "flood")) {
        memset(line, 'x', sizeof line - 1);
        for (int i = 0; i < 50000; i++) puts(line);
        puts("the last words");
        return 3;
    }
    if (!strcmp(act, "spawn")) return system("./lingerer 100");
    if (!strcmp(act, "descriptors")) assert(dup(0) == 3 && dup(1) == 4);
    if (!strcmp(act, "crash")) *nowhere = 1;
    while (!strcmp(act, "endless")) progress++;
    return 0;
}
