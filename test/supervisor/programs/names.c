/* Races on the kind of memory that its argument names. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct pair {
    int left, right;
};
static _Thread_local struct pair own;

static void *bump(void *pair) {
    ((struct pair *)pair)->right++;
    return NULL;
}

__attribute__((noinline)) static void share(struct pair *pair, int racing) {
    pthread_t thread;
    pthread_create(&thread, NULL, bump, pair);
    if (racing) bump(pair);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    const char *kind = argv[argc - 1];
    { /* These two may share a slot. */
        struct pair earlier = {0};
        share(&earlier, 0);
    }
    {
        struct pair later = {0};
        share(&later, !strcmp(kind, "local"));
    }
    share(&own, !strcmp(kind, "thread-local"));
    struct pair *block = calloc(1, sizeof *block);
    share(block, !strcmp(kind, "heap"));
    free(block);
    return 0;
}
