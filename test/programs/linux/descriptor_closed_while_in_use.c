// main closes the log before it has joined the thread that writes to it. The write may fail, or reach whatever file
// gets that number next.
// expect: data-race
// fixed: -DFIXED
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static int log_fd;

static void *say_goodbye(void *arg) {
    (void)!write(log_fd, "bye\n", 4);
    return arg;
}

int main(void) {
    pthread_t t;
    log_fd = open("/dev/null", O_WRONLY);
    pthread_create(&t, NULL, say_goodbye, NULL);
#ifdef FIXED
    pthread_join(t, NULL);
    close(log_fd);
#else
    close(log_fd);
    pthread_join(t, NULL);
#endif
}
