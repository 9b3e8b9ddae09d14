// main makes a table read-only without waiting for the thread that fills it, so the thread can fault.
// expect: crash|data-race
// fixed: -DFIXED
#include <pthread.h>
#include <sys/mman.h>

static void *fill(void *table) {
    *(char *)table = 1;
    return NULL;
}

int main(void) {
    void *table = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t t;
    pthread_create(&t, NULL, fill, table);
#ifdef FIXED
    pthread_join(t, NULL);
    mprotect(table, 4096, PROT_READ);
#else
    mprotect(table, 4096, PROT_READ);
    pthread_join(t, NULL);
#endif
}
