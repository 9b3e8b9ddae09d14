// In one schedule an index is past the end of a global. AddressSanitizer is set to report and go on; its report is
// still a finding, as a recoverable one of UndefinedBehaviorSanitizer's is.
// expect: crash
// cflags: -fsanitize=address -fsanitize-recover=address
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

const char *__asan_default_options(void) { return "halt_on_error=0:symbolize=0"; }

int table[4];
static atomic_int next;

static void *advance(void *arg) {
    next = 4;
    return arg;
}

int main(void) {
    pthread_t t;
    pthread_create(&t, NULL, advance, NULL);
    printf("%d\n", table[next]);
    pthread_join(t, NULL);
}
