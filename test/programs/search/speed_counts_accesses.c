// One thread takes more steps than any ratio of speeds allows before the other's first. The other is as busy, though
// with plain accesses.
// expect: assertion
// options: --strategy=speed --long=whole
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WORK = 30000 };
static atomic_int done, progress;
int cells[WORK];

static void *compute(void *arg) {
    for (int i = 0; i < WORK; i++) cells[i * 7 % WORK] += i;
    done = 1;
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, compute, NULL);
    for (int i = 0; i < WORK; i++) progress++;
    assert(done);
    pthread_join(thread, NULL);
}
