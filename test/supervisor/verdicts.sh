# Status 0 means that rf looked and nothing failed.
. "$(dirname "$0")/lib.sh"
program endings
program suppressed

# unsure TEXT ARG...: status 2, with the cause in every form of the summary.
unsure() {
    text=$1
    shift
    refuses "$text" rf run --seed=1 --json=s.json --junit=j.xml --sarif=s.sarif "$@"
    holds "(.error | contains(\"$text\")) and .findings == [] and (.complete | not)"
    holds '.runs[0].invocations[0].executionSuccessful == false' s.sarif
    grep -q 'errors="1"' j.xml || fail "JUnit: $(cat j.xml)"
}

# A failure that does not confirm, and one that confirms as another.
unsure "did not show again" --files=keep --runs=300 -- ./endings once
rm seen
refuses "did not show again" env RF_OPTIONS='--files=keep --seed=1 --runs=300' ./endings once
rm seen
exits 1 rf run --seed=1 --files=keep --runs=300 --json=s.json -- ./endings otherwise
holds '.findings[0].kind == "exit-status" and .unconfirmed == 0'
exits 1 rf replay "$(schedule)"

# Threads out of sight.
cc -DLIBRARY -fPIC -shared "$here/programs/elsewhere.c" -o libpart.so
cc -DLIBRARY -c "$here/programs/elsewhere.c" -o part.o
for part in part.o ./libpart.so; do
    program elsewhere $part
    unsure "not instrumented" --runs=20 -- ./elsewhere library
    exits 0 rf run --runs=20 -- ./elsewhere callback
done
for child in exec shell; do
    exits 0 rf run --runs=5 --json=s.json -- ./elsewhere $child
    holds '.threads >= 4'
done
exits 0 rf run --runs=5 -- ./elsewhere nowhere

# A wrapper's own status.
unsure "exited with status 3" --runs=5 -- sh -c './endings; exit 3'
unsure "ended by signal" --runs=5 -- sh -c './endings; kill $$'
exits 0 rf run --runs=5 --outcomes --json=s.json -- sh -c './endings; [ ! -e spoiled ]'
outcome=$(gojq -r '.outcomes[0].schedule' s.json)
exits 0 rf replay "$outcome"
touch spoiled
refuses "exited with status 1" rf replay "$outcome"

# An execution that ends at a suppressed race has not covered what lies behind it.
echo race:counter >known
for _ in new resumed again; do
    exits 1 rf run --seed=1 --strategy=systematic --suppressions=known --json=s.json -- ./suppressed
    holds '.findings[0].kind == "assertion"'
done
exits 1 rf run --seed=1 --strategy=systematic --keep-going --json=s.json -- ./suppressed
holds 'any(.findings[]; .kind == "assertion")'

# Nor has a campaign in which every execution does.
unsure "every execution ended at a suppressed finding" --runs=1 --suppressions=known --out=short -- ./suppressed
program pool
echo 'deadlock:^audit$' >known
unsure "every execution ended at a suppressed finding" --runs=5 --suppressions=known -- ./pool
