# Sourced by the tests that need libFuzzer. Their second argument is the plain clang.
. "$(dirname "$0")/../supervisor/lib.sh"
clang=$2
[ -e "$("$clang" -print-runtime-dir)/libclang_rt.fuzzer.a" ] ||
    [ -e "$("$clang" -print-file-name="libclang_rt.fuzzer-$(uname -m).a")" ] || { echo "skipped: no libFuzzer" && exit 77; }
export ASAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0 # libFuzzer's own stack trace says nothing here

crashes() { exits 77 "$@"; }
payload() { LC_ALL=C sed -z 's/\nrf-trailer .*//' "$1"; }

# cracks FLAG...: from nothing, to an artifact that fails every time and a schedule that replays.
cracks() {
    program lockstep "$@"
    crashes ./lockstep -seed=1 -runs=200000 -exact_artifact_path=artifact
    [ "$(payload artifact)" = 'rf!' ] || fail "the artifact holds $(cat artifact)"
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        crashes ./lockstep artifact
        says 'assertion `rung != 8` failed' 'ERROR: rf: assertion at lockstep.c:23' 'rf replay rf-out/'
    done
    for file in rf-out/*.schedule; do
        exits 1 rf replay "$file"
        says 'assertion `rung != 8` failed'
        never_says diverged
    done
}
