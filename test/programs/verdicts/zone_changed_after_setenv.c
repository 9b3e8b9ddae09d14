// A thread sets the time zone and converts a date, and another sets the zone in between.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static void *convert(void *unused) {
    setenv("TZ", "UTC0", 1);
    assert(mktime(&(struct tm){.tm_year = 70, .tm_mday = 1}) == 0);
    return unused;
}

int main(void) {
    pthread_t thread;
    setenv("TZ", "UTC0", 1);
    pthread_create(&thread, NULL, convert, NULL);
    setenv("TZ", "EST5", 1);
    pthread_join(thread, NULL);
}
