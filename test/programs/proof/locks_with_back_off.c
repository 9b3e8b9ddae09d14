// Tries that fail only in turns that wait do not stop a proof, though such turns hold the locks that are tried.
// expect: clean
// cflags: -O0
// options: --strategy=systematic
// summary: .complete and .proof.graphs > 0
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static int transfers;

static void *transfer(void *arg) {
    pthread_mutex_t *from = &locks[arg != NULL], *to = &locks[arg == NULL];
    for (;;) {
        pthread_mutex_lock(from);
        if (!pthread_mutex_trylock(to)) break;
        pthread_mutex_unlock(from);
    }
    transfers++;
    pthread_mutex_unlock(to);
    pthread_mutex_unlock(from);
    return NULL;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, transfer, &transfers);
    transfer(NULL);
    pthread_join(thread, NULL);
    assert(transfers == 2);
}
