// Shared memory is hooked at every level of optimization; private and constant memory is not.
// RUN: for level in 0 1 2 3; do ir -O$level -g | check --implicit-check-not='call void @__rf_{{read|write}}'; done
int counter, flag;
volatile short port;
long double wide;
_Thread_local long mine;
extern const int table[];
void keep(char *);

// CHECK-LABEL: define {{.*}}@increment(
// CHECK: call void @__rf_read4({{.*}}@flag
// CHECK-NEXT: load i32
// CHECK: call void @__rf_write4({{.*}}@counter
// CHECK-NEXT: store i32
// CHECK: call void @__rf_leave
void increment(void) { counter = flag + 1; }

// CHECK-LABEL: define {{.*}}@private_and_constant(
// CHECK-NOT: @__rf_enter
int private_and_constant(int i) {
    int local[8];
    local[i & 7] = table[i];
    return local[(i + 8) & 7];
}

// CHECK-LABEL: define {{.*}}@escaping(
// CHECK: call void @__rf_write1(
void escaping(void) {
    char local = 1;
    keep(&local);
}

// CHECK-LABEL: define {{.*}}@others(
// CHECK-COUNT-2: call void @__rf_volatile({{.*}}@port{{.*}}, i64 2, i32 1,
// CHECK: call void @__rf_write8(
// CHECK: call void @__rf_write_range({{.*}}@wide{{.*}}, i64 {{10|16}},
void others(void) {
    port = 1;
    port = 1;
    mine = 2;
    wide = 3;
}

// The load stays behind its guard.
// CHECK-LABEL: define {{.*}}@guarded(
// CHECK: call void @__rf_read4({{.*}}@flag
// CHECK: br i1
// CHECK: call void @__rf_read4({{.*}}@counter
int guarded(void) {
    int seen = 0;
    if (flag) seen = counter;
    return seen;
}

// An exempt function makes side accesses.
// CHECK-LABEL: define {{.*}}@annotated(
// CHECK: call void @__rf_read_range({{.*}}@counter
// CHECK: call void @__rf_write_range({{.*}}@counter
__attribute__((annotate("rf_no_race_check"))) void annotated(void) { counter++; }

// CHECK-LABEL: define {{.*}}@disabled(
// CHECK: call void @__rf_read_range({{.*}}@counter
// CHECK: call void @__rf_write_range({{.*}}@counter
// CHECK: call i32 @__rf_atomic_begin
__attribute__((disable_sanitizer_instrumentation)) void disabled(void) {
    counter++;
    __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
}

// Inlining does not bring the checks back.
// CHECK-LABEL: define {{.*}}@calls_annotated(
void calls_annotated(void) { annotated(); }
