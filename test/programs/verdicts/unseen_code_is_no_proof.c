// A library that was not instrumented may do anything between two steps, so no search that calls it is complete.
// expect: clean
// library: cc
// cflags: -L. -lpart -Wl,-rpath,.
// options: --strategy=systematic
// summary: .exhausted and (.complete | not) and .bound == "code that was not instrumented"
#include <pthread.h>

int next_number(void);

#ifdef LIBRARY
int next_number(void) {
    static int last;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}
#else
static void *draw(void *number) {
    *(int *)number = next_number();
    return NULL;
}

int main(void) {
    int first, second;
    pthread_t thread;
    pthread_create(&thread, NULL, draw, &first);
    draw(&second);
    pthread_join(thread, NULL);
    return first == second;
}
#endif
