# What stands after a campaign, a finding and a replay; logs; and what workers and children see.
. "$(dirname "$0")/lib.sh"
program chores
search='rf run --out=../results --json=../s.json --strategy=random --seed=1 --runs=20'
start() { renew && echo old >work/old; }
has() { [ "$(cat "work/$1")" = "$2" ] || fail "$1 holds $(cat "work/$1")"; }
lines() { [ "$(wc -l <"work/$1")" -eq "$2" ] || fail "$1 has $(wc -l <"work/$1") lines, not $2"; }
is_as_found() { [ "$(ls -A work)" = old ] || fail "it left $(ls -A work)"; has old old; store_is_empty; }

echo 'a clean campaign leaves what one execution did, under each isolation'
for isolation in auto fork fresh; do
    start
    exits 0 inside $search --isolation=$isolation -- ../chores mkdir made write made/a write made/b write old
    [ $isolation != auto ] || holds '.isolation == "rewind"'
    has made/b new && has old new && store_is_empty
done

echo 'a finding and its replay leave nothing'
start
exits 1 inside $search -- ../chores mkdir made write old remove old race now
is_as_found
exits 1 inside rf replay "$(schedule)"
says data-race
is_as_found
if command -v gdb >/dev/null; then
    exits 1 inside $search -- ../chores write old run 'grep -q new old && rm old' race now
    inside rf replay --gdb-arg=-batch --gdb-arg=-ex --gdb-arg=bt "$(schedule)" >out 2>err || true
    grep -q ' in count (.*chores.c:27' out || fail "gdb did not get to the race: $(cat out)"
    is_as_found
fi

echo 'under keep, changes are real'
exits 1 inside $search -- ../chores mkdir made remove old race now
exits 1 inside rf replay --files=keep "$(schedule)"
[ "$(ls work)" = made ] || fail "the replay left $(ls work)"
start
inside $search --files=keep -- ../chores mkdir made 2>err && fail "a second execution made the folder again"

echo 'a log collects from every execution, and none sees that'
start
exits 0 inside $search --jobs=2 -- ../chores small old append old append log
lines old 21 && lines log 20
start
exits 0 inside $search -- ../chores mkdir made append made/log run 'echo child >>log'
lines made/log 20 && lines log 20
start
exits 1 inside $search --shrink=off -- ../chores append log race now
lines log $(gojq '.executions + .confirm_executions' s.json)

echo 'what is read is no log, and neither is what a failing execution looked at'
start
exits 0 inside $search -- ../chores read old append old read log append log
lines old 2 && lines log 1
start
exits 0 inside $search -- ../chores append old append log run 'mv log new && mv old moved'
lines new 1 && has moved "$(printf 'old\nnew')"
start
exits 1 inside $search -- ../chores small old append old race now
is_as_found

echo 'workers do not meet over a name or a lock'
start
name=/rf-test-$$
exits 1 inside $search --jobs=2 -- ../chores share $name race now
[ ! -e /dev/shm$name ] && [ ! -e "/dev/shm/sem.${name#/}" ] || fail "shared memory is left"
exits 0 inside $search --jobs=2 --runs=400 -- ../chores lock old lock . share $name
rm /dev/shm$name "/dev/shm/sem.${name#/}"

echo 'nor over a key, and a kill leaves no object for good'
objects() { cat /proc/sysvipc/shm /proc/sysvipc/sem | awk '$1 != 0 && $1 != "key" { print $1 }' | sort; }
start
objects >before
exits 0 inside $search --jobs=2 -- ../chores objects $name
(cd work && exec $search -- ../chores objects $name hang now 2>../err) &
has_made_objects() { [ -n "$(find store -name objects -size +0)" ] && objects | comm -13 before - >made && [ -s made ]; }
eventually has_made_objects
kill -KILL $! && wait $! 2>/dev/null || true
exits 0 inside $search -- ../chores
[ -z "$(objects | comm -12 made -)" ] || fail "objects are left: $(cat made)"

echo 'what cannot be undone is said'
exits 0 inside $search -- ../chores send 3 3>inherited
says 'cannot undo writing to a file that the program inherits open'
holds '.complete == false'

if [ -n "$ordinary" ]; then
    echo 'a program may give up being root'
    start
    exits 0 inside $search -- ../chores mkdir roots become 65534 denied old mkdir made write made/a append log \
        run 'test "$(cat made/a)" = new && ! touch roots/a && mv made moved'
    [ "$(stat -c %u work/roots work/moved/a | xargs)" = '0 65534' ] || fail "the owners are wrong: $(ls -lR work)"
    lines log 20
fi

echo 'mappings and watches follow a file into its copy'
start
exits 0 inside $search -- ../chores map old
start
exits 0 inside $search -- ../chores watch old

echo 'a child sees the files, and what it does is undone'
start
script='mkdir -p a/b && cd a/b && test "$(cat ../../own)" = new && mv ../../old . && test "$(pwd -P)" = "$OLDPWD/a/b" &&
    printf "#!/bin/sh\ncat old\n" >show && chmod +x show && test "$(env -i ./show)" = old && cp -a ../b ../c && rm -r ../b'
exits 1 inside $ordinary $search --out=../store/results --json=- -- ../chores write own run "$script" read a/c/old race now
says data-race
rm -r store/results
is_as_found
exits 0 inside $search --jobs=2 -- ../chores write own run "$script" run '(sleep 0.01; while :; do : >late; done) &'
has a/c/old old

echo 'a wrapper finds the files when the program has ended'
start
exits 0 inside $search -- sh -c '../chores mkdir made && rmdir made'
is_as_found

echo 'so do tests, a program that searches itself, and a fuzz target'
exits 0 inside env RF_OPTIONS='--out=../results --strategy=random --runs=20' ../chores mkdir made
rmdir work/made
program chores -DTESTS
exits 0 inside ../chores --out=../results --strategy=random --runs=20
rmdir work/made
if program chores -fsanitize=address 2>/dev/null; then
    exits 0 inside $search -- ../chores mkdir made write made/a run 'test -s made/a'
    rm -r work/made
fi
if program chores -DFUZZ -fsanitize=fuzzer 2>/dev/null; then
    exits 0 inside ../chores -runs=50
    rmdir work/made
fi
store_is_empty
