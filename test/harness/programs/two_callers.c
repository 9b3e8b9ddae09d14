// A fuzz target whose helper races, called by one of two functions as the input says.
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

int counts[2];

__attribute__((noinline)) static void bump(int *count) { ++*count; }

static void *known_caller(void *unused) { return bump(&counts[0]), unused; }
static void *other_caller(void *unused) { return bump(&counts[1]), unused; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, size && *data == 'o' ? other_caller : known_caller, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    return 0;
}
