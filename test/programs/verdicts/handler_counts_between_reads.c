// A handler reads a counter before it writes it, and may do so between two reads by its own thread.
// expect: assertion
#include <assert.h>
#include <pthread.h>
#include <signal.h>

static volatile sig_atomic_t reloads;
static pthread_t main_thread;

static void count(int number) { reloads++; }

static void *ask_for_reload(void *unused) {
    static _Atomic int requests;
    requests++;
    pthread_kill(main_thread, SIGHUP);
    return unused;
}

int main(void) {
    pthread_t thread;
    main_thread = pthread_self();
    (void)signal(SIGHUP, count);
    pthread_create(&thread, NULL, ask_for_reload, NULL);
    int before = reloads, after = reloads;
    pthread_join(thread, NULL);
    assert(before == after);
}
