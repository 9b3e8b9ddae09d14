# kills.sh BUILD [FIRST_SEED COUNT]: a campaign that is killed damages nothing, and the next one clears what it left.
. "$(dirname "$0")/lib.sh"
program script -D_GNU_SOURCE
cc -D_GNU_SOURCE -pthread "$here/programs/script.c" -o native
cc -D_GNU_SOURCE -shared -fPIC "$here/programs/sudden_death.c" -o sudden_death.so

plant() { renew && inside ../native plant "$seed"; }
random() { echo $(((seed * 7919 + $1 * 104729) % 1009)); }
is_over() { ! grep -qsF "$scratch/expected" /proc/[0-9]*/cmdline; }

next_campaign() {
    eventually is_over
    exits 0 inside rf run --out=../results --runs=1 -- ../script nothing
    store_is_empty
    inside ../native show >left
}

kept=0 finished=0
for seed in $(seq "${2:-0}" $((${2:-0} + ${3:-24} - 1))); do
    echo "seed $seed"
    plant
    inside ../native run "$seed" >expected
    inside ../native show >after
    plant
    inside ../native show >before
    child=
    [ $((seed % 3)) != 0 ] || child=../native
    command="--out=../results --strategy=random -- ../script check $seed $scratch/expected $child"

    # During the search, with no help from the next campaign.
    (cd work && exec rf run --time=any --jobs=$((1 + seed % 2)) $command 2>../err) &
    sleep "$(printf 0.%03d $(($(random 0) / 6)))"
    kill -KILL $!
    wait $! 2>/dev/null || [ $? = 137 ] || fail "it ended by itself"
    inside ../native show >left
    diff before left || fail "a kill changed the files"
    next_campaign
    diff before left || fail "the campaign after a kill changed the files"

    # While it leaves the files as an execution did: all of that or none.
    for try in 1 2 3; do
        plant
        inside env DIE_AT=$((1 + $(random $try) % 30)) LD_PRELOAD="$scratch/sudden_death.so" rf run --runs=1 $command \
            2>err || [ $? = 137 ] || fail "it failed by itself"
        killed=$(ls store)
        next_campaign
        if cmp -s before left; then
            kept=$((kept + ${#killed}))
        else
            diff after left || fail "the files are neither as found nor as left"
            finished=$((finished + ${#killed}))
        fi
    done
done
[ $kept != 0 ] && [ $finished != 0 ] || fail "the kills did not meet both halves of a commit"
