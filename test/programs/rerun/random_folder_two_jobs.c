// A correct test names its scratch folder with 64 random bits. Two workers must not be handed the same name.
// expect: clean
// options: --jobs=2
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int counter;

static void *increment(void *arg) {
    counter++;
    return arg;
}

int main(void) {
    unsigned long long bits;
    assert(getrandom(&bits, sizeof bits, 0) == sizeof bits);
    char name[32];
    snprintf(name, sizeof name, "test-%016llx", bits);
    assert(mkdir(name, 0700) == 0);
    pthread_t t;
    pthread_create(&t, NULL, increment, NULL);
    increment(NULL);
    pthread_join(t, NULL);
    assert(rmdir(name) == 0);
}
