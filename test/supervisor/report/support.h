/* support.h: cmocka, and assertions about text. */
#ifndef RF_TEST_REPORT_SUPPORT_H
#define RF_TEST_REPORT_SUPPORT_H

#include "supervisor/support/escape.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static inline void assert_mentions(const char *text, const char *part) {
    if (!text || !strstr(text, part)) fail_msg("expected \"%s\" in:\n%s", part, text ? text : "(nothing)");
}

static inline void assert_lacks(const char *text, const char *part) {
    if (strstr(text, part)) fail_msg("did not expect \"%s\" in:\n%s", part, text);
}

/* Each test gets an empty pool as its state. */
static inline int open_pool(void **state) {
    static struct rf_pool pool;
    *state = &pool;
    return 0;
}

static inline int close_pool(void **state) {
    rf_pool_empty(*state);
    return 0;
}

#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, open_pool, close_pool)

#endif
