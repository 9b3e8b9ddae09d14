# Compares a summary with the comments of project/, each "// CASE => VERDICT [WORDS OF THE MESSAGE]", which $marks has as
# grep -n prints them. Gives the differences.
def clean: if . == "complete" or . == "searched" then "clean" else . end;
[$marks | split("\n")[] | capture("(?<file>(?<program>with_[a-z]+)\\.c(pp)?):(?<line>[0-9]+):.*// ?(?<case>.*?) ?=> (?<verdict>[a-z-]+) ?(?<words>.*)")
 | .name = .program + (if .case == "" then "" elif .program == "with_nothing" then " " else ": " end) + .case
 | .place = if .verdict == "race" then $race else .file + ":" + .line end] as $marks
| .tests as $tests
| ($tests[] | select(.name | IN($marks[].name) | not) | "\(.name) is not expected"),
  ($marks | group_by(.name)[] | . as $own | .[0].verdict as $verdict
   | ($tests | map(select(.name == $own[0].name))[0] // {status: "missing", findings: []}) as $test
   | ({race: "finding", assertion: "finding", crash: "finding"}[$verdict] // $verdict | clean) as $status
   | (if $status == "finding" or $status == "timing" then $own else [] end) as $wanted
   | ($test.findings | sort_by(.line)) as $found
   | select((if $test.skipped then "skipped" else $test.status | clean end) != $status
            or ($found | map([.kind, .location, .needs_delay]))
               != ($wanted | map([{race: "data-race", timing: "assertion"}[.verdict] // .verdict, .place, .verdict == "timing"]))
            or any(range($found | length); . as $i | $found[$i].message | gsub("0x"; "") | contains($wanted[$i].words) | not))
   | "\($own[0].name): wanted \($own | map([.verdict, .place, .words])), got \($test.status) \($found | map([.kind, .location, .message]))")
