// A loop that only passes time may be left early. One that does anything else, or may not end, is left alone.
// REQUIRES: x86_64
// RUN: ir -O1 | check --check-prefixes=CHECK,OPTIMIZED --implicit-check-not='call i32 @__rf_delay'
// RUN: ir -O0 | check --implicit-check-not='call i32 @__rf_delay'
int shared;

// CHECK-LABEL: define {{.*}}@barriers(
// CHECK: call i32 @__rf_delay(i32 0)
void barriers(unsigned count) {
    for (unsigned i = 0; i < count; i++) __asm__ volatile("" ::: "memory");
}

// CHECK-LABEL: define {{.*}}@counter(
// CHECK: call i32 @__rf_delay(i32 1)
void counter(int count) {
    for (volatile int i = 0; i < count; i++) continue;
}

// CHECK-LABEL: define {{.*}}@pauses(
// OPTIMIZED: call i32 @__rf_delay(i32 1)
void pauses(long count) {
    while (count--) __builtin_ia32_pause();
}

// CHECK-LABEL: define {{.*}}@leaves_a_value(
unsigned leaves_a_value(unsigned count) {
    volatile unsigned i = 0;
    while (i < count) i++;
    return i;
}

void polls(int count) {
    for (int i = 0; i < count && !shared; i++) __builtin_ia32_pause();
}

void writes(int count) {
    for (int i = 0; i < count; i++) *(volatile int *)&shared = i;
}

void may_not_end(unsigned count) {
    for (volatile unsigned char i = 0; i < count; i++) continue;
    for (volatile unsigned i = 0; i <= count; i++) continue;
}
