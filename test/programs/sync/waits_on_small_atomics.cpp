// An atomic that no futex fits is waited for by way of another. Waits end, and publish, as their own orders say.
// expect: data-race
// cflags: -std=c++20
// fixed: -DORDER=std::memory_order_acquire
// variant: -static-libstdc++
#include <atomic>
#include <cassert>
#include <chrono>
#include <semaphore>
#include <thread>

#ifndef ORDER
#define ORDER std::memory_order_relaxed
#endif

static int first, second;

int main() {
    std::atomic<bool> small{false};
    std::atomic<int> word{0};
    std::binary_semaphore never{0};
    std::thread writer([&] {
        first = 1;
        small.store(true, std::memory_order_release);
        small.notify_one();
        second = 2;
        word.store(1, std::memory_order_release);
        word.notify_all();
    });
    small.wait(false, std::memory_order_acquire);
    assert(first == 1);
    word.wait(0, ORDER);
    assert(second == 2);
    assert(!never.try_acquire_for(std::chrono::seconds(0)) && !never.try_acquire_for(std::chrono::seconds(1)));
    writer.join();
}
