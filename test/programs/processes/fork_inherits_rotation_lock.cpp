// A logger takes a mutex whenever it starts a new file. If the process forks while another thread is doing that, the
// child's copy of the mutex stays locked, and the child hangs when it has logged enough. An alarm ends a hung child.
// expect: deadlock|assertion
// options: --runs=200
// fixed: -DFIXED
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <mutex>
#include <thread>

namespace {

constexpr int kFileSize = 100;

std::mutex rotation;
std::atomic<int> written{0};
int generation = 0;

void log_line(int length) {
    if (written.fetch_add(length) + length < kFileSize) return;
    std::lock_guard<std::mutex> lock(rotation);
    generation++;
    written = 0;
}

} // namespace

int main() {
#ifdef FIXED
    pthread_atfork([] { rotation.lock(); }, [] { rotation.unlock(); }, [] { rotation.unlock(); });
#endif
    std::thread service([] {
        for (int i = 0; i < 3; i++) log_line(40);
    });
    pid_t child = fork();
    if (child == 0) {
        alarm(3);
        for (int i = 0; i < 3; i++) log_line(40);
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    service.join();
    assert(WIFEXITED(status));
}
