# A program that starts another one, under each isolation, with two jobs, AddressSanitizer and libFuzzer.
. "$(dirname "$0")/lib.sh"

# build_both [FLAG...]
build_both() {
    rf-cc -g -O1 "$here/programs/till.c" "$@" -DCLERK -o clerk
    rf-cc -g -O1 "$here/programs/till.c" "$@" -o shop
}

# finds KIND FAULT [OPTION...]
finds() {
    kind=$1 fault=$2
    shift 2
    rm -rf rf-out
    exits 1 rf run --seed=1 --runs=500 --json=s.json "$@" -- ./shop "$fault"
    holds ".findings[0].kind == \"$kind\" and .unconfirmed == 0"
    exits 1 rf replay --json=s.json "$(schedule)"
    holds ".findings[0].kind == \"$kind\" and .diverged == false"
}

build_both
for option in --isolation=rewind --isolation=fork --isolation=fresh --jobs=2; do
    exits 0 rf run --seed=1 --runs=20 $option -- ./shop none
    finds assertion lost $option --shrink=off
done
finds use-after-free freed
finds data-race race --html=page.html
says 'in P1 clerk' 'till.c'
grep -q 'in P1 clerk' page.html || fail "the page does not name the process"
for strategy in rf pos pct random qlearn digest speed callpair sites frontier stall reverse converge solve systematic; do
    exits 0 rf run --seed=1 --runs=6 --strategy=$strategy -- ./shop none
done

if rf-cc -g -O1 -fsanitize=fuzzer -DFUZZED "$here/programs/till.c" -o target 2>err; then
    mkdir seeds && printf l >seeds/input
    exits 77 ./target -seed=1 -runs=2000 -exact_artifact_path=artifact seeds
    exits 77 ./target artifact
    says 'ERROR: rf: assertion'
fi

if build_both -fsanitize=address 2>err; then
    exits 0 rf run --seed=1 --runs=5 -- ./shop none
    finds assertion lost --shrink=off
    finds crash freed --shrink=off
    says heap-use-after-free 'P1 clerk'
fi
