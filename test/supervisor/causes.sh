# Cause, missing link and repair in reports; --from on fixed code; and what rf orders refuses.
. "$(dirname "$0")/lib.sh"

at() { echo "causes.c:$(grep -n "/\* $1 \*/" "$here/programs/causes.c" | cut -d: -f1)"; }
finds() { exits 1 rf run --seed=1 --shrink=60 --json=s.json "$@"; }
caused_by() { holds "[.findings[0].cause[] | \"\(.first) \(.then)\"] == $1"; }
program causes -O0

finds -- ./causes lost
caused_by "[\"$(at load) $(at store)\", \"$(at load) $(at store)\"]"
holds '.findings[0] | .repair == [] and .remedy == "none" and (.cause_text | test("All [0-9]+ .* failed, and 0 of"))'
says "It fails when" "no matter of memory order"
lost=$(schedule)
cp s.json first.json
exits 1 rf replay --json=s.json --html=page.html "$lost"
holds ".findings[0].cause == $(gojq -c '.findings[0].cause' first.json)"
grep -q "It fails when" page.html || fail "the page has no cause"

# The store that the load must precede never runs.
finds -- ./causes late
caused_by "[\"$(at look) $(at opening)\"]"
late=$(schedule)

finds -- ./causes cross
caused_by "[\"$(at outer) $(at inner)\", \"$(at outer) $(at inner)\"]"

finds -- ./causes side
says "T0 holds first (locked at $(at wrapper)), but T1 does not." ":$(at wrapper | cut -d: -f2) from :$(at taking | cut -d: -f2)"
holds '.findings[0] | .repair == [] and .remedy == "none"'

for shrink in 60 off; do
    finds --shrink=$shrink --trace -- ./causes cells
    holds '.findings[0].missing_link | test("load of done\\[0\\].* read from T0.s store to done\\[0\\].*write does not release")'
    [ "$(grep -oE 'write cells\[0\][^:]*races|store done\[0\]' err | head -n 2 | cut -c1-5 | xargs)" = "write store" ] ||
        fail "the write that raced is not before its store"
done
holds '.findings[0] | .repair == [] and .remedy == "untried"'

refuses "needs --races=all" rf orders --races=off -- ./causes cells
refuses "no memory order matters" rf orders --model=sc -- ./causes cells
refuses "no program to run" rf orders
exits 1 rf orders --seed=1 --json=s.json -- ./causes cells
holds ".orders == [] and .findings[0].repair[0].line == $(at publishing | cut -d: -f2)"
says "fails as it is written"
echo 'race:cells' >rules
exits 0 rf orders --seed=1 --runs=200 --suppressions=rules --json=s.json -- ./causes cells
holds '.suppressed > 0 and (.orders | length) == 2'

again() {
    exits 0 rf run --seed=1 --runs=200 --json=s.json --from="$1"
    holds ".saved_cause == \"$2\""
}
program causes -O0 -DGUARDED -DTOLERANT
again "$lost" ruled-out
says "never reached"
again "$late" passed
says "reached again"
program causes -O0 -DSKIPPING
again "$lost" not-reached

program causes -g0 -DGUARDED
finds -- ./causes cells
holds '.findings[0].remedy == "needs-lines"'
refuses "build the program with -g" rf orders -- ./causes lost
