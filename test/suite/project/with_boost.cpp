#include "shop.h"

#define BOOST_TEST_MODULE shop
#include <boost/test/unit_test.hpp>

static bool is_sunday(boost::unit_test::test_unit_id) { return false; }

BOOST_AUTO_TEST_CASE(alone) { BOOST_CHECK_EQUAL(1 + 1, 2); } // alone => single-threaded

BOOST_AUTO_TEST_SUITE(tills)
BOOST_AUTO_TEST_CASE(locked) { BOOST_CHECK_EQUAL(locked_sales(), 2); } // tills/locked => clean
BOOST_AUTO_TEST_CASE(never, *boost::unit_test::disabled()) { BOOST_FAIL("it ran"); }
BOOST_AUTO_TEST_CASE(closed, *boost::unit_test::precondition(is_sunday)) {} // tills/closed => skipped
BOOST_AUTO_TEST_CASE(racing) { racing_sales(); }                            // tills/racing => race
BOOST_AUTO_TEST_CASE(nap) { BOOST_CHECK_EQUAL(sales_after_nap(), 1); }      // tills/nap => timing
BOOST_AUTO_TEST_CASE(crash) { *stock_or_null() = 1; }                       // tills/crash => crash SIGSEGV

BOOST_AUTO_TEST_CASE(two_checks) {
    BOOST_CHECK_EQUAL(careless_sales(), 2); // tills/two_checks => assertion [1 != 2]
    BOOST_REQUIRE_EQUAL(first_buyer(), 1);  // tills/two_checks => assertion [2 != 1]
}
BOOST_AUTO_TEST_SUITE_END()
