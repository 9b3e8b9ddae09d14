# Assembly, and volatile accesses under --volatile=atomic, have exactly the outcomes of a machine with store buffers.
# RF_TEST_COUNT says how many random tests to take.
. "$(dirname "$0")/lib.sh"
"$clang" -O1 "$programs/store_order.c" -o machine
${RF_TEST_CC:-rf-cc} -g -O1 "$programs/store_order.c" -o assembly
${RF_TEST_CC:-rf-cc} -g -O1 -DVOLATILE "$programs/store_order.c" -o volatile

# outcomes PROGRAM OPTION...
outcomes() {
    program=$1
    shift
    rm -rf rf-out
    exits 0 rf run --seed=1 --outcomes --volatile=atomic --json=s.json "$@" -- "./$program" "$seed"
    gojq -j '.outcomes[].output' s.json | sort >seen
    [ -z "$(comm -13 allowed seen)" ] || fail "test $seed, $program $*: x86 forbids $(comm -13 allowed seen)"
}

for seed in $(seq "${RF_TEST_COUNT:-20}"); do
    ./machine "$seed" machine | sort -u >allowed
    for program in assembly volatile; do
        outcomes $program --strategy=systematic
        [ -n "${RF_TEST_CC:-}" ] || holds .complete
        cmp -s allowed seen || fail "test $seed, $program: never reached $(comm -23 allowed seen)"
    done
    outcomes assembly --proof=off --runs=500
done
