// Pairs of actions that ThreadSanitizer has been told about, or that use volatile or assembly. See pairs.h.
#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#define UNSANITIZED __attribute__((no_sanitize_thread))
#define SEPARATE __attribute__((noinline))
enum { READ_LOCK = 1 << 3, TRY_LOCK = 1 << 4, TRY_LOCK_FAILED = 1 << 5 };
void AnnotateIgnoreWritesBegin(const char *, int), AnnotateIgnoreWritesEnd(const char *, int);
void __tsan_mutex_pre_lock(void *, unsigned), __tsan_mutex_post_lock(void *, unsigned, int);
int __tsan_mutex_pre_unlock(void *, unsigned);
void __tsan_mutex_post_unlock(void *, unsigned);

int shared, seen, inside, ready, *block;
static volatile int flag;
static atomic_int finished, word;

UNSANITIZED static void set(int value) { shared = value; }
SEPARATE static void set_checked(int value) { shared = value; }
static void set_inline(void) { shared = 3; }
UNSANITIZED SEPARATE static void call_checked(void) { set_inline(); }
SEPARATE static void set_listed(int value) { shared = value; }
static void barrier(void) { __asm__ volatile("" ::: "memory"); }
static void ignore(void) { AnnotateIgnoreWritesBegin(__FILE__, __LINE__); }
static void heed(void) { AnnotateIgnoreWritesEnd(__FILE__, __LINE__); }

static void count(void) {
    ignore();
    shared = shared + 1;
    heed();
    if (++finished == 2) assert(shared == 2);
}

static void use_freed(void) {
    free(block = malloc(sizeof *block));
    ignore();
    *block = 1;
    heed();
}

// It excludes, but orders nothing by itself.
static void critical(unsigned before, unsigned after) {
    __tsan_mutex_pre_lock(&word, before);
    inside = 1;
    while (atomic_exchange_explicit(&word, 1, memory_order_relaxed)) continue;
    __tsan_mutex_post_lock(&word, after, 0);
    set_checked(1);
    __tsan_mutex_pre_unlock(&word, before);
    atomic_store_explicit(&word, 0, memory_order_relaxed);
    __tsan_mutex_post_unlock(&word, before);
}

static void write_twice(void) {
    shared = 1;
    barrier();
    flag = 1;
    barrier();
    shared = 2;
}

static void read_after_flag(void) {
    while (!flag) continue;
    barrier();
    seen = shared;
}

static void publish(int has_barrier) {
    set_checked(1);
    if (has_barrier) barrier();
    __atomic_store_n(&ready, 1, __ATOMIC_RELAXED);
}

static void consume(void) {
    while (!__atomic_load_n(&ready, __ATOMIC_RELAXED)) continue;
    barrier();
    seen = shared;
}

#define PAIRS(X)                                                                                                       \
    X(fails_barriers, publish(1), consume())                                                                           \
    X(fails_one_barrier, publish(0), consume())                                                                        \
    X(unsanitized, set(1), set_checked(2))                                                                             \
    X(racy_beside_unsanitized, set(1); barrier(); shared = 3, set_checked(2))                                          \
    X(racy_called_by_unsanitized, call_checked(), set_checked(2))                                                      \
    X(ignored, ignore(); ignore(); heed(); set_checked(1); heed(), set_checked(2))                                     \
    X(racy_after_ignored, ignore(); set_checked(1); heed(); set_checked(3), set_checked(2))                            \
    X(mutex, critical(0, 0), critical(0, 0))                                                                           \
    X(reader_and_writer, critical(READ_LOCK, READ_LOCK), critical(0, 0))                                               \
    X(racy_readers, critical(READ_LOCK, READ_LOCK), critical(READ_LOCK, READ_LOCK))                                    \
    X(racy_failed_try, critical(TRY_LOCK, TRY_LOCK | TRY_LOCK_FAILED), critical(0, 0))                                 \
    X(fails_lost_update, count(), count())                                                                             \
    X(fails_freed, use_freed(), barrier())                                                                             \
    X(fails_unless_listed, set_listed(1), set_checked(2))                                                              \
    X(fails_unless_atomic, set_checked(1); barrier(); flag = 1, read_after_flag())                                     \
    X(fails_second_write, write_twice(), read_after_flag())
#include "pairs.h"
