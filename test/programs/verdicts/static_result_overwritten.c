// Two threads each format a date. gmtime answers in one buffer, which the other's call may overwrite before it is read.
// expect: assertion
// fixed: -DFIXED
// options: --races=off
// variant: -DPRINTED
// variant: -DREREAD
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static void *check_year(void *year) {
    time_t seconds = (*(int *)year - 1970) * 366L * 24 * 3600;
#ifdef FIXED
    const struct tm *date = gmtime_r(&seconds, &(struct tm){0});
#else
    const struct tm *date = gmtime(&seconds);
#endif
#if defined(PRINTED)
    char text[8];
    strftime(text, sizeof text, "%Y", date);
    assert(atoi(text) == *(int *)year);
#elif defined(REREAD)
    const volatile int *shown = &date->tm_year;
    int first = *shown;
    assert(*shown == first);
#else
    assert(1900 + date->tm_year == *(int *)year);
#endif
    return NULL;
}

int main(void) {
    int years[] = {1970, 2000};
    pthread_t thread;
    pthread_create(&thread, NULL, check_year, &years[0]);
    check_year(&years[1]);
    pthread_join(thread, NULL);
}
