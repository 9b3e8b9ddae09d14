// A lane that is switched off has no bytes.
// REQUIRES: x86_64
// RUN: ir -O1 -mavx512f -mavx512vl | check
#include <immintrin.h>

// CHECK-LABEL: define {{.*}}@some_lanes(
// CHECK: [[FIRST:%[0-9]+]] = select i1 {{.*}}, i64 8, i64 0
// CHECK: call void @__rf_write_range({{.*}}, i64 [[FIRST]],
// CHECK: [[SECOND:%[0-9]+]] = select i1 {{.*}}, i64 8, i64 0
// CHECK: call void @__rf_write_range({{.*}}, i64 [[SECOND]],
// CHECK-NEXT: @llvm.masked.store
void some_lanes(long *to, __mmask8 mask, __m128i value) { _mm_mask_storeu_epi64(to, mask, value); }

// CHECK-LABEL: define {{.*}}@packed(
// CHECK: call void @__rf_read_range({{.*}}, i64 %
// CHECK-NEXT: @llvm.masked.expandload
__m128i packed(const int *from, __mmask8 mask) { return _mm_maskz_expandloadu_epi32(mask, from); }

// The optimizer would load every lane of an array that it can see.
// CHECK-LABEL: define {{.*}}@known_array(
// CHECK: @llvm.masked.load
__m128i known_array(__mmask8 mask) {
    extern int cells[4];
    return _mm_maskz_loadu_epi32(mask, cells);
}

// x86's own forms are not checked, and the runtime is told so.
// CHECK-LABEL: define {{.*}}@unknown_lanes(
// CHECK: call void @__rf_x86_begin({{.*}} null, i64 0, {{.*}} null, i32 0, i32 0)
// CHECK-NEXT: @llvm.x86.avx2.gather
__m128i unknown_lanes(const int *from, __m128i indices) { return _mm_i32gather_epi32(from, indices, 4); }
