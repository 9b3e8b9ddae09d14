// A program starts itself again as its peer. Both map one file, at whatever address, and take its two process-shared
// mutexes in opposite orders.
// expect: deadlock
// options: --runs=200
// fixed: -DFIXED
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static void take_both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    pthread_mutex_lock(second);
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}

int main(int argc, char **argv) {
    int is_peer = argc > 1, file = open("locks", O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, 4096)) return 1;
    if (is_peer) mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_t *locks = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (is_peer) {
#ifdef FIXED
        take_both(&locks[0], &locks[1]);
#else
        take_both(&locks[1], &locks[0]);
#endif
        return 0;
    }
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    for (int i = 0; i < 2; i++) pthread_mutex_init(&locks[i], &shared);
    pid_t peer;
    if (posix_spawn(&peer, argv[0], NULL, NULL, (char *[]){argv[0], "peer", NULL}, environ)) return 1;
    take_both(&locks[0], &locks[1]);
    waitpid(peer, NULL, 0);
    return unlink("locks");
}
