# A GoogleTest suite under rf run, and with its callbacks explored.
. "$(dirname "$0")/../supervisor/lib.sh"
echo '#include <gtest/gtest.h>' | rf-c++ -x c++ -M - >out || { echo "skipped: no GoogleTest" && exit 77; }
rf-c++ -g -Wall -Wextra -Werror "$here/programs/gtest_suite.cpp" -lgtest_main -lgtest -o suite
search() { rf run --seed=1 --runs=300 --json=s.json -- ./suite --gtest_filter="$1"; }

exits 0 search 'Counter.Sound*'
holds '.executions > 1'
exits 1 search Counter.Racy
holds '.findings[0].kind == "data-race"'
exits 1 search 'Counter.*-*Racy'
says 'Which is: 41' '[  FAILED  ] Counter.Lossy'
exits 1 rf replay "$(schedule)"

rm -r rf-out
exits 1 ./suite --gtest_filter='Counter.Sound:Explored.*'
grep -qF '[  PASSED  ] 4 tests' out && grep -qF '[  FAILED  ] Explored.Lossy' out || fail "$(cat out)"
says 'Which is: 41' "case 'No.SuchCase', run by itself, never got to rf_explore"
for file in rf-out/assertion-*.schedule rf-out/data-race-*.schedule; do
    exits 1 rf replay "$file"
    never_says diverged
done
exits 0 env GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 ./suite --gtest_filter='*.Sound' --gtest_repeat=2
