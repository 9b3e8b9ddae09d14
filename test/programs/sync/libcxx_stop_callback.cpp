// A callback sees what was written before the stop request, even if it is registered afterwards.
// expect: data-race|assertion
// fixed: -DFIXED
// needs: libc++-N-dev libc++abi-N-dev
// cflags: -std=c++20 -stdlib=libc++ -fexperimental-library
#include <cassert>
#include <stop_token>
#include <thread>

int main() {
    std::stop_source source;
    int reason = 0;
    std::jthread stopper([&] {
#ifdef FIXED
        reason = 1;
        source.request_stop();
#else
        source.request_stop();
        reason = 1;
#endif
    });
    std::stop_callback callback(source.get_token(), [&] { assert(reason == 1); });
}
