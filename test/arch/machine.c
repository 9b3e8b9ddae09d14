/* Raw system calls leave errno alone, and each stack keeps its own floating-point environment. */
#include "../base/unit.h"

#include "arch/machine.h"
#include "base/arena.h"

#include <errno.h>
#include <fenv.h>
#include <unistd.h>

TEST(a_system_call_returns_its_error) {
    errno = EDOM;
    long result = rf_syscall(SYS_close, -1);
    assert_int_equal(errno, EDOM);
    assert_int_equal(result, -EBADF);
    assert_true(rf_failed(result));
    assert_int_equal(rf_syscall(SYS_getpid), getpid());
    assert_false(rf_failed(-4096));
}

static void *main_stack, *fiber_stack;

static void round_down(void *seen) {
    for (int *rounding = seen;; rounding++) {
        *rounding = fegetround();
        (void)fesetround(FE_DOWNWARD);
        rf_switch_stack(&fiber_stack, main_stack);
    }
}

TEST(a_stack_inherits_its_rounding_and_then_keeps_its_own) {
    enum { STACK = 1 << 16 };
    int seen[2];
    assert_int_equal(fesetround(FE_UPWARD), 0);
    fiber_stack = rf_prepare_stack((uintptr_t)rf_alloc(STACK) + STACK, round_down, seen);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    for (int turn = 0; turn < 2; turn++) {
        rf_switch_stack(&main_stack, fiber_stack);
        assert_int_equal(seen[turn], turn ? FE_DOWNWARD : FE_UPWARD);
        assert_int_equal(fegetround(), FE_TONEAREST);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_system_call_returns_its_error),
        cmocka_unit_test(a_stack_inherits_its_rounding_and_then_keeps_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
