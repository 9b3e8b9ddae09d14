// Uses libc++'s mutexes, condition_variable, call_once, futures and weak_ptr, much of which is inside libc++.so.
// expect: clean
// isolation: rewind
// cflags: -std=c++20 -stdlib=libc++
// needs: libc++-N-dev libc++abi-N-dev
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
using namespace std::chrono_literals;

static std::once_flag once;
static std::mutex lock;
static std::condition_variable changed;
static std::shared_mutex table_lock;
static int setups, arrived, table;

static int worker(std::shared_ptr<int> owned, std::weak_ptr<int> watched) {
    static const std::string name(40, 'n');
    std::call_once(once, [] { setups++; });
    assert(setups == 1 && name[39] == 'n');
    {
        std::unique_lock guard(lock);
        arrived++;
        changed.notify_all();
        while (arrived < 2) changed.wait_for(guard, 1ms);
    }
    {
        std::unique_lock writing(table_lock);
        table += *owned;
    }
    owned.reset();
    if (auto alive = watched.lock()) assert(*alive == 5);
    std::shared_lock reading(table_lock);
    return table;
}

int main() {
    auto five = std::make_shared<int>(5);
    std::weak_ptr<int> watched = five;
    auto result = std::async(std::launch::async, worker, five, watched);
    assert(worker(std::move(five), std::move(watched)) >= 5);
    assert(result.get() >= 5 && table == 10);

    std::promise<std::string> promise;
    auto future = promise.get_future();
    std::thread t([p = std::move(promise)]() mutable { p.set_value(std::string(40, 'x')); });
    assert(future.get().size() == 40);
    t.join();
}
