/* What rf reads of libc's objects is what libc has put there. */
#include "../base/unit.h"

#include "arch/glibc.h"
#include "arch/tcb.h"

#include <errno.h>

static pthread_cond_t made_with(clockid_t clock, int sharing) {
    pthread_cond_t cond;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_condattr_setpshared(&attributes, sharing);
    pthread_cond_init(&cond, &attributes);
    return cond;
}

TEST(a_condition_variable_tells_its_attributes) {
    assert_null(rf_check_glibc());
    for (int i = 0; i < 4; i++) {
        clockid_t clock = i / 2 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
        pthread_cond_t cond = made_with(clock, i % 2 ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE);
        assert_int_equal(rf_cond_clock(&cond), clock);
        assert_int_equal(rf_cond_is_shared(&cond), i % 2);
    }
}

TEST(a_fiber_is_alive_until_it_is_joined) {
    static char room[1 << 20];
    clockid_t clock;
    assert_true(rf_tcb_init());
    void *tcb = rf_tcb_make((uintptr_t)room + sizeof room, 77);
    assert_int_equal(pthread_getcpuclockid((pthread_t)tcb, &clock), 0);
    rf_tcb_set_tid(tcb, 0);
    assert_int_equal(pthread_getcpuclockid((pthread_t)tcb, &clock), ESRCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_condition_variable_tells_its_attributes),
        cmocka_unit_test(a_fiber_is_alive_until_it_is_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
