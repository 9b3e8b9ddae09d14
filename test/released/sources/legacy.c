/* Inline assembly, volatile, and what ThreadSanitizer has been told. */
#include "cases.h"

void AnnotateIgnoreReadsBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreReadsEnd(const char *file, int line) __attribute__((weak));

int word, total, before, after;
static volatile int flag;

static int peek(void) {
    int value;
    __asm__ volatile("lfence; movl %1, %0" : "=r"(value) : "m"(word) : "memory");
    return value;
}

static void add_in_two_steps(void) {
    int value = peek() + 1;
    __asm__ volatile("prefetchw %0" : : "m"(word) : "memory");
    __asm__ volatile("xchgl %0, %1" : "+r"(value), "+m"(word));
    getpid();
}

static void assembly(void) {
    together(add_in_two_steps, add_in_two_steps);
    assert(peek() == 2);
}

static void publish(void) {
    before = 1;
    __asm__ volatile("movl $1, %0" : "=m"(word));
    flag = 1;
    __asm__ volatile("" ::: "memory");
    before = 2;
    after = 1;
}

static void overwrite(void) { after = 2; }
static void quiet_assembly(void) { together(publish, overwrite); }

__attribute__((no_sanitize("thread"))) static void add_unsanitized(void) { total++; }
static void call_unsanitized(void) { add_unsanitized(); }
static void unsanitized(void) { together(call_unsanitized, call_unsanitized); }

static void add_ignored(void) {
    if (AnnotateIgnoreReadsBegin) AnnotateIgnoreReadsBegin("", 0);
    total++;
    if (AnnotateIgnoreReadsEnd) AnnotateIgnoreReadsEnd("", 0);
}

static void ignored(void) { together(add_ignored, add_ignored); }

MAIN(CASE(assembly), CASE(quiet_assembly), CASE(unsanitized), CASE(ignored))
