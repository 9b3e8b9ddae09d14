// main relies on something that a new thread does as its first act, and that is neither memory nor a lock.
// expect: assertion|crash
// variant: -DNAME
// variant: -DPAGE
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_t main_thread;
static char *page;

static void *prepare(void *unused) {
#if defined(NAME)
    pthread_setname_np(main_thread, "server");
#elif defined(PAGE)
    (void)mmap(page, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
#else
    (void)signal(SIGPIPE, SIG_IGN);
#endif
    return unused;
}

int main(void) {
    pthread_t thread;
    int ends[2];
    pipe(ends);
    close(ends[0]);
    main_thread = pthread_self();
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_create(&thread, NULL, prepare, NULL);
#if defined(NAME)
    char name[16];
    pthread_getname_np(main_thread, name, sizeof name);
    assert(!strcmp(name, "server"));
#elif defined(PAGE)
    *page = 1;
#else
    write(ends[1], "x", 1);
#endif
    pthread_join(thread, NULL);
}
