// A pending cancellation acts in these calls, though they do not wait.
// expect: clean
// alone: yes
// variant: -DCALL=fsync(1)
// variant: -DCALL=fcntl(0,F_SETLKW,&(struct/**/flock){.l_type=F_UNLCK})
// variant: -DCALL=pread(0,&unused,0,0)
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#ifndef CALL
#define CALL open("/dev/null", O_RDONLY)
#endif

static void *work(void *unused) {
    pthread_cancel(pthread_self());
    (void)CALL;
    return unused;
}

int main(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, &result);
    assert(result == PTHREAD_CANCELED);
}
