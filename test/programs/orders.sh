# orders.sh: the part of `run` that is about memory orders.

# marks WORD: "LINE:ORDER" for each line of the source that ends in such a mark.
marks() { sed -nE "/[^ ] +\/\/ $1: \w+$/{=;s/.* //p}" "$source" | paste -d: - - | xargs; }

require_advice() {
    summarize orders --seed="${RF_TEST_SEED:-1}" --time=60 "${options[@]}" -- ./program
    local advice schedule found
    advice=$(field '[.orders[] | "\(.line):\(.weakest)"] | join(" ")')
    [ "$advice" = "$(marks weakest)" ] || fail "advised $advice, not $(marks weakest)"
    [ "$(field .complete)" = true ] || fail "the advice is not proved"
    [ "$(field "${condition:-true}")" = true ] || fail "the summary does not meet $condition"
    [ "$(field 'all(.orders[]; .weakest == "relaxed" or .schedule != "")')" = true ] || fail "a schedule is missing"
    while read -r found schedule; do
        summarize replay "$schedule"
        [ "$kind" = "$found" ] && [ "$(field .diverged)" = false ] || fail "$schedule replays as ${kind:-clean}"
    done < <(field '.orders[].weaker[] | "\(.kind) \(.schedule)"')
}

has_repair() { [ "$(header model)" = c11 ] || [ -n "$(marks repair)" ]; }

# Each fix in the finding's SARIF, applied to a copy of the source, gives a clean program.
require_repairs() {
    local offered count folder=${source%/*} copy=$PWD/repaired.${source##*.}
    offered=$(gojq -r '[.findings[0].repair[] | "\(.line):\(.needed)"] | join(" ")' finding.json)
    [ -z "$(marks repair)" ] || [ "$offered" = "$(marks repair)" ] || fail "the repair is $offered, not $(marks repair)"
    count=$(gojq '.runs[0].results[0].fixes | length' findings.sarif)
    [ "$count" -gt 0 ] || fail "there is no fix"
    for ((fix = 0; fix < count; fix++)); do
        gojq -j --rawfile text "$source" --argjson fix $fix '
            .runs[0].results[0].fixes[$fix].artifactChanges[0].replacements
            | reduce (sort_by(.deletedRegion | .startLine, .startColumn) | reverse[]) as {deletedRegion: $at, insertedContent: $new}
                ($text / "\n"; .[$at.startLine - 1] |= .[:$at.startColumn - 1] + $new.text + .[$at.endColumn - 1:])
            | join("\n")' findings.sarif >"$copy"
        source=$copy build "$@" -iquote "$folder"
        require_clean "after fix $fix"
    done
}
