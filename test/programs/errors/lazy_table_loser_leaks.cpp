// A table is built on first use and published by compare-and-swap. When two threads build it at once, the loser uses
// the winner's table and forgets its own.
// expect: leak
// options: --leaks
// fixed: -DFIXED
#include <atomic>
#include <cassert>
#include <thread>
#include <vector>

namespace {

using Table = std::vector<int>;

std::atomic<Table *> shared{nullptr};

const Table &primes() {
    Table *current = shared.load(std::memory_order_acquire);
    if (current) return *current;
    Table *mine = new Table{2, 3, 5, 7};
    if (shared.compare_exchange_strong(current, mine, std::memory_order_acq_rel)) return *mine;
#ifdef FIXED
    delete mine;
#endif
    return *current;
}

} // namespace

int main() {
    std::thread first([] { assert(primes()[1] == 3); }), second([] { assert(primes()[2] == 5); });
    first.join();
    second.join();
    delete shared.exchange(nullptr);
}
