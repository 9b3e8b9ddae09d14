// One thread changes a file by a system call while another reads it through a mapping.
// expect: assertion|crash
// fixed: -DFIXED
// variant: -DTRUNCATE
// variant: -DREOPEN
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static int fd;
static const volatile char *mapped;

static void *look(void *unused) {
    assert(mapped[0] == 0);
    return unused;
}

int main(void) {
    fd = open("mapped", O_RDWR | O_CREAT | O_TRUNC, 0600);
    assert(ftruncate(fd, 4096) == 0);
    mapped = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
    pthread_t reader;
    pthread_create(&reader, NULL, look, NULL);
#ifdef FIXED
    pthread_join(reader, NULL);
#endif
#if defined TRUNCATE
    assert(ftruncate(fd, 0) == 0);
#elif defined REOPEN
    assert(open("mapped", O_WRONLY | O_TRUNC) >= 0);
#else
    assert(pwrite(fd, "x", 1, 0) == 1);
#endif
#ifndef FIXED
    pthread_join(reader, NULL);
#endif
    unlink("mapped");
}
