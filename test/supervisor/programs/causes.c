/* Faults whose causes differ, chosen by the argument. The test finds lines by the words in their comments. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static atomic_int balance, noise, done[2], open;
static int plain, cells[2];
static volatile int count = 2;

static void take(pthread_mutex_t *mutex) { pthread_mutex_lock(mutex); /* wrapper */ }

static void *lose_update(void *unused) {
    noise++;
#ifdef GUARDED
    pthread_mutex_lock(&first);
#endif
    int seen = balance; /* load */
    noise++;
#ifndef SKIPPING
    balance = seen + 1; /* store */
#endif
    (void)seen;
#ifdef GUARDED
    pthread_mutex_unlock(&first);
#endif
    return unused;
}

static void *open_late(void *is_main) {
    noise++;
    noise++;
    if (!is_main) open = 1;        /* opening */
    int seen = is_main ? open : 1; /* look */
#ifndef TOLERANT
    assert(seen);
#endif
    (void)seen;
    return NULL;
}

static void *lock_one_side(void *is_main) {
    if (is_main) take(&first); /* taking */
    plain++;
    if (is_main) pthread_mutex_unlock(&first);
    return NULL;
}

static void *lock_crosswise(void *is_main) {
    pthread_mutex_lock(is_main ? &first : &second); /* outer */
    pthread_mutex_lock(is_main ? &second : &first); /* inner */
    pthread_mutex_unlock(&first);
    pthread_mutex_unlock(&second);
    return NULL;
}

static void *fill_cells(void *is_main) {
    for (int i = 0; is_main && i < count; i++) {
        cells[i] = 7;
        atomic_store_explicit(&done[i], 1, memory_order_relaxed); /* publishing */
    }
    if (!is_main && atomic_load_explicit(&done[0], memory_order_acquire)) cells[0]++;
    return NULL;
}

int main(int argc, char **argv) {
    const char *name = argv[argc - 1];
    void *(*run)(void *) = !strcmp(name, "lost")    ? lose_update
                           : !strcmp(name, "late")  ? open_late
                           : !strcmp(name, "side")  ? lock_one_side
                           : !strcmp(name, "cross") ? lock_crosswise
                                                    : fill_cells;
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    run(&thread);
    pthread_join(thread, NULL);
#ifndef SKIPPING
    assert(run != lose_update || balance == 2);
#endif
}
