# Campaigns that share a folder, or whose folders are merged, lose no lesson and no finding.
. "$(dirname "$0")/lib.sh"
program counter
rf-cc -g -O1 -pthread "$here/../programs/search/ladder.c" -DNDEBUG -o ladder

lessons() { find "$@" -name '*.corpus' -exec cat {} + | grep -E '^(point|reads-from)' | sort -u; }
includes() { [ -z "$(lessons "$1" | comm -13 - "$2")" ] || fail "$1 lacks lessons of $2"; }
files() { find "$1" -name "$2" | wc -l; }

for seed in 1 2 3 4; do exits 0 rf run --seed=$seed --runs=300 --out=alone-$seed -- ./ladder; done
lessons alone-? >all
[ "$(wc -l <all)" -gt "$(lessons alone-1 | wc -l)" ] || fail "the campaigns all learned the same"

mkdir merged
for folder in alone-?; do cp -r "$folder/." merged; done
exits 0 rf run --runs=1 --out=merged -- ./ladder
includes merged all
[ "$(files merged '*.corpus')" = 1 ] || fail "the merged files were not replaced by one"

# Each waits in its wrapper until all have read the empty folder, and so learns what it did alone.
mkdir wrapped
cat >wrapped/ladder <<'END'
#!/bin/sh
touch "ready-$SEED"
until [ "$(echo ready-*)" = "ready-1 ready-2 ready-3 ready-4" ]; do sleep 0.05; done
exec ./ladder
END
chmod +x wrapped/ladder
together() {
    expected=$1 campaigns=
    shift
    for seed in 1 2 3 4; do
        SEED=$seed rf run --seed=$seed --out=shared --json=$seed.json "$@" 2>>err &
        campaigns="$campaigns $!"
    done
    for campaign in $campaigns; do
        status=0 && wait "$campaign" || status=$?
        [ $status = "$expected" ] || fail "status $status, not $expected: $*"
    done
}
together 0 --runs=300 -- wrapped/ladder
includes shared all

# Now each replaces the files that the others are reading.
for _ in 1 2 3; do together 0 --runs=2 -- ./ladder; done
includes shared all
never_says "passing over"

together 1 --keep-going --runs=300 -- ./counter visiting
for schedule in $(gojq -r '.findings[].schedule' ?.json | sort -u); do exits 1 rf replay "$schedule"; done
[ "$(files shared '*.tmp')" = 0 ] || fail "a file is half written"
