# Sourced by each test here, whose arguments are the build folder and its clang.
. "$(dirname "$0")/../supervisor/lib.sh"
clang=$2 programs=$here/programs

cxx_libraries() {
    echo libstdc++
    if echo '#include <version>' | rf-c++ -stdlib=libc++ -E -x c++ - >/dev/null 2>&1; then echo libc++; fi
}

campaign() { rm -rf rf-out && exits "$1" rf run --seed=1 --shrink=off --runs="$2" --json=s.json -- $3; }

# finds KIND COMMAND...: and the schedule replays.
finds() {
    kind=$1
    shift
    campaign 1 2000 "$*"
    holds ".findings[0].kind == \"$kind\""
    exits 1 rf replay --json=s.json "$(schedule)"
    holds ".findings[0].kind == \"$kind\" and .diverged == false"
}

passes() { campaign 0 30 "$*"; }

# judge PROGRAM [SKIPPED]: it lists pairs of actions. Those called racy_* race unless they take a lock, and the rest never do;
# fails_* are for the caller, and those that match the glob SKIPPED are left out.
judge() {
    "$1" >pairs
    [ -s pairs ] || fail "$1 lists no pairs"
    for pair in $(cat pairs); do
        case $pair in
        ${2:-fails_*}) ;;
        racy_*) finds data-race "$1" "$pair" && passes "$1" "$pair" locked ;;
        fails_*) ;;
        *) passes "$1" "$pair" ;;
        esac
    done
}

# ./instructions passes alone, and two replays of its finding read the same values.
replays_its_readings() {
    exits 0 ./instructions alone
    finds crash ./instructions
    for run in first second; do
        exits 1 rf replay "$(schedule)"
        grep '^ *| [0-9a-f ]*$' err >$run
    done
    [ "$(wc -l <first)" = 2 ] && cmp first second || fail "it read $(cat first second)"
}
