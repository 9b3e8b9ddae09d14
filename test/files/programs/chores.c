/* Does what its arguments say, in order, and then races with a thread if one of them was `race`. With -DFUZZ or
 * -DTESTS it makes a folder, which must be new. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int counter;
static int races, plain;

static void *count(void *unused) {
    counter += 1;
    if (races) plain++;
    counter += 1;
    return unused;
}

static void count_twice(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, count, NULL);
    count(NULL);
    pthread_join(thread, NULL);
}

static void put(const char *path, int flags, size_t size) {
    static const char line[4096] = "new\n";
    int file = open(path, O_WRONLY | O_CREAT | flags, 0644);
    for (size_t part; size; size -= part) {
        part = size < sizeof line ? size : sizeof line;
        assert(write(file, line, part) == (ssize_t)part);
    }
    close(file);
}

/* The mapping is older than the first thread, and than the descriptor that writes. */
static void write_under_mapping(const char *path) {
    const char *bytes = mmap(NULL, 4, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0);
    assert(!memcmp(bytes, "old\n", 4));
    put(path, 0, 4);
    assert(!memcmp(bytes, "new\n", 4));
}

static void share(const char *name) {
    sem_t *semaphore = sem_open(name, O_CREAT | O_EXCL, 0600, 1);
    int memory = shm_open(name, O_CREAT | O_EXCL | O_RDWR, 0600);
    assert(semaphore != SEM_FAILED && !sem_trywait(semaphore) && !ftruncate(memory, 4));
    int *first = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    int *second = mmap(NULL, 4, PROT_READ, MAP_SHARED, shm_open(name, O_RDONLY, 0), 0);
    assert(++*first == 1 && *(volatile int *)second == 1);
}

static void make_objects(const char *name) {
    key_t key = atoi(strrchr(name, '-') + 1);
    int segment = shmget(key, 64, IPC_CREAT | IPC_EXCL | 0600), set = semget(key, 1, IPC_CREAT | IPC_EXCL | 0600);
    assert(segment >= 0 && shmget(key, 0, 0) == segment && set >= 0 && semget(key, 0, 0) == set);
    assert(mq_open(name, O_CREAT | O_EXCL | O_RDWR, 0600, NULL) >= 0 || errno == ENOSYS);
}

static void watch(const char *path) {
    union {
        struct inotify_event event;
        char room[512];
    } got;
    int events = inotify_init1(IN_NONBLOCK);
    assert(inotify_add_watch(events, ".", IN_CREATE | IN_MODIFY) >= 0);
    put(path, 0, 4);
    assert(read(events, &got, sizeof got) > 0 && got.event.mask == IN_MODIFY && !strcmp(got.event.name, path));
}

static void chore(const char *verb, const char *path) {
    struct stat status;
    if (!strcmp(verb, "mkdir")) assert(!mkdir(path, 0755));
    if (!strcmp(verb, "write")) put(path, O_TRUNC, 4);
    if (!strcmp(verb, "fill")) put(path, O_TRUNC, 3 << 20);
    if (!strcmp(verb, "reserve")) assert(!posix_fallocate(creat(path, 0644), 0, 3 << 20));
    if (!strcmp(verb, "append")) put(path, O_APPEND, 4);
    if (!strcmp(verb, "read")) close(open(path, O_RDONLY));
    if (!strcmp(verb, "small")) assert(stat(path, &status) || status.st_size <= 4);
    if (!strcmp(verb, "remove")) assert(!remove(path));
    if (!strcmp(verb, "lock")) assert(!flock(open(path, O_RDONLY), LOCK_EX | LOCK_NB));
    if (!strcmp(verb, "map")) write_under_mapping(path);
    if (!strcmp(verb, "share")) share(path);
    if (!strcmp(verb, "watch")) watch(path);
    if (!strcmp(verb, "run")) assert(!system(path));
    if (!strcmp(verb, "objects")) make_objects(path);
    if (!strcmp(verb, "become")) assert(!setuid(atoi(path)));
    if (!strcmp(verb, "denied")) assert(open(path, O_WRONLY) < 0 && errno == EACCES);
    if (!strcmp(verb, "send")) assert(write(atoi(path), "new\n", 4) == 4);
    if (!strcmp(verb, "hang"))
        for (;;) count_twice();
    races |= !strcmp(verb, "race");
}

#if defined FUZZ
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return chore("mkdir", "made"), count_twice(), 0; }
#elif defined TESTS
#include <rf/rf.h>
RF_TEST(makes_a_folder) { chore("mkdir", "made"), count_twice(); }
#else
int main(int argc, char **argv) {
    for (int i = 1; i + 1 < argc; i += 2) chore(argv[i], argv[i + 1]);
    count_twice();
}
#endif
