# Each case of each framework gets the status and the lines that its comment in project/ gives, under rf test and under
# rf_discover_tests. The project takes Catch2 3 if CMAKE_PREFIX_PATH has it.
. "$(dirname "$0")/../supervisor/lib.sh"
exits 0 env CC=rf-cc CXX=rf-c++ CFLAGS=-g1 CXXFLAGS=-g1 cmake -S "$here/project" -B project -Drf_ROOT="$build"
exits 0 cmake --build project

exits 1 rf test --runs=150 --seed=1 --shrink=off --json=s.json --junit=s.xml --sarif=s.sarif -- \
    ctest --test-dir project -LE discovered
grep -q '100% tests passed' out || fail "$(cat out)"
race=shop.c:$(grep -n '// the race' "$here/project/shop.c" | cut -d : -f 1)
gojq -r --arg marks "$(grep -n ' => ' "$here"/project/with_*)" --arg race "$race" -f "$here/expected.jq" s.json >err
[ ! -s err ] || fail "the cases differ"
holds '[.findings[] | select(.kind == "data-race") | .tests | length] == [7]'
holds '.tests[] | select(.name == "with_gtest: Day.NeedsOpening") | .reason | contains("earlier case")'
[ "$(grep -c '<testcase ' s.xml)" = "$(gojq '.tests | length' s.json)" ] || fail "JUnit lacks a case"
[ "$(grep -c '<skipped ' s.xml)" = "$(gojq '[.tests[] | select(.skipped)] | length' s.json)" ] || fail "JUnit's skips"
holds "[.runs[0].results[].level] | group_by(.) | map(length) == $(gojq -c '.findings | group_by(.needs_delay) | map(length)' s.json)" s.sarif

# A report ends at the failed check, and its schedule shows that check again.
for name in gtest catch doctest boost cmocka check; do
    gojq "[.findings[] | select(.kind == \"assertion\" and (.file | contains(\"with_$name.\")))][1]" s.json >one.json
    exits 1 rf replay --json=again.json "$(gojq -r .schedule one.json)"
    holds "(.diverged | not) and .findings[0].location == $(gojq .location one.json)" again.json
done

# The command's own choice of cases holds.
selects() {
    wanted=$1
    shift
    exits 0 rf cases "$@"
    [ "$(tr '\n' '|' <out)" = "$wanted" ] || fail "$* selects $(cat out)"
}
selects 'Day.Opens|Day.NeedsOpening|' project/with_gtest '--gtest_filter=Day.*' --gtest_output=xml:never.xml
selects 'hidden|' project/with_catch -r xml '[.]'
selects 'nap|' project/with_doctest '-tc=n*'
selects 'alone|tills/nap|' project/with_boost -t tills/nap --run_test=alone
selects 'alone|' project/with_boost '--run_test=!tills'
selects '' project/with_boost --run_test=@label
refuses "has no case 'Shop.Nope'" rf run --case=Shop.Nope -- project/with_gtest
refuses 'uses no test framework' rf cases project/with_nothing

exits 8 ctest --test-dir project -L discovered -R 'locked|Locked|odd|two.checks|closed|Closed'
grep -q '5 tests failed out of 15' out && [ "$(grep -c '\*\*\*Skipped' out)" = 3 ] || fail "$(cat out)"
