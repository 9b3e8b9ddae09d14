// Prints what the processor's instructions read, in each way to write them, and checks what is certain of that.
// cflags: -mrdrnd -mrdseed -mrdpid
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#ifndef __clang__
#define __builtin_readcyclecounter __rdtsc
#endif

void *read_all(void *unused);

#ifndef USER
static uint64_t by_halves(void) {
    uint32_t low, high;
    __asm__ volatile("lfence\n\tRDTSC" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

static uint64_t spelled_out(void) {
    uint64_t ticks;
    __asm__ volatile(".byte 0x0f; .byte 0x31; shl $32, %%rdx; or %%rdx, %0" : "=a"(ticks) : : "rdx");
    return ticks;
}

// Registers and flags that the instruction leaves alone must survive.
static uint64_t amid_others(void) {
    uint32_t low, high;
    unsigned char carry;
    register uint64_t kept __asm__("r11") = 11;
    double number = 0.5;
    __asm__ volatile("stc; rdtsc; setc %2" : "=&a"(low), "=&d"(high), "=r"(carry), "+r"(kept), "+x"(number));
    assert(carry && kept == 11 && number == 0.5);
    return (uint64_t)high << 32 | low;
}

static void read_random(void) {
    unsigned long long wide, seed, spelled;
    unsigned short narrow;
    unsigned word;
    int all = _rdrand64_step(&wide) & _rdrand32_step(&word) & _rdrand16_step(&narrow) & _rdseed64_step(&seed);
    register uint64_t retried __asm__("r9") = 0x1111222233330000;
    __asm__ volatile("1: rdrand %w0; jnc 1b" : "+r"(retried));
    uint64_t upper = retried >> 16;
    assert(all && wide != seed && upper == 0x111122223333);
    __asm__ volatile(".byte 0x48, 0x0f, 0xc7, 0xf0" : "=a"(spelled));
    printf("%llx %x %x %llx %llx\n", wide, word, narrow, seed, spelled);
}

void *read_all(void *unused) {
    unsigned processor;
    uint64_t ticks[] = {__rdtsc(),     __rdtscp(&processor), by_halves(),
                        spelled_out(), amid_others(),        __builtin_readcyclecounter()};
    for (int i = 1; i < 6; i++) assert(ticks[i - 1] < ticks[i]);
    if (unused) return unused;

    assert(processor == (unsigned)sched_getcpu() && _rdpid_u32() == processor);
    read_random();
    sleep(100);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    assert(__rdtsc() / 1000000000 == (uint64_t)now.tv_sec);
    for (uint64_t end = __rdtsc() + 100000; __rdtsc() < end;) continue;
    printf("%lu\n", ticks[5]);
    return NULL;
}
#endif

#ifndef LIBRARY
// With an argument it reads only what every processor has, and does not count on rf.
int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, read_all, argv[1]);
    pthread_join(thread, NULL);
    return argc > 1 ? 0 : (fflush(stdout), __builtin_trap(), 1);
}
#endif
