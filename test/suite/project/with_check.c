#include "shop.h"

#include <check.h>
#include <signal.h>

START_TEST(locked) { ck_assert_int_eq(locked_sales(), 2); } // tills:locked => clean
START_TEST(alone) { ck_assert_int_eq(1 + 1, 2); }           // tills:alone => single-threaded
START_TEST(racing) { racing_sales(); }                      // tills:racing => race
START_TEST(nap) { ck_assert_int_eq(sales_after_nap(), 1); } // tills:nap => timing
START_TEST(crash) { *stock_or_null() = 1; }                 // tills:crash => crash SIGSEGV
START_TEST(raises) { locked_sales(), raise(SIGUSR1); }      // tills:raises => clean

START_TEST(two_checks) {
    ck_assert_int_eq(careless_sales(), 2);                 // tills:two_checks => assertion careless_sales() == 1
    ck_assert_msg(first_buyer() == 1, "jumped the queue"); // tills:two_checks => assertion jumped the queue
}

int main(void) {
    Suite *suite = suite_create("shop");
    TCase *tills = tcase_create("tills");
    const TTest *tests[] = {locked, alone, racing, nap, crash, two_checks};
    for (size_t i = 0; i < sizeof tests / sizeof(void *); i++) tcase_add_test(tills, tests[i]);
    tcase_add_test_raise_signal(tills, raises, SIGUSR1);
    suite_add_tcase(suite, tills);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    return srunner_ntests_failed(runner) != 0;
}
