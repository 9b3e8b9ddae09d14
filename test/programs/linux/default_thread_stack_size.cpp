// std::thread takes no attributes, so the program raises the default stack size, and then uses 24 MiB of stack.
// expect: clean
#include <cassert>
#include <pthread.h>
#include <thread>

[[gnu::noinline]] static int descend(int depth) {
    char frame[64 << 10];
    asm volatile("" : : "r"(frame));
    static_cast<volatile char *>(frame)[0] = 1;
    int below = depth ? descend(depth - 1) : 0;
    return below + frame[0];
}

int main() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 20);
    assert(!pthread_setattr_default_np(&attributes));
    std::thread([] { assert(descend(383) == 384); }).join();
}
