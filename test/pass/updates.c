// A read and a write of the same bytes share a hook, which says whether that of the write is still needed.
// RUN: cc -O1 "$s" $tracer && ./a.out | check
// RUN: cc -O1 -S -emit-llvm "$s" -o - | check --check-prefix=IR
int counter, other;

// IR-LABEL: @count(
// IR: %[[BOTH:[0-9]+]] = call i32 @__rf_update4(
// IR: icmp ne i32 %[[BOTH]], 0
// IR: call void @__rf_write4(
__attribute__((noinline)) void count(void) { counter++; }

// IR-LABEL: @count_around_a_write(
// IR-NOT: __rf_update
// IR-LABEL: @main(
__attribute__((noinline)) void count_around_a_write(int *between) {
    int before = counter;
    *between = 1;
    counter = before + 1;
}

int main(void) {
    // CHECK: read 4 counter+0
    // CHECK-NEXT: write 4 counter+0
    // CHECK-NEXT: enter count
    // CHECK-NEXT: read 4 counter+0
    // CHECK-NEXT: write 4 counter+0
    // CHECK-NEXT: enter count_around_a_write
    // CHECK-NEXT: read 4 counter+0
    // CHECK-NEXT: write 4 other+0
    count();
    count();
    count_around_a_write(&other);
    return counter != 3;
}
