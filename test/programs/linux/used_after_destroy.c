// main destroys an object too early, and a thread that it starts afterwards uses it. Initializing it again, by a call
// or by assignment, makes it good.
// expect: sync-misuse
// fixed: -DFIXED
// variant: -DCONDITION
// variant: -DRWLOCK
// variant: -DSPIN_LOCK
#include <pthread.h>
#include <semaphore.h>

#if defined CONDITION
static pthread_cond_t object;
static void make(void) { object = (pthread_cond_t)PTHREAD_COND_INITIALIZER; }
static void destroy(void) { pthread_cond_destroy(&object); }
static void use(void) { pthread_cond_signal(&object); }
#elif defined RWLOCK
static pthread_rwlock_t object;
static void make(void) { object = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER; }
static void destroy(void) { pthread_rwlock_destroy(&object); }
static void use(void) { pthread_rwlock_rdlock(&object), pthread_rwlock_unlock(&object); }
#elif defined SPIN_LOCK
static pthread_spinlock_t object;
static void make(void) { pthread_spin_init(&object, 0); }
static void destroy(void) { pthread_spin_destroy(&object); }
static void use(void) { pthread_spin_lock(&object), pthread_spin_unlock(&object); }
#else
static sem_t object;
static void make(void) { sem_init(&object, 0, 0); }
static void destroy(void) { sem_destroy(&object); }
static void use(void) { sem_post(&object), sem_wait(&object); }
#endif

static void *work(void *unused) {
    use();
    return unused;
}

int main(void) {
    pthread_t thread;
    make();
    destroy();
#ifdef FIXED
    make();
#endif
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}
