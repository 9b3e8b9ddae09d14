// expect: clean
// isolation: rewind
// A thread says where its memory should lie, as libnuma does, and flushes the disks. That changes no result.
#define _GNU_SOURCE
#include <assert.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static char table[4096];

static void *place(void *value) {
    syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0);
    mlock2(table, sizeof table, MLOCK_ONFAULT);
    sync();
    return value;
}

int main(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, place, table);
    place(NULL);
    pthread_join(thread, &result);
    assert(result == table);
}
