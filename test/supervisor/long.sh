# Long executions: the verdict stays true, and a finding deep in one still shrinks and replays.
. "$(dirname "$0")/lib.sh"
program lengths

run() {
    status=$1
    shift
    rm -rf rf-out
    exits "$status" rf run --seed=1 --runs=100k --json=s.json "$@"
}

replays() {
    holds '.unconfirmed == 0'
    grep -q '^coast ' "$(schedule)" || fail "the schedule has no stretch"
    exits 1 rf replay --json=r.json "$(schedule)"
    holds '.diverged == false' r.json
}

# However many executions there were, none that was cut counts as having ended.
run 2 --runs=500 --max-steps=1M -- ./lengths endless
says "no execution ran to its end" "abandoned at a horizon, and 0 ran to the end"
holds '.abandoned > 100 and .finished == 0 and .complete == false'
for runs in 1 2; do
    run 0 --runs=$runs -- ./lengths watchdog
    holds '.finished > 0 and .complete == false'
done

run 0 --runs=2 --long=whole -- ./lengths watchdog
holds '.finished == 2 and .abandoned == 0'

# A fast clock ends a timed test, and what fails only under it is no finding.
run 0 --runs=2000 -- ./lengths clock
holds '.hurried > 0 and .pass_steps > .pass_steps_searched'
for kind in watchdog throughput; do
    run 0 --runs=2000 -- ./lengths $kind
    says "came only while the clock ran fast"
    holds '.finished > .hurried'
done
run 2 --runs=2000 --max-steps=1M -- ./lengths throughput
says "no execution under an honest clock ended"
run 1 --max-delay=any -- ./lengths throughput
TIMED=1 run 1 -- ./lengths lose
says 'assertion `reported == 2` failed'
TIMED=1 replays

# With branches, and with windows in the pass itself.
for isolation in rewind fork; do
    run 1 --isolation=$isolation -- ./lengths lose
    says "load reported = 0"
    holds '.findings[0] | .context_switches <= 4 and .steps_shown < 20'
    replays
done
run 1 --shrink=off -- ./lengths complain
says Failure
holds '.findings[0].kind == "exit-status" and .executions < 1000'
run 1 -- ./lengths race
holds '.findings[0] | .kind == "data-race" and .object == "plain"'
replays
run 1 -- ./lengths spin
holds '.findings[0].kind == "livelock"'
replays
run 0 --runs=5000 --files=keep -- ./lengths write

# A seed repeats, though branches are interrupted by ticks.
run 0 --runs=5000 --files=keep --json=t.json -- ./lengths write
holds ".steps == $(gojq .steps s.json)" t.json

# A replay traces, and so takes none of the search's short cuts.
for seed in 1 2 3; do
    run 1 --seed=$seed --shrink=off -- ./lengths mix
    replays
done
