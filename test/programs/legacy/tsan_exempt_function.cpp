// A progress display reads a counter that a worker updates, and does not mind an old value. The project
// has said so in the usual way, with no_sanitize("thread"), and is clean under ThreadSanitizer.
// expect: clean
#include <cstdio>
#include <thread>

static long bytes_done;

__attribute__((noinline, no_sanitize("thread"))) static long roughly_done() { return bytes_done; }

int main() {
    std::thread worker([] { bytes_done += 4096; });
    std::printf("%ld\n", roughly_done());
    worker.join();
}
