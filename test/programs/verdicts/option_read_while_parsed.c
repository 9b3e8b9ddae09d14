// A worker is started before the options are parsed, and assumes that parsing has yet to begin. Without PIE, getopt's
// variables lie in the executable.
// expect: assertion
// variant: -fno-pie -no-pie
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

static void *work(void *unused) {
    assert(optind == 1);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    getopt(2, (char *[]){"tool", "-v", NULL}, "v");
    pthread_join(thread, NULL);
}
