#include "shop.h"

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

TEST_CASE("locked") { CHECK(locked_sales() == 2); }                  // locked => clean
TEST_CASE("odd, *name*; \"quoted\"") { CHECK(locked_sales() == 2); } // odd, *name*; "quoted" => clean
TEST_CASE("alone") { CHECK(1 + 1 == 2); }                            // alone => single-threaded
TEST_CASE("hidden", "[.]") { FAIL(); }
TEST_CASE("racing") { racing_sales(); }                                   // racing => race
TEST_CASE("nap") { CHECK(sales_after_nap() == 1); }                       // nap => timing
TEST_CASE("should fail", "[!shouldfail]") { CHECK(locked_sales() == 3); } // should fail => clean
TEST_CASE("crash") { *stock_or_null() = 1; }                              // crash => crash SIGSEGV

TEST_CASE("two checks") {
    CHECK(careless_sales() == 2); // two checks => assertion 1 == 2
    REQUIRE(first_buyer() == 1);  // two checks => assertion 2 == 1
}
