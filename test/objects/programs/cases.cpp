// Objects in a framework's cases.
#include <atomic>
#include <gtest/gtest.h>
#include <rf/object.hpp>

using Counter = std::atomic<long>;

template <class Add> static void check(Add add) {
    rf::object<Counter> counter;
    counter.operation("add", add);
    counter.check();
}

TEST(Counter, Right) {
    check([](Counter &count) { return count++; });
}

TEST(Counter, Wrong) {
    check([](Counter &count) { return count = count + 1; });
}

TEST(Counter, Checked) {
    check([](Counter &count) { EXPECT_LT(count++, 3); });
}
