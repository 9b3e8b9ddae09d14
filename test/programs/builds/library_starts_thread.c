// A library's constructor starts a thread, so each execution begins inside dlopen, with the loader's lock held.
// expect: clean
// library: rf-cc
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>

#ifdef LIBRARY
static pthread_t thread;

static void *look_up(void *name) { return dlsym(RTLD_DEFAULT, name); }

__attribute__((constructor)) static void start(void) { pthread_create(&thread, NULL, look_up, "puts"); }

void finish(void) { pthread_join(thread, NULL); }
#else
int main(void) {
    void *library = dlopen("./libpart.so", RTLD_NOW);
    assert(library);
    ((void (*)(void))dlsym(library, "finish"))();
}
#endif
