# A proof is shared among jobs, estimated, taken up again, and made by `auto` if it fits.
. "$(dirname "$0")/lib.sh"
program tickets
saved() { ls rf-out/corpus/*/unfinished.proof >/dev/null 2>&1; }
prove() { exits 0 rf run --strategy=systematic --time=100 --json=s.json "$@"; }

for jobs in 1 2 5; do
    prove --jobs=$jobs -- ./tickets 7
    holds '.complete and .executions == 5040 and .proof.graphs == 5040'
done
# The classes are those of the worker that saw most.
prove --jobs=2 -- ./tickets 8
holds '.complete and .executions == 40320 and .coverage.reads_from_classes < 40000'
says "RC11, which has no load buffering"
prove --jobs=2 --isolation=fork --model=sc -- ./tickets 5
holds '.complete and .executions == 120'
says "under sequential consistency"

# 11! is 39,916,800.
prove --runs=5000 --out=large -- ./tickets 11
holds '(.complete | not) and .proof.estimate > 10000000 and .proof.estimate < 160000000'
says "the proof has run 5,000 of about" "run the same command to go on"

# No execution is repeated or lost, whatever the number of jobs.
prove --runs=1000 --jobs=3 -- ./tickets 7
holds '(.complete | not) and .proof.saved'
prove --runs=1000 -- ./tickets 7
holds '(.complete | not) and .proof.resumed == 1000'
prove --jobs=2 -- ./tickets 7
holds '.complete and .executions == 3040 and .proof.graphs == 5040'
! saved || fail "a proof that is done was kept"

rf run --strategy=systematic --time=100 --jobs=2 --out=large --json=s.json -- ./tickets 12 2>err &
eventually grep -q "a proof takes about" err
kill -TERM $!
wait $! || fail "an interrupted proof has status $?"
holds '.interrupted and (.complete | not) and .proof.saved'
before=$(gojq .proof.graphs s.json)
prove --runs=10 --out=large -- ./tickets 12
holds ".proof.resumed == $before"

# It is taken up only for the same program, options, environment and files.
begin() { rm -rf rf-out && prove --runs=500 -- ./tickets "$1" && saved; }
starts_again() { holds '.complete and .proof.resumed == 0 and .proof.graphs == '"$1"; }
begin 6
prove --model=sc -- ./tickets 6
starts_again 720
begin 6
(export MODE=other && prove -- ./tickets 6)
starts_again 720
echo 6 >count
begin count
echo '7 ' >count
prove -- ./tickets count
starts_again 5040
begin 6
sed -i 's/^done 500/done 501/' rf-out/corpus/*/unfinished.proof
prove -- ./tickets 6
says "was edited"
starts_again 720

# The default strategy stops early with a proof that fits, and else goes on as ever.
rm -rf rf-out
exits 0 rf run --seed=1 --runs=100000 --jobs=2 --json=s.json -- ./tickets 6
holds '.complete and .executions < 50000'
exits 0 rf run --seed=1 --runs=3000 --json=s.json -- ./tickets 10
holds '(.complete | not) and .executions == 3000 and .proof.graphs < 300 and (.proof.saved | not)'
says "a proof would take about"

prove --runs=5030 -- ./tickets 7
program tickets -DFAULT
exits 1 rf run --strategy=systematic --jobs=2 --json=s.json -- ./tickets 7
says "the program has changed"
holds '.findings[0].kind == "assertion"'

# What was proved of an earlier program, or with other suppressions, stands for nothing.
program tickets
echo leak:nothing >known
rm -rf rf-out && prove --runs=500 --suppressions=known -- ./tickets 6 && saved
prove -- ./tickets 6
starts_again 720
rm -rf rf-out && prove --runs=500 --max-steps=10k -- ./tickets 6 && saved
program tickets -DENDLESS
refuses "no execution ran to its end" rf run --runs=3 --max-steps=10k -- ./tickets 6
