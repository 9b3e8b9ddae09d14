// A reader follows a shared pointer and then loads the node's value, both with inline "mov" instructions.
// The writer unlinks the node and frees it without waiting for the reader, so the second load can touch
// freed memory. That must be reported, as it is when the loads are written in C.
// expect: use-after-free|data-race
// fixed: -DFIXED
#include <pthread.h>
#include <stdlib.h>

struct node {
    long key, value;
};
static struct node *current;
static long seen;

static long fetch(const void *from) {
    long value;
    __asm__ volatile("movq %1, %0" : "=r"(value) : "m"(*(const long *)from) : "memory");
    return value;
}

static struct node *swap(struct node **slot, struct node *with) {
    __asm__ volatile("xchgq %0, %1" : "+r"(with), "+m"(*slot) : : "memory");
    return with;
}

static void *reader(void *arg) {
    struct node *node = (struct node *)fetch(&current);
    if (node) seen = fetch(&node->value);
    return arg;
}

int main(void) {
    current = calloc(1, sizeof *current);
    pthread_t thread;
    pthread_create(&thread, NULL, reader, NULL);
    struct node *old = swap(&current, NULL);
#ifdef FIXED
    pthread_join(thread, NULL);
    free(old);
#else
    free(old);
    pthread_join(thread, NULL);
#endif
}
