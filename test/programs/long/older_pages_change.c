// Threads commit, protect, purge, replace and unmap pages that were there before the first thread. Each execution finds
// them as they were.
// expect: clean
// isolation: rewind
// alone: yes
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS };
static char *reserved, *filled, *on_heap;
static _Alignas(PAGE) char data[PAGE] = {7};
static atomic_int turns;

/* The kernel tells whether it may be written. */
static void write_and_protect(char *page, char was) {
    assert(!mprotect(page, PAGE, PROT_READ) && *page == was && uname((struct utsname *)page) == -1);
    assert(!mprotect(page, PAGE, RW) && !uname((struct utsname *)page) && !mprotect(page, PAGE, PROT_NONE));
}

static void *change(void *unused) {
    turns++;
    assert(uname((struct utsname *)reserved) == -1);
    assert(!mprotect(reserved, 512 * PAGE, RW) && !reserved[0] && !reserved[300 * PAGE]);
    reserved[0] = reserved[300 * PAGE] = 1;
    for (int i = 0; i < 4; i++) assert(filled[i * PAGE] == 1);
    filled[1] = 2;
    assert(!madvise(filled, PAGE, MADV_DONTNEED) && !filled[0] && !madvise(filled + PAGE, PAGE, MADV_FREE));
    assert(mmap(filled + 2 * PAGE, PAGE, RW, PRIVATE | MAP_FIXED, -1, 0) != MAP_FAILED && !filled[2 * PAGE]);
    assert(!munmap(filled + 3 * PAGE, PAGE));
    write_and_protect(filled + 4 * PAGE, 0);
    write_and_protect(data, 7);
    write_and_protect(on_heap, 5);
    char *newer = aligned_alloc(PAGE, PAGE);
    *newer = 3;
    write_and_protect(newer, 3);
    return unused;
}

int main(void) {
    reserved = mmap(NULL, 1024 * PAGE, PROT_NONE, PRIVATE, -1, 0);
    filled = mmap(NULL, 5 * PAGE, RW, PRIVATE, -1, 0);
    for (int i = 0; i < 4; i++) filled[i * PAGE] = 1;
    *(on_heap = aligned_alloc(PAGE, PAGE)) = 5;
    pthread_t thread;
    pthread_create(&thread, NULL, change, NULL);
    turns++;
    pthread_join(thread, NULL);
}
