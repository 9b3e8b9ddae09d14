// A GoogleTest case that uses a thread and then checks that a misuse aborts, in the "threadsafe" style
// that GoogleTest recommends once there are threads: it clones a child that runs the program anew.
// expect: clean
// options: --runs=50
// cflags: -lgtest -lgtest_main
// needs: libgtest-dev
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <gtest/gtest.h>
#include <thread>

static std::atomic<int> references{2};

static void drop() {
    if (references.fetch_sub(1) > 0) return;
    std::fputs("dropped too often\n", stderr);
    std::abort();
}

TEST(References, OneDropTooManyAborts) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    std::thread other(drop);
    drop();
    other.join();
    EXPECT_DEATH(drop(), "too often");
}
