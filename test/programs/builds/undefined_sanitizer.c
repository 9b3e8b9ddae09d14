// In one order of two threads a sum overflows, which UndefinedBehaviorSanitizer reports and would then let pass.
// expect: crash
// fixed: -DPEAK=1
// cflags: -fsanitize=undefined
// variant: -fsanitize=address -fno-sanitize-recover=all
// options: --runs=100
// needs: libclang-rt-N-dev
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef PEAK
#define PEAK INT_MAX
#endif

static atomic_int level;

static void *surge(void *arg) {
    level = PEAK;
    level = 0;
    return arg;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, surge, NULL);
    level = level + 1;
    pthread_join(other, NULL);
}
