// Pairs of actions that order themselves, or fail to, by inline assembly. See pairs.h.
#include <assert.h>
#include <stdint.h>

int shared;
static int word;
static uint32_t bits[4];
static _Alignas(16) uint64_t wide[2];
static _Alignas(8) uint32_t halves[2];

static void add(int *number) { __asm__ volatile("lock; incl %0" : "+m"(*number) : : "memory"); }
static void put(int *place, int value) { __asm__ volatile("movl %1, %0" : "=m"(*place) : "ir"(value) : "memory"); }

static void with_exchange(void) {
    for (int old = 1; old; __builtin_ia32_pause()) __asm__ volatile("xchg %0, %1" : "+r"(old), "+m"(word) : : "memory");
    shared++;
    put(&word, 0);
}

// The flag must outlive the hook between the two instructions.
static void with_bit(int number) {
    for (char was_set = 1; was_set;)
        __asm__ volatile("lock btsl %2, %1; setc %0" : "=q"(was_set), "+m"(bits) : "D"(number) : "memory", "cc");
    shared++;
    __asm__ volatile("lock btrl %1, %0" : "+m"(bits) : "Ir"(number) : "memory", "cc");
}

#define SWAP_PAIR(instruction, pair, from, to)                                                                         \
    for (char done = 0; !done;) {                                                                                      \
        __typeof__(*(pair)) low = from, high = 2 * (from);                                                             \
        __asm__ volatile("lock " instruction " %1; setz %0"                                                            \
                         : "=q"(done), "+m"(pair), "+a"(low), "+d"(high)                                               \
                         : "b"((__typeof__(low))(to)), "c"((__typeof__(low))(2 * (to)))                                \
                         : "memory", "cc");                                                                            \
    }
#define WITH_PAIR(instruction, pair)                                                                                   \
    SWAP_PAIR(instruction, pair, 0, 1) shared++;                                                                       \
    SWAP_PAIR(instruction, pair, 1, 0)

static void count_on_stack(void) {
    int own = 0;
    add(&own);
    assert(own == 1);
}

#define PAIRS(X)                                                                                                       \
    X(exchange, with_exchange(), with_exchange())                                                                      \
    X(same_bit, with_bit(70), with_bit(70))                                                                            \
    X(racy_far_bits, with_bit(6), with_bit(70))                                                                        \
    X(eight_bytes, WITH_PAIR("cmpxchg8b", halves), WITH_PAIR("cmpxchg8b", halves))                                     \
    X(sixteen_bytes, WITH_PAIR("cmpxchg16b", wide), WITH_PAIR("cmpxchg16b", wide))                                     \
    X(on_stack, count_on_stack(), count_on_stack())                                                                    \
    X(racy_beside_locked, add(&shared), shared = 2)
#include "pairs.h"
