// A threshold and a fatal check are measured; a flag and the bound of a loop are not.
// RUN: ir -O0 | check
void act(void);
_Noreturn void die(void);

// CHECK-LABEL: @threshold(
// CHECK: sub i64 %{{.*}}, 57
// CHECK: store {{.*}}@rf.nearness
void threshold(int value) {
    if (value == 57) act();
}

// CHECK-LABEL: @fatal(
// CHECK: store {{.*}}@rf.nearness
void fatal(long used, long room) {
    if (used > room) die();
}

// CHECK-LABEL: @others(
// CHECK-NOT: @rf.nearness
// CHECK: ret void
void others(int flag) {
    if (flag == 1) act();
    for (int i = 0; i < 100; i++) act();
}
