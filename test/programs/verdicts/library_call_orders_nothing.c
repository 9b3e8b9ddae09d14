// The reader sees a flag with a relaxed load, and logs through a library before it reads the data. The library was
// never told of the flag, so it cannot have acquired it.
// expect: data-race
// fixed: -DFIXED
// library: cc
// cflags: -L. -lpart -Wl,-rpath,.
#include <pthread.h>
#include <stdatomic.h>

struct log {
    int lines;
};
void log_line(struct log *log, const char *text);
void await_flag(atomic_int *flag);

#ifdef LIBRARY
void log_line(struct log *log, const char *text) { log->lines += *text != 0; }
void await_flag(atomic_int *flag) {
    while (!atomic_load_explicit(flag, memory_order_acquire)) continue;
}
#else
static struct log journal;
static atomic_int flag;
int data, copy;

static void *publish(void *unused) {
    data = 1;
    atomic_store_explicit(&flag, 1, memory_order_release);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, publish, NULL);
    if (atomic_load_explicit(&flag, memory_order_relaxed)) {
#ifdef FIXED
        await_flag(&flag);
#endif
        log_line(&journal, "ready");
        copy = data;
    }
    pthread_join(thread, NULL);
}
#endif
