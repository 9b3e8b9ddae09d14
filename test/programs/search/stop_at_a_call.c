// The only stop point is a function that has no step of its own, so calling it must be one.
// expect: assertion
// options: --strategy=random --stop-at=audit
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int balance;
static _Thread_local volatile int audits;

__attribute__((noinline)) static void audit(void) { audits++; }

static void *deposit(void *arg) {
    int before = balance;
    audit();
#ifdef FIXED
    before = balance++;
#else
    balance = before + 1;
#endif
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, deposit, NULL);
    deposit(NULL);
    pthread_join(thread, NULL);
    assert(balance == 2);
}
