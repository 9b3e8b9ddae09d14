# A cmocka suite under rf run, and with its callbacks explored.
. "$(dirname "$0")/../supervisor/lib.sh"
program cmocka_suite -lcmocka
search() { rf run --seed=1 --runs=300 --json=s.json -- ./cmocka_suite "$1"; }
unequal='0x29 != 0x2a'
if pkg-config --atleast-version=2 cmocka; then unequal='41 != 42'; fi

exits 0 search 'test_sound*'
holds '.executions > 1 and .isolation == "rewind"'
exits 1 search test_racy
holds '.findings[0].kind == "data-race"'
exits 1 search test_lossy
says "$unequal"
exits 1 rf replay "$(schedule)"
# cmocka catches the signal, and fails the case.
exits 1 search test_crashing
says 'Segmentation fault'

program cmocka_suite -DEXPLORE -lcmocka
rm -r rf-out
exits 3 ./cmocka_suite
cat out >>err # where cmocka 2 prints its totals
says '[  PASSED  ] 2 test(s)' '[  FAILED  ] test_lossy' '[  FAILED  ] test_racy' '[  FAILED  ] test_crashing' \
    "$unequal" 'Segmentation fault'
exits 1 rf replay rf-out/data-race-*.schedule
says plain
never_says diverged
exits 0 ./cmocka_suite 'test_sound*'
exits 1 search test_racy
holds '.findings[0].kind == "data-race"'

"$2" -DEXPLORE -I"$build/include" -pthread "$here/programs/cmocka_suite.c" -lcmocka -o plain
exits 0 ./plain 'test_sound*'
