// A lock is set up on first use and announced by a relaxed flag. That its maker has held it since orders nothing.
// expect: data-race
// fixed: -DFIXED
#include <pthread.h>
#include <stdatomic.h>

#ifdef FIXED
#define ORDER memory_order_seq_cst
#else
#define ORDER memory_order_relaxed
#endif

static pthread_mutex_t lock;
static atomic_bool is_made;

static void *make(void *unused) {
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_lock(&lock);
    atomic_store_explicit(&is_made, 1, ORDER);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, make, NULL);
    if (atomic_load_explicit(&is_made, ORDER)) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    pthread_join(thread, NULL);
}
