// Unmapping shared memory races with the process's own threads, and not with another process or another mapping.
// expect: data-race
// options: --runs=50 --max-delay=0
// fixed: -DFIXED
#include "shared.h"

static int file;

static int *map(void) { return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0); }

static void *use(void *given) {
    int *page = given ? given : map();
    page[1] = 1;
    if (!given) munmap(page, 4096);
    return NULL;
}

int main(void) {
    assert(!ftruncate(file = memfd_create("page", 0), 4096));
    int *page = map();
    if (!fork()) _exit(page[0]++);
    pthread_t thread;
#ifdef FIXED
    pthread_create(&thread, NULL, use, NULL);
#else
    pthread_create(&thread, NULL, use, page);
#endif
    sleep(2);
    munmap(page, 4096);
    pthread_join(thread, NULL);
    wait(NULL);
}
