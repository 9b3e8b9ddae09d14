// A deliberate racy read is bracketed by the dynamic annotations that ThreadSanitizer's runtime provides.
// expect: clean
#include <pthread.h>

void AnnotateIgnoreReadsBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreReadsEnd(const char *file, int line) __attribute__((weak));

int progress, shown;

static void *work(void *unused) {
    progress++;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    if (AnnotateIgnoreReadsBegin) AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    shown = progress;
    if (AnnotateIgnoreReadsEnd) AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    pthread_join(thread, NULL);
}
