// An exception that tells of an injected fault may end the program; nothing else may. The argument names a case.
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <thread>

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
        throw;
    }
}
