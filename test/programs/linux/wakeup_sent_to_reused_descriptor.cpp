// Waking an event loop loads its descriptor and then writes to it, ignoring errors. Shutting the loop down closes the
// descriptor in between, and the next file opened gets the number and the stray bytes. Nothing checks that file.
// expect: data-race
// fixed: -DFIXED
#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

class Loop {
  public:
    void wake() {
#ifdef FIXED
        std::lock_guard<std::mutex> lock(mutex_);
#endif
        int fd = wakeup_.load();
        if (fd >= 0) eventfd_write(fd, 1);
    }

    void shut_down() {
        std::lock_guard<std::mutex> lock(mutex_);
        close(wakeup_.exchange(-1));
    }

  private:
    std::mutex mutex_;
    std::atomic<int> wakeup_{eventfd(0, EFD_NONBLOCK)};
};

int main() {
    Loop loop;
    std::thread client([&] { loop.wake(); });
    loop.shut_down();
    int journal = open("/dev/null", O_WRONLY);
    client.join();
    close(journal);
}
