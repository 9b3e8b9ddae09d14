// Two threads build a cache file, with a lost update; a run that finds the file has nothing to do. The assertion
// should be found. At the least, a later execution that offers no choice must not make the search "complete" when
// the first one left choices untried.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int entries;

static void *add(void *arg) {
    entries = entries + 1;
    return arg;
}

int main(void) {
    FILE *cache = fopen("cache.txt", "wx");
    if (!cache) return 0;
    pthread_t t;
    pthread_create(&t, NULL, add, NULL);
    add(NULL);
    pthread_join(t, NULL);
    assert(entries == 2);
    fprintf(cache, "%d\n", entries);
    fclose(cache);
}
