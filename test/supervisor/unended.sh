# Executions that are given up: shown to end, shown to hang, or else status 2.
. "$(dirname "$0")/lib.sh"
program endings

run() {
    status=$1
    shift
    rm -rf rf-out
    exits "$status" rf run --seed=1 --runs=40 --json=s.json "$@"
}

# Whichever limit stops it, and whoever chose the schedule.
for options in --jobs=1 --jobs=2 --max-steps=10k --isolation=fork; do
    run 1 --timeout=0.3 $options -- ./endings count
    says "T0 keeps reading released"
    holds '[.findings[].kind] == ["timeout"]'
done
cp "$(schedule)" endless.schedule
exits 1 rf replay --json=s.json endless.schedule
holds '.diverged == false'
run 1 --from=endless.schedule
echo timeout:act >known
run 0 --timeout=0.3 --suppressions=known -- ./endings count
says "suppressed"

# Long is not endless, and what fails at the end of a long execution is found.
run 0 -- ./endings long
says "those that were run on did end"
run 0 --max-steps=10k -- ./endings long
holds '.cut_short > 0'
run 0 -- ./endings sleep
holds '.hurried > 0'
run 0 --long=whole -- ./endings sleep
says "those that were run on did end"
run 1 --shrink=off --max-steps=10k -- ./endings late
exits 1 rf replay "$(schedule)"
says 'assertion `released` failed'

# A computation waits for nothing, so outlasting --timeout does not make it a finding.
run 0 --runs=7 --timeout=50ms -- ./endings compute
run 2 --timeout=50ms -- ./endings blind
says "may hang" "T0 was last in act, at endings.c:"
holds '.finished > 0 and .findings == []'
