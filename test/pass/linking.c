// A shared library works with and without a runtime; anything else insists on one.
// RUN: echo '{ global: bump; local: *; };' > exports
// RUN: for level in 0 2; do cc -O$level -fPIC -fvisibility=hidden -shared -Wl,-z,defs,--gc-sections,--version-script=exports "$s" -o libbump.so; done
// RUN: readelf -x .rf_module libbump.so | check --check-prefix=MARKER
// RUN: clang -DMAIN "$s" ./libbump.so && [ -z "$(./a.out)" ] && ./a.out
// RUN: cc -DMAIN "$s" ./libbump.so $tracer && ./a.out | check
// RUN: if cc -DMAIN -fPIC "$s" ./libbump.so 2> errors; then false; fi; grep -q __rf_ errors
//
// Once only, however the code is built.
// RUN: for lto in full thin; do cc -O2 -flto=$lto -c "$s" -o bump.o; cc -O2 -flto=$lto -DMAIN "$s" bump.o $tracer; ./a.out | check; done
// RUN: cc -O1 -c -emit-llvm "$s" -o bump.bc && cc -O1 -DMAIN "$s" bump.bc $tracer && ./a.out | check
// RUN: cc -O1 -fno-pic -c "$s" -o bump.o && cc -fno-pic -no-pie -DMAIN "$s" bump.o $tracer && ./a.out | check
//
// MARKER: 0b000000
// CHECK-COUNT-2: module
// CHECK-NOT: module
// CHECK: enter bump in main
// CHECK-NEXT: read 4 bumps+0
// CHECK-NEXT: write 4 bumps+0
// CHECK-NEXT: edges
__attribute__((visibility("default"))) int bump(void);

#ifdef MAIN
int main(void) { return bump() != 1; }
#else
int bumps;
int bump(void) { return ++bumps; }
#endif
