/* A tool that scripts test. Its two threads copy one byte each; what it does is named by its first argument. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static atomic_int count;
static int plain;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *add(void *unused) { return count++, unused; }
static void *add_carelessly(void *unused) { return count = count + 1, unused; }
static void *add_often(void *unused) {
    for (int i = 0; i < 300000; i++) count++;
    return unused;
}
static void *add_plainly(void *unused) { return plain++, unused; }
static void *take_lock(void *unused) { return pthread_mutex_lock(&lock), unused; }

/* Outside rf the threads take turns, so that the command passes every time. */
static int twice(void *(*body)(void *)) {
    pthread_t first, second;
    pthread_create(&first, NULL, body, NULL);
    if (!getenv("RF_WORKER")) pthread_join(first, NULL);
    pthread_create(&second, NULL, body, NULL);
    if (getenv("RF_WORKER")) pthread_join(first, NULL);
    pthread_join(second, NULL);
    return count;
}

/* The word "careless" in the input brings a fault in. */
static int copy(FILE *from, FILE *to) {
    char line[64] = "";
    if (!from || !to || !fgets(line, sizeof line, from)) return 3;
    assert(twice(strstr(line, "careless") ? add_carelessly : add) == 2); // the copy's check
    return fputs(line, to) < 0 || fclose(to);
}

static int nap(int frees) {
    pthread_t thread;
    pthread_create(&thread, NULL, add, NULL);
    usleep(10000);
    while (!getenv("RF_WORKER") && !count) continue;
    assert(count == 1); // the nap's check
    pthread_join(thread, NULL);
    return frees && twice(add_carelessly) != 3 ? abort(), 1 : 0;
}

int main(int argc, char **argv) {
    const char *verb = argv[1];
    struct stat status;
    if (!strcmp(verb, "filter")) return copy(stdin, stdout);
    if (!strcmp(verb, "copy")) return copy(fopen(argv[2], "r"), fopen(argv[3], "wx"));
    if (!strcmp(verb, "here")) return copy(fopen("in", "r"), fopen("sub/made", "wx"));
    if (!strcmp(verb, "mode")) assert(twice(getenv("CARELESS") ? add_carelessly : add) == 2);
    if (!strcmp(verb, "race")) twice(add_plainly);
    if (!strcmp(verb, "long")) twice(add_often);
    if (!strcmp(verb, "fresh")) assert(!stat(argv[2], &status) && twice(add) && status.st_mtime <= time(NULL));
    if (!strcmp(verb, "trap")) assert(twice(add) && unlink("trap"));
    if (!strcmp(verb, "hang")) twice(take_lock);
    if (!strcmp(verb, "nap")) return nap(argc > 2);
    if (!strcmp(verb, "status")) return twice(add), (int)strtol(argv[2], NULL, 10);
    return 0;
}
