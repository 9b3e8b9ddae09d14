#include "shop.h"

#include <assert.h>
#include <rf/rf.h>

RF_TEST(locked) { assert(locked_sales() == 2); }     // locked => clean
RF_TEST(alone) {}                                    // alone => single-threaded
RF_TEST(racing) { racing_sales(); }                  // racing => race
RF_TEST(careless) { assert(careless_sales() == 2); } // careless => assertion careless_sales() == 2
RF_TEST(wrong) { assert(locked_sales() == 3); }      // wrong => assertion locked_sales() == 3
RF_TEST(nap) { assert(sales_after_nap() == 1); }     // nap => timing
RF_TEST_WITH(punctual, "--max-delay=0") { assert(sales_after_nap() == 1); } // punctual => clean
RF_TEST_FINDS(known, "assertion", "") { assert(first_buyer() == 1); }       // known => searched
RF_TEST_FINDS(fixed, "deadlock", "") { locked_sales(); }                    // fixed => unchecked
