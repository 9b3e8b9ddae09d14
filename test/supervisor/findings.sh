# From a campaign to a report and its replay, with the real runtime.
. "$(dirname "$0")/lib.sh"
line_of() { grep -nF "$2" "$here/programs/$1" | cut -d: -f1; }
program counter
program buffering
program unruly

exits 1 rf run --json=s.json -- ./counter
says "counter++;" "rf replay $(schedule)"
holds ".findings[0] | .kind == \"data-race\" and .object == \"counter\" and .context_switches <= 5 and
       .location == \"counter.c:$(line_of counter.c 'counter++')\""
race=$(schedule)
exits 1 rf replay --trace --json=s.json "$race"
says "replaying $race: ./counter" "Every step:" "create T1"
holds '.executions == 1 and (.diverged | not) and .findings[0].kind == "data-race"'
never_says "$(printf '\033')"
exits 1 env CLICOLOR_FORCE=1 rf replay "$race"
says "$(printf '\033')"
exits 1 env CLICOLOR_FORCE=1 NO_COLOR=1 rf replay "$race"
never_says "$(printf '\033')"

exits 1 rf run --races=off --json=s.json -- ./counter
says "| counter=1"
lost_update=$(schedule)

exits 1 rf run --json=s.json -- ./buffering fail
says "needs weak memory" "read       the initial value" "and missed" ", release"
holds '.findings[0].stale_reads == 1'

exits 1 rf run --json=s.json -- ./unruly crash
if ls /usr/bin/llvm-symbolizer* >/dev/null 2>&1; then holds ".findings[0].line == $(line_of unruly.c '*nowhere')"; fi

# One fault is one report, and each replays although an earlier race comes first.
exits 1 rf run --keep-going --runs=3000 --json=s.json -- ./counter visiting
holds '[.findings[] | .kind + " " + .object] | sort == ["assertion ", "data-race counter", "data-race visits"]'
for i in 0 1 2; do
    exits 1 rf replay --json=r.json "$(gojq -r ".findings[$i].schedule" s.json)"
    holds ".findings[0].signature == $(gojq ".findings[$i].signature" s.json)" r.json
done

printf '\357\273\277# known\r\nrace:^visit$\r\nrace:nothing\r\n' >known
exits 1 rf run --suppressions=known --unused-suppressions --json=s.json -- ./counter visiting
says "unused suppression at known:3: race:nothing"
holds '.suppressed > 0 and [.findings[].object] == ["counter"]'

# A suppressed access costs one replay, and hides no other race of its partners.
program copier
echo 'race:^copy_state$' >copying
for jobs in 1 2; do
    exits 0 rf run --suppressions=copying --runs=100 --jobs=$jobs --out=copied$jobs --json=c.json -- ./copier
    holds '.suppressed == 1 and .confirm_executions == 1 and .unconfirmed == 0' c.json
done
exits 1 rf run --suppressions=copying --runs=100 --keep-going --out=read --json=c.json -- ./copier reads
holds '(.findings | length == 1) and (.findings[0].message | contains("copier.c:26")) and .unconfirmed == 0' c.json
exits 1 rf replay read/*.schedule

# Unsuppressed, the copy is one finding, which names the other stores.
exits 1 rf run --runs=100 --keep-going --shrink=off --out=whole --json=c.json -- ./copier reads
holds '[.findings[].also_races_with | length] | sort == [0, 5]' c.json
says "also races with copier.c:"

# So are the uses after one free.
program early_free
exits 1 rf run --seed=1 --runs=100 --keep-going --shrink=off --out=early --json=c.json -- ./early_free
holds '[.findings[].also_used_at | length] | sort == [0, 2]' c.json
says "is also used at early_free.c:"
exits 1 rf test --seed=1 --runs=100 --shrink=off --out=early-suite --json=c.json -- ./early_free
holds '[.findings[].kind] == ["use-after-free", "use-after-free"]' c.json

# Nor does a rule that names a caller hide another caller's fault at the same lines.
program helpers
printf '%s:^known$\n' race deadlock mutex >callers
for fault in race deadlock misuse; do
    set -- --seed=1 --runs=300 --suppressions=callers --json=c.json
    exits 0 rf run "$@" --out=$fault-alone -- ./helpers $fault
    holds '.suppressed > 0' c.json
    exits 1 rf run "$@" --out=$fault -- ./helpers $fault twice
    says '      fresh  '
    exits 1 rf replay $fault/*.schedule
    never_says '      known  '
done

# However many callers there are. Where rf gives up telling them apart, the search is not complete.
program callers
printf 'assertion:^known$\nrace:^hits$\n' >rules
set -- --seed=1 --strategy=systematic --shrink=off --suppressions=rules --json=c.json
exits 1 rf run "$@" --runs=1000 --out=fresh-caller -- ./callers fresh
says '      fresh  '
exits 0 rf run "$@" --runs=1000 --out=all-callers -- ./callers
holds .complete c.json
exits 0 rf run "$@" --runs=70 --out=some-callers -- ./callers
says "hides others at the same lines"
holds '.exhausted and (.complete | not) and (.bound | contains("suppressed"))' c.json
exits 1 rf run "$@" --strategy=pos --runs=20 --out=variables -- ./callers variables
holds '[.findings[].object] == ["balance"]' c.json

# A tree that has moved, and Windows line endings.
mkdir -p before && cp -r counter rf-out before && mv before after && mv counter elsewhere
sed -i 's/$/\r/' "after/$race"
exits 1 rf replay "after/$race"
refuses "-- PROGRAM" rf replay "$race"
exits 1 rf replay "$race" -- ./elsewhere

# Changed source: the fault is still there, and then it is not.
program counter -O0
refuses "changed source or other compiler flags; to search again from it: rf run --from=$lost_update" rf replay "$lost_update"
exits 1 rf run --from="$lost_update" --json=s.json
holds '.findings[0].kind == "assertion"'
program counter -DFIXED
exits 0 rf run --from="$lost_update" --runs=50 --json=s.json
holds '.executions == 50'

# The same program, sent another way by its arguments.
exits 1 rf run --json=s.json -- ./unruly crash
refuses "diverged" rf replay "$(schedule)" -- ./unruly alone
