// One thread makes a page read-only that is older than both, while the other may still write to it. That fault is the
// program's own, and not one of those by which rf notices a write.
// expect: crash
// isolation: rewind
#include <pthread.h>
#include <sys/mman.h>

static char *page;

static void *fill(void *unused) {
    *page = 1;
    return unused;
}

int main(void) {
    page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, fill, NULL);
    mprotect(page, 4096, PROT_READ);
    pthread_join(thread, NULL);
}
