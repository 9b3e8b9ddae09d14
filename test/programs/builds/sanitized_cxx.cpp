// Threads, exceptions, streams, thread_locals and a pipe are as clean under both sanitizers as without them.
// expect: clean
// cflags: -fsanitize=address,undefined
// options: --runs=30
// needs: libclang-rt-N-dev
// alone: yes
#include <cassert>
#include <future>
#include <iostream>
#include <memory>
#include <poll.h>
#include <unistd.h>
#include <vector>

static thread_local std::vector<int> mine(3);

int main() {
    int ends[2];
    assert(pipe(ends) == 0);
    auto shared = std::make_shared<int>();
    auto done = std::async(std::launch::async, [shared, ends] {
        *shared = static_cast<int>(mine.size());
        std::cout << "sending\n";
        assert(write(ends[1], "x", 1) == 1);
        throw 7;
    });
    pollfd readable{ends[0], POLLIN, 0};
    assert(poll(&readable, 1, -1) == 1 && *shared == 3);
    try {
        done.get();
    } catch (int thrown) {
        return thrown != 7;
    }
    return 1;
}
