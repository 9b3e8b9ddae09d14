# generated.sh BUILD CLANG [FIRST_SEED COUNT]: each seed is an object, and odd ones have a planted fault.
. "$(dirname "$0")/../supervisor/lib.sh"
program automaton
first=${3:-0} count=${4:-28} most=0

for seed in $(seq "$first" $((first + count - 1))); do
    rm -rf rf-out
    about=$(./automaton "$seed" describe)
    model=c11
    [ $((seed / 14 % 2)) = 0 ] || [ "${about%% *}" = snapshots ] || model=sc
    echo "seed $seed: $about, under $model" >about
    set -- --seed="$seed" --model=$model --json=s.json --shrink=off -- ./automaton "$seed"
    if [ $((seed % 2)) = 0 ]; then
        rf run --runs=2000 "$@" 2>err || fail "no pass for $(cat about)"
        continue
    fi
    status=0
    rf run --runs=500000 "$@" 2>err || status=$?
    [ $status = 1 ] || fail "status $status for $(cat about)"
    executions=$(gojq 'select(.unconfirmed == 0 and .findings[0].kind == "not-linearizable") | .executions' s.json)
    [ -n "$executions" ] || fail "another finding for $(cat about)"
    [ "$executions" -le $most ] || most=$executions
done
echo "$count verdicts are right; the hardest fault took $most executions"
