#include "shop.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void locked(void **state) { assert_int_equal(locked_sales(), 2); } // locked => clean
static void alone(void **state) { assert_int_equal(1 + 1, 2); }           // alone => single-threaded
static void closed(void **state) { skip(); }                              // closed => skipped
static void racing(void **state) { racing_sales(); }                      // racing => race
static void nap(void **state) { assert_int_equal(sales_after_nap(), 1); } // nap => timing
static void crash(void **state) { *stock_or_null() = 1; }                 // crash => crash SIGSEGV

static void two_checks(void **state) {
    assert_int_equal(careless_sales(), 2); // two_checks => assertion 1 != 2
    assert_true(first_buyer() == 1);       // two_checks => assertion first_buyer() == 1
}

int main(void) {
    const struct CMUnitTest sound[] = {cmocka_unit_test(locked), cmocka_unit_test(alone), cmocka_unit_test(closed)};
    const struct CMUnitTest faulty[] = {cmocka_unit_test(racing), cmocka_unit_test(nap), cmocka_unit_test(crash),
                                        cmocka_unit_test(two_checks)};
    return cmocka_run_group_tests(sound, NULL, NULL) + cmocka_run_group_tests(faulty, NULL, NULL);
}
