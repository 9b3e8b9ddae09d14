// A test runner starts itself again in a child process for each test, and waits for the child on a helper
// thread. The one test has two threads that add to a counter with no lock. The race must be reported; a
// pass that comes from searching only the runner's own two threads is wrong.
// expect: data-race
// options: --runs=200
// fixed: -DFIXED
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int counter, status = -1;

static void *add(void *arg) {
#ifdef FIXED
    pthread_mutex_lock(&lock);
#endif
    counter++;
#ifdef FIXED
    pthread_mutex_unlock(&lock);
#endif
    return arg;
}

static int the_test(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    pthread_join(thread, NULL);
    return counter == 0;
}

static void *reap(void *child) {
    waitpid(*(pid_t *)child, &status, 0);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc > 1) return the_test();
    pid_t child = fork();
    if (child == 0) {
        execl(argv[0], argv[0], "the_test", (char *)NULL);
        _exit(127);
    }
    pthread_t reaper;
    pthread_create(&reaper, NULL, reap, &child);
    pthread_join(reaper, NULL);
    return status != 0;
}
