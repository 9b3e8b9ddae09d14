#include "shop.h"

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

TEST(Shop, Locked) { EXPECT_EQ(locked_sales(), 2); } // Shop.Locked => clean
TEST(Shop, Alone) { EXPECT_EQ(1 + 1, 2); }           // Shop.Alone => single-threaded
TEST(Shop, Closed) { GTEST_SKIP(); }                 // Shop.Closed => skipped
TEST(Shop, DISABLED_Never) { FAIL(); }
TEST(Shop, Racing) { racing_sales(); }               // Shop.Racing => race
TEST(Shop, Nap) { EXPECT_EQ(sales_after_nap(), 1); } // Shop.Nap => timing

TEST(Shop, TwoChecks) {
    EXPECT_EQ(careless_sales(), 2);                    // Shop.TwoChecks => assertion Which is: 1
    ASSERT_EQ(first_buyer(), 1) << "jumped the queue"; // Shop.TwoChecks => assertion jumped the queue
}

TEST(Shop, Chatty) { // Shop.Chatty => clean
    puts("SKIPPED\n[  SKIPPED ] 3 orders\nok 1 # SKIP");
    EXPECT_EQ(locked_sales(), 2);
}

TEST(Shop, ExpectedFailure) { // Shop.ExpectedFailure => clean
    EXPECT_NONFATAL_FAILURE(EXPECT_EQ(locked_sales(), 3), "3");
}

static bool is_open;
TEST(Day, Opens) { is_open = true; }              // Day.Opens => single-threaded
TEST(Day, NeedsOpening) { EXPECT_TRUE(is_open); } // Day.NeedsOpening => unchecked

struct Tills : testing::TestWithParam<int> {};
TEST_P(Tills, Sell) {                                             // Both/Tills.Sell/0 => clean
    EXPECT_EQ(GetParam() ? careless_sales() : locked_sales(), 2); // Both/Tills.Sell/1 => assertion Expected equality
}
INSTANTIATE_TEST_SUITE_P(Both, Tills, testing::Values(0, 1));
