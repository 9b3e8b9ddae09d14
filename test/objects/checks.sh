# What rf_check_object offers, and what it must not take for a finding.
. "$(dirname "$0")/../errors/lib.sh"
options=--runs=600
program counters

for case in right few-calls role marked reads-are-free relaxed; do passes counters $case; done
holds '(.complete | not) and .executions == 600'
passes counters right --strategy=systematic
holds '.complete | not'
passes counters right --leaks --faults=all
passes counters counting --runs=60
passes counters timed --runs=60
passes counters backs-off --runs=60

# The smallest scenario, as a table; and it replays.
search 1 counters wrong
holds '.findings[0] | .kind == "not-linearizable" and (.calls | map(.call, .outcome) == ["<add>()", "= 0", "<add>()", "= 0"])'
says "<add>() returns 1, not 0" 'together  '
exits 1 rf replay "$(schedule)"
never_says diverged
for option in --strategy=systematic --strategy=pct --isolation=fork; do finds not-linearizable counters wrong $option; done

finds not-linearizable counters second
finds assertion counters afterwards
finds not-linearizable counters unmarked
finds not-linearizable counters jams
finds not-linearizable counters stuck-counting
says 'take() never returns'
finds not-linearizable counters stuck-timed
says 'take() never returns'
finds not-linearizable counters slow --runs=20000
finds not-linearizable counters unlike-reference
says 'no run of the reference'
finds not-lock-free counters locks
says 'add() cannot finish while' 'is stopped in add()'
for case in locks-late spins-late; do finds not-lock-free counters $case --runs=50000; done
finds leak counters leaks --leaks
finds crash counters crashes-later
says 'in a later run of one call at a time'
finds not-linearizable counters real-time --model=sc --runs=20000
passes counters real-time --runs=3000

for case in address first chance; do
    for seed in 1 2 3; do refuses 'results differ between two runs' rf run --seed=$seed --runs=600 -- ./counters $case; done
done
refuses "reference has no operation 'double'" rf run -- ./counters not-in-reference
refuses "'ad', which names none of its operations" rf run -- ./counters misspelt-claim
refuses 'at least one operation' rf run -- ./counters empty

# Without rf it needs no library, and gets past a call that blocks.
"$2" -std=gnu99 -I"$build/include" "$here/programs/counters.c" -o plain
exits 0 ./plain right
exits 0 ./plain counting
exits 0 ./counters wrong
