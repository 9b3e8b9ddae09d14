#include "shop.h"

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

TEST_CASE("locked") { CHECK(locked_sales() == 2); } // locked => clean
TEST_CASE("LOCKED, not") { CHECK(1 + 1 == 2); }     // LOCKED, not => single-threaded
TEST_CASE("never" * doctest::skip()) { FAIL("it ran"); }
TEST_CASE("racing") { racing_sales(); }             // racing => race
TEST_CASE("nap") { CHECK(sales_after_nap() == 1); } // nap => timing
TEST_CASE("crash") { *stock_or_null() = 1; }        // crash => crash SIGSEGV

TEST_CASE("two checks") {
    CHECK(careless_sales() == 2); // two checks => assertion CHECK( 1 == 2 )
    REQUIRE(first_buyer() == 1);  // two checks => assertion REQUIRE( 2 == 1 )
}
