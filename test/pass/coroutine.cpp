// No frame spans a suspension, even where a thin link would split the coroutine later.
// RUN: for flags in -O0 -O2 '-O2 -flto=thin'; do cxx -std=c++20 $flags "$s" $tracer; ./a.out | check; done
// cflags: -std=c++20
#include <coroutine>

struct Task {
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        static std::suspend_never initial_suspend() { return {}; }
        static std::suspend_never final_suspend() noexcept { return {}; }
        static void return_void() {}
        static void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};
volatile int stage;

// CHECK-COUNT-2: write 4 stage+0
__attribute__((noinline)) Task steps() {
    stage = 1;
    co_await std::suspend_always();
    stage = 2;
}

int main() { steps().handle.resume(); }
