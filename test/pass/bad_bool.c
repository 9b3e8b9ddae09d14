// A bool that holds neither 0 nor 1 sets one of its branch's two flags, and no byte beyond them.
// RUN: cc -O1 -S "$s" -o - | check
#include <stdbool.h>

volatile int taken;

// CHECK-LABEL: branch:
// CHECK: and{{[lq]}} $1, %
// CHECK: movb $1, {{.*}}(%r{{.*}},%r
void branch(const bool *on) {
    if (*on) taken = 1;
}
