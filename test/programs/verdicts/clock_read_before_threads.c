// Where a clock stands in its second is no choice before the first thread, so the search may not claim a proof.
// expect: clean
// options: --strategy=systematic
// summary: (.complete | not) and (.bound | test("phase"))
#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct timespec began;

static void *work(void *unused) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t thread;
    clock_gettime(CLOCK_REALTIME, &began);
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    pthread_join(thread, NULL);
}
