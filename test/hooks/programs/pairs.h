// A program defines PAIRS(X), with rows X(name, one thread's action, another's), and then includes this.
// Without arguments it lists the names. With one it runs that pair, and with two it does so under a lock.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define ACTIONS(name, first, second)                                                                                   \
    static void name##_first(void) { first; }                                                                          \
    static void name##_second(void) { second; }
PAIRS(ACTIONS)

typedef void action(void);
#define ROW(name, first, second) {#name, {name##_first, name##_second}},
static struct {
    const char *name;
    action *actions[2];
} pairs[] = {PAIRS(ROW)};

static pthread_mutex_t pair_lock = PTHREAD_MUTEX_INITIALIZER;
static int is_locked;

static void *act(void *what) {
    if (is_locked) pthread_mutex_lock(&pair_lock);
    (*(action **)what)();
    if (is_locked) pthread_mutex_unlock(&pair_lock);
    return NULL;
}

int main(int argc, char **argv) {
    is_locked = argc > 2;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (argc < 2) puts(pairs[i].name);
        if (argc < 2 || strcmp(argv[1], pairs[i].name) != 0) continue;
        pthread_t threads[2];
        for (int t = 0; t < 2; t++) pthread_create(&threads[t], NULL, act, &pairs[i].actions[t]);
        for (int t = 0; t < 2; t++) pthread_join(threads[t], NULL);
    }
}
