// A cache gives a page back to the kernel while another thread fills it, so a store that has just been made is gone.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

static void *fill(void *page) {
    volatile char *first = page;
    *first = 1;
    assert(*first == 1);
    return NULL;
}

int main(void) {
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, fill, page);
    madvise(page, PAGE, MADV_DONTNEED);
    pthread_join(thread, NULL);
}
