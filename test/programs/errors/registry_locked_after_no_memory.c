// Registering a file type allocates an entry under the registry's mutex. When memory runs out the function reports the
// error but keeps the mutex, and every later caller hangs.
// expect: deadlock
// options: --faults=alloc
// fixed: -DFIXED
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct entry {
    struct entry *next;
    int type;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

static int register_type(int type) {
    pthread_mutex_lock(&lock);
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) {
#ifdef FIXED
        pthread_mutex_unlock(&lock);
#endif
        return ENOMEM;
    }
    *entry = (struct entry){entries, type};
    entries = entry;
    pthread_mutex_unlock(&lock);
    return 0;
}

static void *open_database(void *unused) {
    if (register_type(1) == 0) register_type(2);
    return unused;
}

int main(void) {
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, open_database, NULL) == 0;
    register_type(3);
    if (started) pthread_join(thread, NULL);
    pthread_mutex_lock(&lock);
    for (struct entry *next; entries; entries = next) {
        next = entries->next;
        free(entries);
    }
    pthread_mutex_unlock(&lock);
    return 0;
}
