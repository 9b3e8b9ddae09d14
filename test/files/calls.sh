# calls.sh BUILD [FIRST_SEED COUNT]: random file calls return under rf what they do on Linux, in every execution. They
# leave what they do there after a clean campaign, and nothing after a finding. See programs/script.c.
. "$(dirname "$0")/lib.sh"
program script -D_GNU_SOURCE
cc -D_GNU_SOURCE -pthread "$here/programs/script.c" -o native
mkdir -m 777 results

# As an ordinary user, some of the files are another's.
plant() {
    renew
    inside $user ../native plant "$seed"
    [ -z "$shared" ] || {
        find work/tree -name b -exec chown -h 0:0 {} +
        find work/tree -name b -type d -links 2 -exec chmod 1777 {} +
    }
}

# rf cannot leave another user's folder in a new place, and says so.
campaign() {
    status=0
    inside $user deny namespaces rf run --out=../results/$seed --shrink=off --runs=3 $options \
        -- ../script check "$seed" ../expected $child 2>err || status=$?
    [ "$1" = 1 ] || [ -z "$shared" ] || ! grep -q 'as it found them.*not permitted' err || set 2 before
    [ $status = "$1" ] || fail "status $status, not $1"
    never_says 'rf:    '
    inside ../native show >left
    diff "$2" left || fail "seed $seed leaves other files than it should"
    store_is_empty
}

for seed in $(seq "${2:-0}" $((${2:-0} + ${3:-48} - 1))); do
    echo "seed $seed"
    user= child= options= shared=
    [ $((seed % 2)) = 0 ] || user=$ordinary
    [ $((seed / 8 % 2)) = 0 ] || shared=$user
    case $((seed / 2 % 4)) in
    1) child=../native ;;
    2) options='--jobs=2 --runs=6' ;;
    esac
    plant
    inside $user ../native run "$seed" >expected
    inside ../native show >after
    plant
    inside ../native show >before
    [ $((seed % 3)) != 0 ] || (export SCRIPT_FAILS=1 && campaign 1 before)
    campaign 0 after
done
