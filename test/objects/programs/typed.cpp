// The C++ front: a queue whose pop looks and takes in two critical sections, unless there is an argument.
#include <deque>
#include <mutex>
#include <optional>
#include <rf/object.hpp>

class Queue {
  public:
    explicit Queue(bool is_whole) : is_whole_(is_whole) {}

    void push(long item) {
        std::lock_guard<std::mutex> lock(mutex_);
        items_.push_back(item);
    }

    std::optional<long> pop() {
        std::unique_lock<std::mutex> lock(mutex_);
        if (items_.empty()) return std::nullopt;
        long item = items_.front();
        if (!is_whole_) lock.unlock(), lock.lock();
        if (!items_.empty()) items_.pop_front();
        return item;
    }

  private:
    bool is_whole_;
    std::mutex mutex_;
    std::deque<long> items_;
};

int main(int, char **words) {
    rf::object<std::deque<long>> model;
    model.operation("pop", [](std::deque<long> &items) {
        long item = items.empty() ? RF_NOTHING : items.front();
        if (!items.empty()) items.pop_front();
        return item;
    });
    model.operation("push", [](auto &items, long item) { items.push_back(item); });

    bool is_whole = !strcmp(words[1], "whole");
    rf::object<Queue> queue([is_whole] { return std::make_unique<Queue>(is_whole); });
    queue.operation("push", [](Queue &q, long item) { q.push(item); }).role(1);
    queue.operation("pop", [](auto &q) { return q.pop(); });
    if (is_whole) queue.reference(model).max_threads(3);
    queue.check();
}
