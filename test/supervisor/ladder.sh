# The supervisor's decisions, against a scripted worker.
. "$(dirname "$0")/lib.sh"

run() {
    status=$1
    shift
    rm -rf log rf-out
    exits "$status" rf run --runs=100 --seed=3 --json=s.json "$@"
}
logged() { grep -q "$1" log || fail "no worker with $1 in $(cat log)"; }

# Counts and lessons carry on down the ladder.
run 0 mock_worker descend die
says "the program calls fork; going on with --isolation=fork" "a worker was ended by signal 9" "no proof"
holds '.isolation == "fresh" and .executions == 100 and .complete == false'
logged "isolation=2 runs=96 .* lessons=1"

run 0 --timeout=1ms mock_worker hang
says "made no progress"
run 0 mock_worker garbage
says "overwrote rf's memory"

run 2 --isolation=rewind mock_worker descend
says "the program calls fork" "try --isolation=auto"
run 2 mock_worker die die die
holds '.error | test("signal 9")'
run 2 mock_worker refuse
says "io_uring_setup"
run 2 mock_worker full
says "the search ended early" "known findings"
run 2 mock_worker newer
says "another version of rf"

run 0 --jobs=3 mock_worker
[ "$(cut -d' ' -f3 log | sort | xargs)" = "runs=33 runs=33 runs=34" ] || fail "shares: $(cat log)"
[ "$(cut -d' ' -f4 log | sort -u | wc -l)" = 3 ] || fail "seeds: $(cat log)"
exits 0 rf run --runs=7 mock_worker
says "resuming"
logged "runs=7 .* lessons=1"

# A worker that is lost late may have met a rare fault.
run 2 --runs=6 mock_worker die
says "signal 9" "too few executions followed"

# What does not confirm is no finding, and no pass.
run 2 mock_worker phantom
says "did not show again in a fresh process: it ended normally"
holds '.unconfirmed == 1 and .findings == [] and .isolation == "fork"'
run 1 mock_worker overshrink
holds '.unconfirmed == 0 and .findings[0].context_switches == 8'
run 1 --shrink=off mock_worker finding
! grep -q job=1 log || fail "it shrank"
run 1 mock_worker scribble
says "T2 read cargo"

run 1 --junit=j.xml --sarif=s.sarif --stats=s.csv mock_worker finding
holds '.findings[0] | .execution == 5 and .context_switches == 2 and .context_switches_before == 8 and .witnessed and
       .stale_reads == 1 and .steps_shown > 0 and (.location | test("^sample.c:[0-9]+$"))'
holds '.runs[0].results[0] | .ruleId == "data-race" and (.codeFlows[0].threadFlows | length) >= 2 and
       (.locations[0].physicalLocation.artifactLocation.uri | endswith("/sample.c"))' s.sarif
grep -q 'tests="1" failures="1" errors="0"' j.xml && ! grep -q '</script>' j.xml || fail "JUnit: $(cat j.xml)"
grep -Eq '<testsuite .* time="[0-9]+[.][0-9]{3}"' j.xml || fail "Jenkins would refuse the time: $(cat j.xml)"
[ "$(tail -n 1 s.csv | cut -d, -f2,9)" = 5,1 ] || fail "stats: $(cat s.csv)"

# Search, shrinking and replays, even from another environment, have their stack in one place.
exits 1 env ONE_MORE=variable rf replay "$(schedule)"
grep -q ASLR err || [ "$(cut -d' ' -f6 log | sort -u | wc -l)" = 1 ] || fail "stacks: $(cat log)"
