// A release store and a notification wake std::atomic::wait, as C++ promises.
// expect: clean
// cflags: -std=c++20
#include <atomic>
#include <thread>

static std::atomic<int> ready;

int main() {
    std::thread waker([] {
        ready.store(1, std::memory_order_release);
        ready.notify_one();
    });
    ready.wait(0, std::memory_order_acquire);
    waker.join();
}
