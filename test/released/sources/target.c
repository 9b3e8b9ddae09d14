/* A fuzz target. The input names a case. */
#include "cases.h"

#include <stdint.h>

static atomic_int count, flag;
static int plain;

static void bump(void) {
    for (int i = 0; i < 3; i++) count = count + 1;
}

static void publish(void) {
    atomic_store_explicit(&count, 1, memory_order_relaxed);
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
}

static void subscribe(void) {
    if (atomic_load_explicit(&flag, memory_order_relaxed)) assert(atomic_load_explicit(&count, memory_order_relaxed));
}

static void bump_plain(void) { plain++; }

/* Inputs are compared by hash, so that libFuzzer cannot turn one case's input into another's. */
static uint64_t hash(const void *data, size_t size) {
    uint64_t sum = 1;
    for (size_t i = 0; i < size; i++) sum = (sum ^ ((const uint8_t *)data)[i]) * 0x9e3779b97f4a7c15;
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t name = hash(data, size);
    count = flag = plain = 0;
    if (name == hash("lost_update", 11)) together(bump, bump), assert(count != 2);
    if (name == hash("stale_read", 10)) together(publish, subscribe);
    if (name == hash("points", 6)) together(bump_plain, bump_plain), assert(plain == 2);
    return 0;
}
