// A soak test as suites commonly have it: writers update a locked map until main has slept for ten
// seconds and tells them to stop. It is correct, and default options should search it.
// expect: clean
// options: --time=40
// summary: .executions >= 100 and .hurried > 0 and (.complete | not)
#include <atomic>
#include <cassert>
#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

int main() {
    std::mutex lock;
    std::map<std::string, std::string> store;
    std::atomic<bool> stop{false};
    std::vector<std::thread> writers;
    for (int id = 0; id < 3; id++)
        writers.emplace_back([&, id] {
            for (unsigned n = 0; !stop.load(std::memory_order_acquire); n++) {
                std::string key = std::to_string((n * 7 + id) % 200), value = key + std::string(200, '.');
                std::lock_guard<std::mutex> hold(lock);
                store[key] = value;
            }
        });
    std::this_thread::sleep_for(std::chrono::seconds(10));
    stop.store(true, std::memory_order_release);
    for (auto &writer : writers) writer.join();
    for (auto &entry : store) assert(entry.second.compare(0, entry.first.size(), entry.first) == 0);
}
