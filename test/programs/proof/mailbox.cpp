// Standard threads, a mutex and condition variables, with spurious wake-ups. The default strategy proves it.
// expect: clean
// options: --runs=200000 --time=60
// cflags: -std=c++17
// summary: .complete and .proof.graphs > 1
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

class Mailbox {
    std::mutex mutex;
    std::condition_variable filled, emptied;
    std::optional<int> letter;

  public:
    void put(int value) {
        std::unique_lock<std::mutex> lock(mutex);
        emptied.wait(lock, [&] { return !letter; });
        letter = value;
        filled.notify_one();
    }
    int take() {
        std::unique_lock<std::mutex> lock(mutex);
        filled.wait(lock, [&] { return letter.has_value(); });
        int value = *letter;
        letter.reset();
        emptied.notify_one();
        return value;
    }
};

int main() {
    Mailbox box;
    std::thread first([&] { box.put(1); }), second([&] { box.put(2); });
    int sum = box.take();
    sum += box.take();
    first.join();
    second.join();
    assert(sum == 3);
}
