// Two threads write one byte of a file through two mappings, which begin at different offsets.
// expect: data-race
// options: --runs=200
// fixed: -DAT=1
#include "shared.h"

#ifndef AT
#define AT 0
#endif

static void *set(void *page) { return ((char *)page)[AT] = 1, NULL; }

int main(void) {
    int file = memfd_create("ring", 0);
    assert(!ftruncate(file, 8192));
    char *whole = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, set, mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 4096));
    whole[4096] = 2;
    pthread_join(thread, NULL);
}
