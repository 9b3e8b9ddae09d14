/* One copy races with many stores; and one of those, with a read elsewhere. */
#include <pthread.h>

struct {
    volatile long a, b, c, d, e, f;
} state, copy;
long seen;

__attribute__((noinline)) static void copy_state(void) { copy = state; }

static void *update(void *unused) {
    state.a = 1;
    state.b = 2;
    state.c = 3;
    state.d = 4;
    state.e = 5;
    state.f = 6;
    return unused;
}

int main(int count, char **words) {
    (void)words;
    pthread_t thread;
    pthread_create(&thread, NULL, update, NULL);
    copy_state();
    if (count > 1) seen = state.f;
    pthread_join(thread, NULL);
}
