// Threads may share std::cout, though libc++'s inline code sets its fill and width without synchronizing.
// expect: clean
// needs: libc++-N-dev libc++abi-N-dev
// cflags: -stdlib=libc++
// variant: -O0
#include <iostream>
#include <string>
#include <thread>

static void greet() {
    std::cout << "hello " << 1 << ' ' << std::string("and") << 2.5 << std::endl;
    std::wcerr << L"wide" << L'\n';
}

int main() {
    std::thread other(greet);
    greet();
    other.join();
}
