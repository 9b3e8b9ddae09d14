# Signals, folders that fail and programs that misbehave: nothing is lost, and nothing is left behind.
. "$(dirname "$0")/lib.sh"
program counter
program buffering
program unruly

# Processes of this test only: they run in its folder.
copies() {
    for process in /proc/[0-9]*; do
        if [ "$process/exe" -ef "$scratch/$1" ]; then echo "${process#/proc/}"; fi
    done
}
running() { [ -n "$(copies "$1")" ]; }
gone() { ! running "$1"; }
has() { ls $1 >/dev/null 2>&1; }
ends_with() {
    status=0
    wait "$2" || status=$?
    [ "$status" = "$1" ] || fail "status $status, not $1"
}
start() {
    rf run --proof=off --time=100 --json=s.json "$@" 2>err &
    supervisor=$!
}

start -- ./buffering
eventually has 'rf-out/corpus/buffering/*.corpus'
kill -INT $supervisor
ends_with 0 $supervisor
says "interrupted; no finding"
holds '.interrupted and .finished > 0'
gone buffering || fail "a worker outlived Ctrl-C"

# An execution that Ctrl-C cuts off has not passed, nor has it been given the time to show a hang.
program endings
start --seed=1 --timeout=20 --files=keep -- ./endings announced
eventually test -e again
kill -INT $supervisor
ends_with 2 $supervisor
says "rf: interrupted "
never_says "may hang"

# The wrapper's lingerer has no other tie to the supervisor than its process group.
cp "$(command -v sleep)" lingerer
printf '#!/bin/sh\n./lingerer 100 &\n./counter\n' >wrapper && chmod +x wrapper
start --keep-going --jobs=2 -- ./wrapper
eventually has 'rf-out/data-race-*.schedule'
kill -KILL $supervisor
ends_with 137 $supervisor
eventually gone counter
eventually gone lingerer
[ -z "$(find rf-out -name '*.tmp')" ] || fail "a file is half written"
exits 1 rf replay rf-out/data-race-*.schedule

# An execution that has children leads a group of its own.
for isolation in fork fresh; do
    start --isolation=$isolation -- ./unruly spawn
    eventually running lingerer
    kill -KILL $supervisor
    ends_with 137 $supervisor
    eventually gone lingerer
    eventually gone unruly
    exits 0 rf run --isolation=$isolation --runs=3 -- ./unruly descriptors 3<&- 4<&-
done

rm -r rf-out
start -- ./buffering
eventually has 'rf-out/corpus/buffering/*.corpus'
kill -KILL $(copies buffering)
eventually grep -q 'signal 9.*--isolation=fork' err
eventually running buffering
kill -TERM $supervisor
ends_with 0 $supervisor

start --out=shared --runs=3000 -- ./buffering
exits 0 rf run --out=shared --runs=3000 -- ./buffering
ends_with 0 $supervisor
exits 0 rf run --out=shared --runs=10 -- ./buffering
says resuming
never_says "passing over"

# The folder vanishes, or stops being writable, after the campaign has checked it.
printf '#!/bin/sh\n[ -e done ] || { touch done; eval "$SPOIL"; }\nexec ./counter\n' >wrapper
exits 1 env SPOIL='rm -r vanishing' rf run --out=vanishing --json=s.json -- ./wrapper
exits 1 rf replay "$(schedule)"
rm done
exits 1 env SPOIL='rm -r blocked; touch blocked' TMPDIR="$scratch" rf run --out=blocked --json=s.json -- ./wrapper
says "saved it as"
exits 1 rf replay "$(schedule)"
refuses "No space left" rf run --runs=5 --json=/dev/full -- ./buffering

# A full disk, where this user may mount one of their own.
if unshare -rm true 2>/dev/null; then
    rm done && mkdir small
    exits 1 env SPOIL='cat /dev/zero >small/filler' TMPDIR="$scratch" unshare -rm sh -c \
        'mount -t tmpfs -o size=64k none small && exec rf run --out=small --json=s.json -- ./wrapper'
    says "No space left" "saved it as"
    exits 1 rf replay "$(schedule)"
fi

exits 0 rf run --runs=20 -- ./unruly close
exits 1 rf run -- ./unruly flood
says "the last words"
[ "$(wc -c <err)" -lt 40000 ] || fail "the report is as long as the flood"
refuses "--max-steps=10000" rf run --runs=3 --max-steps=10k -- ./unruly endless
says "T0 was last in main, at unruly.c:"

# Nothing passes for want of something to look at.
cc -c "$here/programs/counter.c" -o plain.o
rf-cc plain.o -o plain
refuses "none of its code is instrumented" rf run --runs=5 -- ./plain
refuses "--stop-at matches no function" rf run --stop-at=absent -- ./unruly
refuses "a second instrumented program" rf run --runs=5 -- sh -c './unruly alone; ./unruly'
