# rf_discover_tests gives ctest one test for each RF_TEST.
. "$(dirname "$0")/../supervisor/lib.sh"
cmake -S "$here/project" -B project -DCMAKE_C_COMPILER="$2" -DCMAKE_PREFIX_PATH="$build" >out
cmake --build project >out
exits 0 ctest --test-dir project -E '^fails_|^forgotten_'
grep -q '0 tests failed out of 7' out || fail "$(cat out)"
exits 8 ctest --test-dir project -R '^fails_' --output-on-failure
grep -q '4 tests failed out of 4' out && grep -q 'rf replay ' out || fail "$(cat out)"

echo "a program that was not instrumented does not pass"
exits 8 ctest --test-dir project -R '^forgotten_' --output-on-failure
grep -q '11 tests failed out of 11' out && grep -q 'is not instrumented' out || fail "$(cat out)"
