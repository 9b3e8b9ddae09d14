# A runner's children are searched in branches. What fails there is a finding only as the runner judges it, and replays.
. "$(dirname "$0")/lib.sh"
program runner

run() {
    status=$1
    shift
    rm -rf rf-out
    exits "$status" rf run --seed=1 --time=120 --json=s.json "$@"
}

# finds KIND HOW FAULT
finds() {
    run 1 --runs=200k -- ./runner "$2" "$3"
    holds ".findings[0].kind == \"$1\" and .unconfirmed == 0"
    holds '.abandoned > .finished'
    exits 1 rf replay --json=r.json "$(schedule)"
    holds '.diverged == false' r.json
}

for how in fork exec pipe; do
    run 0 --runs=10k -- ./runner $how
    holds '.abandoned > 8000 and .finished > 0 and .complete == false and .isolation == "rewind"'
    finds exit-status $how status
done
finds assertion exec assertion
finds deadlock fork hang
run 0 --runs=40k -- ./runner fork expected
holds '.unconfirmed == 0'

run 0 --runs=100 --long=whole -- ./runner fork
holds '.abandoned == 0'
