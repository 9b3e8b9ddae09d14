// Two threads register a printf modifier, and the program assumes that the one created first did so first. No list of
// rf's names this function.
// expect: assertion
#include <assert.h>
#include <printf.h>
#include <pthread.h>

static void *add_modifier(void *bit) {
    *(int *)bit = register_printf_modifier(L"Q");
    return NULL;
}

int main(void) {
    int bits[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, add_modifier, &bits[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert(bits[0] < bits[1]);
}
