# Any command sees its programs run as they always do, and each is searched with the input, variables and files it had.
. "$(dirname "$0")/../supervisor/lib.sh"
program stage
suite() { rf test --runs=150 --seed=1 --json=s.json "$@"; }
statuses() { holds "[.tests[].status | sub(\"complete\"; \"searched\")] == ($(echo "\"$*\"") | split(\" \"))"; }
replays() { exits 1 rf replay "$(schedule)" && never_says diverged; }

# Pipes. One that a program does not read is left to the next.
exits 1 suite -- sh -ec 'echo sound | ./stage filter | grep sound; echo careless | ./stage filter
                         printf "a\nb\n" | while read -r word; do ./stage none; echo $word; done'
[ "$(tr '\n' ' ' <out)" = 'sound careless a b ' ] || fail "the command printed $(cat out)"
statuses searched finding single-threaded
holds '[.tests[].name] == ["stage filter", "stage filter #2", "stage none"]'
replays
head -c 3000000 /dev/urandom >large
exits 0 suite -- sh -c 'cat large | ./stage filter >/dev/null; ./stage filter <large >/dev/null'

# An input that is removed, an output that stays, and a folder and a program that are gone.
exits 1 suite -- sh -ec 'echo sound >a; ./stage copy a b; echo careless >a; ./stage copy a c; rm a'
statuses searched finding
[ ! -e a ] && [ "$(cat b c | tr '\n' ' ')" = 'sound careless ' ] || fail "the files are not as the command left them"
replays
exits 1 suite -- sh -ec 'folder=$(mktemp -d); cp stage $folder/tool; cd $folder; mkdir sub; echo careless >in; ./tool here; rm -r $folder'
holds '.findings[0].message | contains("twice(")'
replays

exits 1 suite -- sh -ec './stage mode; CARELESS=1 ./stage mode; ./stage mode'
holds '[.tests[] | [.name, .status == "finding"]] == [["stage mode", false], ["stage mode [CARELESS=1]", true]]'
replays

# The clock begins after the command, and its files are in the past.
exits 0 suite -- ./stage fresh stage
exits 1 rf run --runs=1 --date=1500000000 -- ./stage fresh stage
rm -r rf-out

# A status that the command expects, one that it does not, and a campaign inside it.
exits 0 suite -- sh -c '! ./stage status 5'
statuses searched
refuses 'the command fails by itself: it exited with status 5' suite -- sh -c './stage status 0; ./stage status 5'
statuses searched unchecked
exits 1 suite -- sh -c './stage race; exit 1'
says 'the command fails by itself'
exits 0 suite -- rf run --runs=2 --races=off -- ./stage race
statuses searched

# A deadlock in the plain run does not keep the search from finding it.
exits 1 suite --timeout=0.3 -- ./stage hang
says 'ending it, so that the search can begin'
holds '.findings[0].kind == "deadlock"'

# Tests with one fixed port take turns, however many jobs there are.
program port
port=$((20000 + $$ % 10000))
exits 0 suite --jobs=3 -- sh -c "./port $port a && ./port $port b && ./port $port c"
statuses searched searched searched

refuses 'CC=rf-cc' suite -- true
holds '.tests == [] and (.error | contains("no instrumented program"))'
refuses "cannot run 'no-such-command'" suite -- no-such-command
refuses 'no command to run' rf test
refuses 'expected K/N' rf test --shard=3/2 -- touch ran
refuses "cannot use the suppressions" rf test --suppressions=none -- touch ran
refuses "cannot write '/proc/none/s.json'" rf test --json=/proc/none/s.json -- touch ran
refuses 'of `rf run` only' rf test --from=x -- touch ran
[ ! -e ran ] || fail "the command ran in spite of a bad option"
[ -z "$(find rf-out -name 'record-*')" ] || fail "a record is left"
