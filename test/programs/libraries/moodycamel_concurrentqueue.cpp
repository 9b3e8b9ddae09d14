// Two producers feed a moodycamel BlockingConcurrentQueue; main checks the order of each one's items.
// expect: clean
// isolation: rewind
// needs: libconcurrentqueue-dev
#include <cassert>
#if __has_include(<concurrentqueue/moodycamel/blockingconcurrentqueue.h>)
#include <concurrentqueue/moodycamel/blockingconcurrentqueue.h>
#else
#include <concurrentqueue/blockingconcurrentqueue.h>
#endif
#include <thread>

int main() {
    moodycamel::BlockingConcurrentQueue<int> queue;
    std::thread implicit([&] {
        for (int i = 0; i < 3; i++) assert(queue.enqueue(i));
    });
    moodycamel::ProducerToken token(queue);
    std::thread with_token([&] {
        for (int i = 0; i < 3; i++) assert(queue.enqueue(token, 10 + i));
    });
    int next[2] = {0, 10};
    for (int i = 0; i < 6; i++) {
        int item;
        queue.wait_dequeue(item);
        assert(item == next[item / 10]++);
    }
    implicit.join();
    with_token.join();
    assert(queue.size_approx() == 0);
}
