// With -DLIBRARY, a counter that takes its lock if asked, and a thread of its own. Otherwise its user, whose arguments
// are how to load it and what to do.
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef LIBRARY

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int calls;
static int total;

void *racy(void *unused) {
    total++;
    return unused;
}

void *locked(void *unused) {
    char *name = strdup("a block of libc's");
    assert(++calls == 1);
    pthread_mutex_lock(&lock);
    total += *name;
    pthread_mutex_unlock(&lock);
    free(name);
    return unused;
}

void in_thread(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_detach(thread);
}

#ifdef SEMAPHORES
#include <semaphore.h>
int take(sem_t *semaphore) { return sem_trywait(semaphore); }
#endif

#else

static void *(*work)(void *);

/* A campaign passes only if its threads run instrumented code. */
static void *do_work(void *unused) { return work(unused); }

int main(int argc, char **argv) {
    assert(argc == 3);
    void *part = !strcmp(argv[1], "linked")    ? RTLD_DEFAULT
                 : !strcmp(argv[1], "dlmopen") ? dlmopen(LM_ID_NEWLM, "./libpart.so", RTLD_LAZY)
                 : !strcmp(argv[1], "deep")    ? dlopen("./libpart.so", RTLD_LAZY | RTLD_DEEPBIND)
                                               : dlopen("./libpart.so", RTLD_LAZY);
    work = (void *(*)(void *))dlsym(part, argv[2]);
    void (*in_thread)(void *(*)(void *)) = (void (*)(void *(*)(void *)))dlsym(part, "in_thread");
    in_thread(do_work);
    in_thread(do_work);
    work(NULL);
}

#endif
