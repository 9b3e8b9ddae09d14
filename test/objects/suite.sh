# rf test searches the objects in a framework's cases, and a check inside an operation counts.
. "$(dirname "$0")/../errors/lib.sh"
echo '#include <gtest/gtest.h>' | "$2" -E -x c++ - >/dev/null 2>&1 || exit 77
rf-c++ -g "$here/programs/cases.cpp" -lgtest -lgtest_main -o cases

exits 1 rf test --seed=1 --runs=200 --shrink=off --json=s.json -- ./cases
holds '.tests | sort_by(.name) | map(.status) == ["finding", "searched", "finding"]'
says '  not-linearizable T' 'failed the check at cases.cpp'
never_says 'in a later run'
