# Sourced by the tests here. Their programs take the name of a case, and $options applies to every campaign.
. "$(dirname "$0")/../supervisor/lib.sh"

search() {
    wanted=$1 name=$2 case=$3
    shift 3
    rm -rf rf-out
    exits "$wanted" rf run --seed=1 --runs=300 --json=s.json $options "$@" -- "./$name" "$case"
    holds '.unconfirmed == 0'
}

# passes PROGRAM CASE [OPTION...]
passes() { search 0 "$@"; }

# finds KIND PROGRAM CASE [OPTION...]: it is left unshrunk, which saves a worker.
finds() {
    kind=$1
    shift
    search 1 "$@" --shrink=off
    holds ".findings[0].kind == \"$kind\""
}
