# Timing, depth, resuming, shards and interruption.
. "$(dirname "$0")/../supervisor/lib.sh"
program stage
suite() { rf test --runs=150 --seed=1 --json=s.json "$@"; }

exits 0 suite -- ./stage nap
holds '.tests[0].status == "timing" and .findings[0].needs_delay and .tests[0].executions >= 150'
exits 1 suite --timing=fail -- ./stage nap
exits 0 suite --max-delay=0 -- ./stage nap
holds '.findings == []'
# The search goes on behind such a check, in rf run too.
exits 1 suite -- ./stage nap worse
holds '[.findings[] | [.kind, .needs_delay]] == [["assertion", false], ["assertion", true]]'
exits 1 rf run --runs=300 --seed=1 --json=s.json -- ./stage nap
holds '.executions == 300 and [.findings[].needs_delay] == [true]'
says 'This needs a delay'
exits 1 rf replay "$(schedule)"
says 'This needs a delay'
# Nor does such a check stand in for the finding that a test expects.
cat >late.c <<END
#include "$here/project/shop.h"
#include <assert.h>
#include <rf/rf.h>
RF_TEST_FINDS(late, "deadlock", "") { assert(sales_after_nap() == 1); }
END
rf-cc -g late.c "$here/project/shop.c" -o late
refuses 'could not be searched' suite -- ./late
holds '.tests[0] | .status == "unchecked" and (.reason | contains("expects did not show")) and .findings[0].needs_delay'

exits 0 suite --runs=20 --strategy=random -- ./stage mode
holds '.tests[0].status == "shallow"'
says 'raise --runs'
refuses 'fewer executions than --min-executions=21' suite --runs=20 --strategy=random --min-executions=21 -- ./stage mode
refuses '--min-executions is 21' rf run --runs=20 --strategy=random --min-executions=21 -- ./stage mode
exits 0 suite --strategy=systematic --min-executions=1M -- ./stage status 0
holds '.tests[0].status == "complete" and .complete'

# However short the time, each test is looked at.
many='for i in 1 2 3 4 5 6 7 8; do ./stage race $i; done'
exits 1 rf test --time=1ms --json=s.json -- sh -c "$many"
holds '(.findings | length == 1) and (.findings[0].tests | length == 8)'
# A long test is first run to its end, and searched in parts only then. On a busy host even that may be cut off.
for _ in $(seq 20); do rf test --time=1ms --json=s.json -- ./stage long && break; done
holds '.tests[0] | .finished > 0 and (.status == "shallow" or .status == "searched")'
echo 'race:add_plainly' >known
exits 0 suite --suppressions=known -- ./stage race
refuses 'could not be searched' suite --suppressions=known --runs=1 -- ./stage race
says 'every execution ended at a suppressed finding'

# A saved failure comes first: one execution is enough the second time.
export CARELESS=1
exits 1 suite --out=kept --jobs=1 --strategy=systematic -- ./stage mode
holds '.findings[0].execution > 1'
exits 1 suite --out=kept --runs=1 --strategy=systematic -- ./stage mode
holds '.findings[0].execution == 1'
says 'resuming from kept'
unset CARELESS
exits 0 suite --out=kept -- ./stage mode
echo nonsense >kept/results
exits 0 suite --out=kept -- ./stage mode
says 'going on without it'

for name in a b c d e f; do cp stage "$name"; done
all='./a race; ./b race; ./c mode; ./d nap; ./e none; ./f race'
for shard in 1 2 3; do
    suite --shard=$shard/3 --out="part$shard" -- sh -c "$all" 2>err || true
    holds '.tests | length < 6'
done
mv part3 moved
exits 1 rf merge --json=s.json --html=merged.html part1 part2 moved
holds '[.tests[].name[:1]] == ["a", "b", "c", "d", "e", "f"] and [.findings[].tests | length] == [3, 1] and .error == null'
[ -s merged-findings/2.html ] || fail "a finding has no page"
exits 1 rf merge part1 moved
says 'shard 2 of 3 is missing'
refuses 'holds no results' rf merge nowhere

# Shards that had nothing to search, and one whose latest run was killed, make no pass.
rf-cc -g "$here/project/with_rf.c" "$here/project/shop.c" -o listed
for shard in 1 2; do exits 0 suite --shard=$shard/2 --out=empty -- ./listed --list; done
refuses 'no shard has a test' rf merge empty
for shard in 1 2; do exits 0 suite --shard=$shard/2 --out=stale -- ./stage none; done
exits 0 rf merge stale
mv stale/results.1-of-2 .
refuses 'shard 1 of 2 is missing' rf merge stale
mv results.1-of-2 stale
exits 137 suite --shard=2/2 --out=stale -- sh -c 'kill -KILL $PPID'
refuses 'in shard 2, the latest run has not ended' rf merge stale

rf test --time=40 --out=stopped --strategy=random --json=s.json -- ./stage mode 2>err &
eventually grep -q searching err
eventually test -d stopped/tests
kill -TERM $!
wait $! || true
holds '.interrupted'

# A failure that does not confirm counts, though it comes in a later slice that is cut off.
rf test --time=40 --jobs=1 --files=keep --out=trapped --strategy=random --json=s.json -- ./stage trap 2>err &
slice() { grep -ls "^PPid:.$!\$" /proc/[0-9]*/status || true; }
is_in_last_slice() { before=$(slice) && sleep 0.7 && [ -n "$before" ] && [ "$(slice)" = "$before" ]; }
eventually grep -q searching err
eventually is_in_last_slice
touch trap
eventually test ! -e trap
kill -TERM $!
wait $! || true
holds '.tests[0] | .status == "unchecked" and (.reason | contains("did not show again"))'
