// Whatever waits without a call must still reach the runtime.
// REQUIRES: x86_64
// RUN: ir -O1 -std=c99 | check --implicit-check-not='call void @__rf_{{spin|fence|call}}'
int flag;

// CHECK-LABEL: define {{.*}}@hoisted(
// CHECK: call void @__rf_read4
// CHECK: call void @__rf_spin
void hoisted(void) {
    while (!flag) continue;
}

// CHECK-LABEL: define {{.*}}@forever(
// CHECK: call void @__rf_spin
void forever(void) {
    for (;;) __asm__ volatile("" ::: "memory");
}

// CHECK-LABEL: define {{.*}}@pauses(
// CHECK-COUNT-3: call void @__rf_spin
void pauses(void) {
    __builtin_ia32_pause();
    __asm__ volatile("pause" ::: "memory");
    __asm__ volatile("rep; nop");
}

// CHECK-LABEL: define {{.*}}@fences(
// CHECK-COUNT-3: call void @__rf_fence(i32 5,
void fences(void) {
    __builtin_ia32_mfence();
    __asm__ volatile("mfence" ::: "memory");
    __asm__ volatile("lock; addl $0, -4(%%rsp)" ::: "memory", "cc");
}

// CHECK-LABEL: define {{.*}}@opaque(
// CHECK: call void @__rf_call({{.*}} null,
// CHECK-NEXT: rep stosb
// CHECK-NEXT: call void @__rf_return()
// CHECK: call __rf_thunk_instruction; rdtsc
void opaque(void) {
    __asm__ volatile("rep stosb" ::: "memory");
    __asm__ volatile("# only a comment" ::: "memory");
    __asm__ volatile("rdtsc" ::: "eax", "edx");
}
