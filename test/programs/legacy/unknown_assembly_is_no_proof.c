// rf does not know movnti, and sees neither store. It must not say that it has tried everything.
// expect: clean
// summary: .complete == false
#include <pthread.h>
#include <stdatomic.h>

static int pixel;
static atomic_int painted;

static void *paint(void *unused) {
    __asm__ volatile("movnti %1, %0" : "=m"(pixel) : "r"(painted++));
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, paint, NULL);
    paint(NULL);
    pthread_join(other, NULL);
}
