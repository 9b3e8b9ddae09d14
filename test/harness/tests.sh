# RF_TEST and the rest of rf/rf.h, with rf and without.
. "$(dirname "$0")/../supervisor/lib.sh"
clang=$2
strict="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror -pthread -I$build/include"
sources="$here/programs/tests.c $here/programs/more_tests.c"

rf-cc -g -O1 -std=c99 $strict $sources -o tests
exits 0 ./tests --list
[ "$(wc -l <out)" = 12 ] && [ "$(head -n 1 out)" = locked ] || fail "listed: $(cat out)"
exits 0 ./tests --list --filter='*_race,?ocked'
[ "$(echo $(cat out))" = "locked expected_race fails_by_race" ] || fail "listed: $(cat out)"

exits 1 ./tests --runs=100 --seed=1 --json=s.json
says '8 of 12 tests passed; failed: fails_by_race, fails_by_choice, fails_by_no_finding, fails_by_other_finding' \
    'the expected finding did not show' 'that is not the finding that the test expects'
holds '.findings == []' s.locked.json
holds '.findings[0].kind == "assertion"' s.fails_by_choice.json
exits 1 rf replay --trace "$(gojq -r '.findings[0].schedule' s.fails_by_choice.json)"
says '10 * tens + ones != 23' choose
exits 1 rf replay "$(gojq -r '.findings[0].schedule' s.fails_by_race.json)"
says counter

# RF_OPTIONS, then the test's own, then the command line.
exits 0 env RF_OPTIONS='--races=all --runs=7' ./tests --filter=own_options --json=s.json
holds '.executions == 7'
exits 1 ./tests --filter=own_options --races=all --runs=100

exits 0 rf run --runs=50 -- ./tests --filter='own_options,expected_*'
says '3 of 3 tests passed'
exits 1 rf run --runs=50 -- ./tests --filter=fails_by_race
exits 1 rf run --runs=50 -- env ./tests --filter=fails_by_race
refuses 'needs a campaign of its own' rf run --runs=50 -- env ./tests
refuses 'no test matches' ./tests --filter=nothing
refuses "did you mean '--runs'" ./tests --rnus=5
exits 0 ./tests --help
grep -q -- --filter= out

printf '#include <rf/rf.h>\nRF_TEST_FINDS(typo, "dedlock", "") {}\n' >typo.c
rf-cc typo.c -o typo
exits 2 ./typo
says "'dedlock' is no kind of finding"

printf '#define RF_NO_MAIN\n#include <rf/rf.h>\nstatic int set;\nRF_TEST(a) { if (!set) abort(); }\nint main(int c, char **v) { return set = 1, rf_run_tests(c, v); }\n' >own.c
rf-cc $strict own.c -o own
exits 0 ./own
says '1 of 1 test passed'

rf-c++ -g -std=c++11 $strict -x c++ $sources -o tests
exits 0 ./tests --runs=20 --filter='unchecked,annotated,expected_race,elsewhere'

for compiler in "gcc -std=c99 -O2" "g++ -std=c++11 -x c++" "$clang -std=c17 -O2" "g++ -std=c++20 -O2 -flto -x c++"; do
    command -v "${compiler%% *}" >/dev/null || continue
    $compiler $strict $sources -o plain
    exits 0 ./plain --runs=5 --filter='locked,expected_anything,fails_by_choice,annotated,elsewhere'
    says 'expected_anything: skipped'
    grep -q counter= out && grep -q 'elsewhere ran' out || fail "$compiler printed: $(cat out)"
    exits 2 ./plain --filter=nothing
done
