// Under _FORTIFY_SOURCE, fread of a size that is not constant is another function, with other arguments.
// expect: data-race
// cflags: -D_FORTIFY_SOURCE=2
// fixed: -DFIXED
#include <pthread.h>
#include <stdio.h>

#ifdef FIXED
enum { LOOKED_AT = 6 };
#else
enum { LOOKED_AT = 5 };
#endif

char records[64];
size_t count = 3;

static void *load(void *file) { return fread(records, 2, count, file) == count ? NULL : file; }

int main(void) {
    pthread_t loader;
    pthread_create(&loader, NULL, load, fopen("/dev/zero", "r"));
    char seen = records[LOOKED_AT];
    pthread_join(loader, NULL);
    return seen;
}
