// A pool makes do with as many workers as it can start, but counts one whose creation failed. Pausing the pool then
// waits for an acknowledgement that never comes.
// expect: deadlock
// options: --faults=thread
// fixed: -DFIXED
#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <vector>

class Pool {
  public:
    explicit Pool(int wanted) {
        for (int i = 0; i < wanted; i++) {
            pthread_t thread;
            if (pthread_create(&thread, nullptr, work, this) == 0) threads_.push_back(thread);
        }
#ifdef FIXED
        size_ = static_cast<int>(threads_.size());
#else
        size_ = wanted;
#endif
    }

    ~Pool() {
        set(State::stopping);
        for (pthread_t thread : threads_) pthread_join(thread, nullptr);
    }

    void pause() {
        set(State::pausing);
        std::unique_lock<std::mutex> lock(mutex_);
        changed_.wait(lock, [this] { return paused_ == size_; });
    }

  private:
    enum class State { running, pausing, stopping };

    void set(State state) {
        std::lock_guard<std::mutex> lock(mutex_);
        state_ = state;
        changed_.notify_all();
    }

    static void *work(void *argument) {
        Pool &pool = *static_cast<Pool *>(argument);
        std::unique_lock<std::mutex> lock(pool.mutex_);
        pool.changed_.wait(lock, [&] { return pool.state_ != State::running; });
        pool.paused_++;
        pool.changed_.notify_all();
        pool.changed_.wait(lock, [&] { return pool.state_ == State::stopping; });
        return nullptr;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    State state_ = State::running;
    int size_ = 0;
    int paused_ = 0;
    std::vector<pthread_t> threads_;
};

int main() {
    Pool pool(3);
    pool.pause();
}
