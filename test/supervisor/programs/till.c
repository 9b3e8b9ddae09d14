/* Built as a shop, and with -DCLERK as the other program that it starts. Both add to a counter in
 * a shared file. The argument says what the clerk does wrong. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILE_NUMBER = 7 };

static struct till {
    atomic_int count, is_ready;
    int price;
} *till;

static void open_till(void) { till = mmap(NULL, sizeof *till, PROT_READ | PROT_WRITE, MAP_SHARED, FILE_NUMBER, 0); }

#ifdef CLERK
static const char *fault;

static void *serve(void *unused) {
    if (!strcmp(fault, "lost"))
        till->count = till->count + 1;
    else
        till->count++;
    return unused;
}

int main(int argc, char **argv) {
    fault = argv[1];
    open_till();
    char *volatile note = malloc(1);
    free(note);
    if (!strcmp(fault, "freed") && till->count) *note = 0;
    if (atomic_load_explicit(&till->is_ready, !strcmp(fault, "race") ? memory_order_relaxed : memory_order_acquire))
        assert(till->price == 5);
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    serve(NULL);
    pthread_join(thread, NULL);
}
#else
static void run_shop(const char *fault) {
    assert(dup2(memfd_create("till", MFD_CLOEXEC), FILE_NUMBER) == FILE_NUMBER && !ftruncate(FILE_NUMBER, 4096));
    open_till();
    pid_t clerk;
    int status;
    assert(!posix_spawn(&clerk, "./clerk", NULL, NULL, (char *[]){"clerk", (char *)fault, NULL}, environ));
    till->price = 5;
    till->is_ready = 1;
    till->count++;
    assert(waitpid(clerk, &status, 0) == clerk && !status);
    assert(till->count == 3);
}

#ifdef FUZZED
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    run_shop(size && *data == 'l' ? "lost" : "none");
    return 0;
}
#else
int main(int argc, char **argv) { run_shop(argv[argc - 1]); }
#endif
#endif
