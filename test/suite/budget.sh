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
# A long test is first run to its end, and searched in parts only then.
exits 0 rf test --time=1ms --json=s.json -- ./stage long
holds '.tests[0] | .finished > 0 and (.status == "shallow" or .status == "searched")'
echo 'race:add_plainly' >known
exits 0 suite --suppressions=known -- ./stage race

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
rf merge --json=s.json part1 moved 2>err && fail "a missing shard passed"
says 'shard 2 of 3 is missing'
refuses 'holds no results' rf merge nowhere

rf test --time=40 --out=stopped --strategy=random --json=s.json -- ./stage mode 2>err &
eventually grep -q searching err
eventually test -d stopped/tests
kill -TERM $!
wait $! || true
holds '.interrupted'
