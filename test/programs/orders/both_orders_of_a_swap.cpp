// The first thread to install its table wins, and the loser reads the winner's: success releases, failure acquires.
// The guard of the static, the count inside weak_ptr and the function that nobody calls are not among the advice.
// expect: orders
// variant: -O0
// summary: .orders[0].failure_weakest == "acquire" and [.never_ran[] | .line, .operation] == [14, "store"]
#include <atomic>
#include <cassert>
#include <memory>
#include <thread>

static std::atomic<int *> table;
static int tables[2];

void forget() { table.store(nullptr); }

static void use(int own) {
    static auto *size = new std::shared_ptr<int>(new int(7));
    std::weak_ptr<int> watcher = *size;
    tables[own] = **size;
    int *winner = nullptr;
    if (!table.compare_exchange_strong(winner, &tables[own])) assert(*winner == 7); // weakest: release
}

int main() {
    std::thread other(use, 1);
    use(0);
    other.join();
}
