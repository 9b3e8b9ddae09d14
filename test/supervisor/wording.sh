# What a reader needs to fix the fault is in the report.
. "$(dirname "$0")/lib.sh"
report() {
    rf-c++ -g -O1 -pthread -x "$1" "$here/../programs/$2" -o faulty
    exits 1 rf run --seed=1 --time=60 -- ./faulty
}

report c++ field/continuation_runs_twice.cpp
says "uncaught exception of type std::future_error"
report c oracles/race_relaxed_flag.c
says "write payload [races]" "read payload"
report c oracles/deadlock_lost_wakeup.c
says "notify changed [wakes nobody]"
never_says "wait on changed <-"
report c oracles/livelock_flag_reset.c
says "spins on done" "store done = 1" " times)"
report c oracles/unlock_not_owned.c
says "unlock lock [fails here]"
report c oracles/null_dereference.c
says "load current = &setting"
report c oracles/stack_overflow.c
says "recursively"

# Idle threads are one entry, however many come before the one that tells.
program pool
exits 1 rf run --seed=1 --shrink=off --html=pool.html -- ./pool
says "T1 waits on work, like 99 others; T101 waits on ledger" "Each of T1 to T100, started at"
[ "$(grep -c '^      idle  ' err)" = 1 ] && grep -q '^      audit  ' err || fail "the stacks are not folded"
grep -q 'Each of T1 to T100' pool.html || fail "the page does not fold them"
