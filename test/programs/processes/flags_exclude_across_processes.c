// Each process raises its flag and enters if the other's is down. That needs the order of seq_cst to span both.
// expect: assertion
// model: c11
// options: --runs=300
// fixed: -DORDER=memory_order_seq_cst
// variant: -DEXECS
#include "shared.h"

#ifndef ORDER
#define ORDER memory_order_release
#endif

enum { FILE_NUMBER = 7, ENTERED = 2 };

static atomic_int *take_part(int own) {
    atomic_int *words = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, FILE_NUMBER, 0);
    for (int i = 0; i < 40; i++) words[8 + own]++;
    atomic_store_explicit(&words[own], 1, ORDER);
    if (!words[!own]) atomic_fetch_add_explicit(&words[ENTERED], 1, memory_order_relaxed);
    return words;
}

int main(int argc, char **argv) {
    if (argc > 1) return !take_part(1) || close(open("/dev/null", O_RDONLY));
    assert(dup2(memfd_create("flags", 0), FILE_NUMBER) == FILE_NUMBER && !ftruncate(FILE_NUMBER, 4096));
    pid_t child = fork();
#ifdef EXECS
    if (!child) execl(argv[0], argv[0], "peer", NULL);
#endif
    if (!child) _exit(!take_part(1));
    atomic_int *words = take_part(0);
    assert(!status_of(child) && words[ENTERED] < 2);
}
