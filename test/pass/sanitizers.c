// The pass and other instrumentation leave each other's accesses alone. ThreadSanitizer is refused.
// RUN: cc -O1 -fsanitize=address,undefined,fuzzer-no-link --coverage -c "$s" -o code.o
// RUN: readelf -x .rf_module code.o | check --check-prefix=MARKER
// RUN: clang -fsanitize=address,undefined,fuzzer-no-link --coverage code.o $tracer && ./a.out | grep -E '^(read|write|atomic)' | check
// RUN: if cc -fsanitize=thread -c "$s" 2> errors; then false; fi; check --check-prefix=REFUSAL < errors
// MARKER: 0x00000000 0b000000 {{ *}}....{{$}}
// REFUSAL: error: rf cannot be combined with -fsanitize=thread
int total;

// CHECK-NOT: {{.}}
// CHECK: {{^}}read 4 total+0 in main:{{[0-9]+}}
// CHECK-NEXT: write 4 total+0 in main:{{[0-9]+}}
// CHECK-NOT: {{.}}
int main(int argc, __attribute__((unused)) char **argv) { total += argc; }
