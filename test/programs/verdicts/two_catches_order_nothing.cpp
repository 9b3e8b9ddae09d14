// Writer and reader each handle an exception of their own, which orders nothing between them.
// expect: data-race
// fixed: -DFIXED
#include <atomic>
#include <stdexcept>
#include <thread>

#ifdef FIXED
constexpr auto order = std::memory_order_seq_cst;
#else
constexpr auto order = std::memory_order_relaxed;
#endif

static int setting;
static std::atomic<bool> ready;

static int parse_or_default() {
    try {
        throw std::invalid_argument("not a number");
    } catch (const std::exception &) {
        return 1;
    }
}

int main() {
    std::thread writer([] {
        setting = 2;
        parse_or_default();
        ready.store(true, order);
    });
    while (!ready.load(order)) std::this_thread::yield();
    int fallback = parse_or_default();
    int chosen = *static_cast<volatile int *>(&setting);
    writer.join();
    return chosen == fallback;
}
