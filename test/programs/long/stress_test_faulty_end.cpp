// The long part comes first here: two threads pass a million items through a locked total, and then
// three check out. Checking out gives up after four lost compare-and-swaps, which drops a count. With
// -DITEMS=3 that is found in well under a second; the long prefix should not hide it.
// expect: assertion
// options: --time=40
// fixed: -DFIXED
#include <atomic>
#include <cassert>
#include <mutex>
#include <thread>

#ifndef ITEMS
#define ITEMS 500000
#endif

static std::mutex lock;
static long total;
static std::atomic<int> open_handles{6};

static void work() {
    for (int i = 0; i < ITEMS; i++) {
        std::lock_guard<std::mutex> hold(lock);
        total++;
    }
}

static void close_one() {
    int open = open_handles.load();
    for (int attempt = 0; attempt < 4; attempt++)
        if (open_handles.compare_exchange_strong(open, open - 1)) return;
#ifdef FIXED
    open_handles.fetch_sub(1);
#endif
}

static void check_out() {
    close_one();
    close_one();
}

int main() {
    std::thread other(work);
    work();
    other.join();
    assert(total == 2L * ITEMS);
    std::thread first(check_out), second(check_out);
    check_out();
    first.join();
    second.join();
    assert(open_handles.load() == 0);
}
