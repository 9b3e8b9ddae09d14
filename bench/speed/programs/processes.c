/* processes pair: two processes share a mutex and a counter, in 30 events.
 * processes test: two threads do the same. With `fork` or `exec`, a runner has four children run that test. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 5, TESTS = 4 };

struct state {
    pthread_mutex_t lock;
    atomic_int turns;
    int count;
};

static void *work(void *argument) {
    struct state *state = argument;
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&state->lock);
        state->count++;
        pthread_mutex_unlock(&state->lock);
        state->turns++;
    }
    return NULL;
}

static int pair(void) {
    struct state *state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&state->lock, &attributes);
    pid_t child = fork();
    work(state);
    if (!child) _exit(0);
    waitpid(child, NULL, 0);
    return state->count != 2 * ROUNDS;
}

static int test(void) {
    static struct state state = {.lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t thread;
    pthread_create(&thread, NULL, work, &state);
    work(&state);
    pthread_join(thread, NULL);
    return state.count != 2 * ROUNDS;
}

int main(int argc, char **argv) {
    if (argc < 2 || !strcmp(argv[1], "pair")) return pair();
    if (!strcmp(argv[1], "test")) return test();
    int status = 0;
    for (int i = 0; i < TESTS && !status; i++) {
        pid_t child = fork();
        if (!child && !strcmp(argv[1], "exec")) execl(argv[0], argv[0], "test", (char *)NULL);
        if (!child) exit(test());
        waitpid(child, &status, 0);
    }
    return status != 0;
}
