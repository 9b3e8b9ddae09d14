/* One helper fails for many callers of which a suppression knows, and with the argument "fresh" for one more. With
 * "variables" it races on two variables from one call. */
#include <assert.h>
#include <pthread.h>
#include <rf/rf.h>

#define HELPER __attribute__((noinline)) static

enum { KNOWN = 48 };
int hits, balance, *volatile counters[] = {&hits, &balance, NULL};
static volatile int failed;

HELPER void bump(int *counter) { ++*counter; }

static void *bump_all(void *unused) {
    for (int i = 0; counters[i]; i++) bump(counters[i]);
    return unused;
}

static void *idle(void *unused) { return unused; }

HELPER void check(void) { assert(failed); }
HELPER void fresh(void) { check(), failed = 1; }
HELPER void known(unsigned depth) { depth ? known(depth - 1) : check(), failed = 1; }

int main(int count, char **words) {
    char mode = *words[count - 1];
    pthread_t thread;
    pthread_create(&thread, NULL, mode == 'v' ? bump_all : idle, NULL);
    if (mode == 'v') bump_all(NULL);
    pthread_join(thread, NULL);
    unsigned choice = mode == 'v' ? 0 : rf_choose(KNOWN + 2);
    if (choice && choice <= KNOWN) known(choice);
    if (choice > KNOWN && mode == 'f') fresh();
}
