# A harness, too, passes only if rf looked and nothing failed.
. "$(dirname "$0")/fuzz_lib.sh"

program unsure -DTESTS
exits 2 ./unsure --files=keep --runs=5 --json=s.json
says "did not show again" "1 of 2 tests passed"
holds '.error' s.once.json
exits 2 ./unsure --rusn=5 --json=s.json
[ ! -e s.once.json ] && [ ! -e s.passes.json ] || fail "an old summary is left"
rm seen
refuses "did not show again" ./unsure explore
rm seen

program unsure -fsanitize=fuzzer
for name in once long count; do printf $name >$name; done
export RF_OPTIONS='--files=keep --json=s.json --max-steps=10k --timeout=0.3'
refuses "did not show again" ./unsure once
holds '.unconfirmed == 1 and .error'
exits 0 ./unsure long
holds '.error == null and .executions > 0'
crashes ./unsure count
says "ERROR: rf: timeout" "keeps reading released"
exits 1 rf replay "$(schedule)"
