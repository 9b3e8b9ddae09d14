// main runs five short child processes, one after another, while a second thread counts until it is told to stop.
// expect: clean
// options: --runs=200
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool stop;
static atomic_long ticks;

static void *count(void *arg) {
    while (!atomic_load(&stop)) atomic_fetch_add(&ticks, 1);
    return arg;
}

int main(void) {
    pthread_t t;
    pthread_create(&t, NULL, count, NULL);
    for (int job = 0; job < 5; job++) {
        pid_t child = fork();
        if (child == 0) _exit(0);
        waitpid(child, NULL, 0);
    }
    atomic_store(&stop, 1);
    pthread_join(t, NULL);
}
