# Campaigns without a finding, and the ways to start and steer one.
. "$(dirname "$0")/lib.sh"
program counter -DFIXED
program buffering
program unruly

exits 0 rf run --proof=off --runs=300 --jobs=2 --json=s.json -- ./counter
says "no finding in 300 executions" "reads-from pairs" "no proof"
[ ! -s out ] || fail "the program's output was shown"
exits 0 rf run --strategy=systematic --json=s.json -- ./counter
holds '.complete'
never_says "no proof"
exits 0 rf run --preemption-bound=0 --json=s.json -- ./buffering
holds '.exhausted and (.complete | not)'
says "preemption bound 0"
exits 0 rf run -- ./unruly alone
says "never started a thread"

# One seed is one campaign, also when it resumes from a corpus.
same() { gojq -c 'del(.. | .seconds?, .confirm_seconds?, .last_new_seconds?)' "$1"; }
for round in new resumed; do
    for copy in a b; do exits 0 rf run --seed=5 --runs=2000 --out=$copy --json=$copy.json -- ./buffering; done
    [ "$(same a.json)" = "$(same b.json)" ] && diff -r a b || fail "$round campaigns differ: $(cat a.json b.json)"
done
says "resuming from b"

exits 0 rf run --outcomes --runs=1000 --json=s.json -- ./buffering
holds '[.outcomes[].output] == ["0 0\n", "0 1\n", "1 0\n", "1 1\n"] and ([.outcomes[].count] | add) == .finished'
exits 0 rf replay "$(gojq -r '.outcomes[0].schedule' s.json)"
says "| 0 0"

printf 's\n1\nc\nn\n' >choices
exits 0 rf run --strategy=interactive -- ./buffering <choices
says "Step 1" "saved; to run it again"
exits 0 rf replay rf-out/saved-*.schedule

# A program that supervises itself, and one behind a wrapper.
exits 0 env GREETING=hush-hush RF_OPTIONS="--runs=20 --json='s.json'" ./unruly environment
holds '.executions == 20'
refuses "did you mean '--runs'?" env RF_OPTIONS=--rusn=20 ./unruly
exits 1 env GREETING=hush-hush RF_OPTIONS=--json=s.json ./buffering fail
! grep -q hush-hush "$(schedule)" || fail "the schedule holds the environment"
exits 1 rf replay "$(schedule)"
printf '#!/bin/sh\n./buffering "$@"\n' >wrapper && chmod +x wrapper
exits 1 rf run --json=s.json -- ./wrapper fail
exits 1 rf replay "$(schedule)"

# Standard input is the same in every execution, and is stored and consumed only if the program reads it.
echo 'open sesame' >input
exits 1 rf run --json=s.json -- ./unruly read <input
exits 1 rf replay "$(schedule)"
cat input | exits 1 rf run --json=s.json -- ./unruly read
exits 1 rf replay "$(schedule)"
exits 0 rf run --runs=20 -- ./unruly read
cat input | {
    exits 1 rf run --json=s.json -- ./buffering fail
    [ "$(cat)" = 'open sesame' ] && ! grep -q sesame "$(schedule)" || fail "it took input that nobody read"
}
