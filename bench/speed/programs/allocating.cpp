// Three threads that pass strings through a locked queue, beside a table of so many entries that outlives main.
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>

static std::map<int, std::string> *volatile table;

int main(int count, char **words) {
    table = new std::map<int, std::string>;
    for (int i = count > 1 ? std::atoi(words[1]) : 0; i; i--) (*table)[i] = std::string(40, 'x');
    std::mutex mutex;
    std::deque<std::string> queue;
    auto work = [&] {
        for (int i = 0; i < 4; i++) {
            std::lock_guard<std::mutex> lock(mutex);
            if (i % 2)
                queue.pop_front();
            else
                queue.emplace_back(40, 'y');
        }
    };
    std::thread first(work), second(work);
    work();
    first.join();
    second.join();
}
