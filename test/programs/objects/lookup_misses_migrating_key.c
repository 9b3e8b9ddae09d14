// A map moves its entries from a young table to an old one. A lookup that asks the old table first and the young
// one second can miss a key that was there all along.
// expect: not-linearizable
// fixed: -DFIXED
#include <pthread.h>
#include <rf/rf.h>
#include <stdatomic.h>

enum { KEYS = 2 };
struct map {
    pthread_mutex_t writers;
    atomic_int young[KEYS], old[KEYS];
};

static void *create(void) {
    struct map *map = calloc(1, sizeof *map);
    pthread_mutex_init(&map->writers, NULL);
    return map;
}

static long insert(void *object, long key) {
    struct map *map = object;
    pthread_mutex_lock(&map->writers);
    map->young[key] = 1;
    pthread_mutex_unlock(&map->writers);
    return 0;
}

static long migrate(void *object, long unused) {
    struct map *map = object;
    pthread_mutex_lock(&map->writers);
    for (int key = 0; key < KEYS; key++) {
        if (!map->young[key]) continue;
        map->old[key] = 1;
        map->young[key] = 0;
    }
    pthread_mutex_unlock(&map->writers);
    return 0;
}

static long contains(void *object, long key) {
    struct map *map = object;
#ifdef FIXED
    return map->young[key] || map->old[key];
#else
    return map->old[key] || map->young[key];
#endif
}

int main(void) {
    static const struct rf_operation operations[] = {
        {"insert", insert, .keys = KEYS}, {"migrate", migrate, .keys = 1}, {"contains", contains, .keys = KEYS}};
    rf_check_linearizable(create, free, operations, 3);
}
