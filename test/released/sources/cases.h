/* What the C sources here share: the first argument names a case, and most cases run two threads. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct test_case {
    const char *name;
    void (*run)(void);
};

static void *call(void *function) {
    ((void (*)(void))function)();
    return NULL;
}

static pthread_t start(void (*function)(void)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, call, (void *)function)) abort();
    return thread;
}

static void together(void (*first)(void), void (*second)(void)) {
    pthread_t one = start(first), other = start(second);
    pthread_join(one, NULL);
    pthread_join(other, NULL);
}

#define CASE(name) {#name, name}
#define MAIN(...)                                                                                                      \
    int main(int argc, char **argv) {                                                                                  \
        static const struct test_case cases[] = {__VA_ARGS__};                                                         \
        for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)                                         \
            if (!strcmp(argv[1], cases[i].name)) return cases[i].run(), 0;                                             \
        return 64;                                                                                                     \
    }
