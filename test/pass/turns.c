// A loop that may wait says at each turn whether its own variables are as before. A test that the optimizer has copied
// in front of the loop is a turn too, but only if it is the same test.
// RUN: ir -O1 | check
#include <stdatomic.h>

atomic_int flag, other;
void relax(void);

// CHECK-LABEL: define {{.*}}@rotated(
// CHECK: call void @__rf_turn(i32 [[LOOP:-?[0-9]+]], i32 0)
// CHECK: call void @__rf_turn(i32 [[LOOP]], i32 1)
void rotated(void) {
    while (atomic_load(&flag)) relax();
}

// CHECK-LABEL: define {{.*}}@another_test_first(
// CHECK-NOT: call void @__rf_turn({{.*}}, i32 0)
void another_test_first(void) {
    if (atomic_load(&other)) do
            relax();
        while (atomic_load(&flag));
}

// CHECK-LABEL: define {{.*}}@keeps_the_first_value(
// CHECK-NOT: call void @__rf_turn({{.*}}, i32 0)
void keeps_the_first_value(void) {
    int first = atomic_load(&flag);
    if (first) do
            atomic_store(&other, first);
        while (atomic_load(&flag));
}

// CHECK-LABEL: define {{.*}}@tells_whether_it_waited(
// CHECK-NOT: call void @__rf_turn({{.*}}, i32 0)
int tells_whether_it_waited(void) {
    int waited = 0;
    while (atomic_load(&flag)) relax(), waited = 1;
    return waited;
}

// CHECK-LABEL: define {{.*}}@counts(
// CHECK-NOT: call void @__rf_turn
int counts(void) {
    int tries = 0;
    while (atomic_load(&flag)) tries++;
    return tries;
}
