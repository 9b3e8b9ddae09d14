// An exception that tells of an injected fault may end the program; nothing else may. The argument names a case.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static int *volatile kept;

int main(int count, char **words) {
    const char *name = words[count - 1];
    try {
        kept = new int;
        std::thread first([] {});
        if (!std::strcmp(name, "unjoined")) std::thread([] {}).join();
        first.join();
    } catch (const std::exception &) {
        if (!std::strcmp(name, "aborts")) std::abort();
        if (!std::strcmp(name, "another")) throw std::logic_error("unexpected");
        if (!std::strcmp(name, "checks")) std::fputs("cache.cpp:7: Failure\n", stderr); // as GoogleTest's EXPECT does
        if (!std::strcmp(name, "child") && !fork()) __builtin_trap();
        wait(&count);
        throw;
    }
}
