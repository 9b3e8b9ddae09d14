# What a command leaves behind and prints is of that command, and fit for its reader.
. "$(dirname "$0")/lib.sh"
program endings

all='--json=o.json --junit=o.xml --sarif=o.sarif --html=o.html'
write_all() { exits 1 rf run --seed=1 $all --stats=o.csv -- ./endings braces; }
none_left() { for file; do [ ! -s "$file" ] || fail "$file is left from the run before"; done; }

write_all
holds '.runs[0].results[0].message.text | contains("(int){{0}}")' o.sarif
schedule=$(gojq -r '.findings[0].schedule' o.json)

for before in --rusn=1 '--runs x' '--rusn 1'; do
    write_all
    exits 2 rf run $before $all --stats=o.csv -- ./endings
    none_left o.*
done
write_all
exits 2 env RF_OPTIONS="$all --stats=o.csv '" ./endings
none_left o.*
write_all
exits 2 env RF_OPTIONS=--rusn=1 rf run $all --stats=o.csv -- ./endings
none_left o.*
write_all
exits 2 rf replay "$schedule" extra $all
none_left o.json o.xml o.sarif o.html
write_all
ln -s o.html link.html
exits 0 rf run --runs=5 --html=link.html -- ./endings
none_left o.html
[ -L link.html ] || fail "the link is gone"

# A slip that names another file does no harm to it.
exits 2 rf replay --html "$schedule"
exits 1 rf replay "$schedule"

for out in "$(printf -- '-tab\t%%s\\n\351 "$x'"'")" 'two words' "new
line"; do
    exits 1 rf run --seed=1 --out="$out" -- ./endings braces
    exits 1 sh -c "$(grep '^ *rf replay' err)"
done
ending='ends in a newline
'
cp "$schedule" "$ending"
exits 1 rf replay "$ending"
exits 1 sh -c "$(grep '^ *rf replay' err)"

exits 1 env -i PATH="$PATH" sh -c 'ulimit -s 32; exec rf run --seed=1 --html=o.html -- ./endings braces'
refuses "ulimit -s" env -i PATH="$PATH" sh -c 'ulimit -s 24; exec rf run -- ./endings'

# Outputs differ even if they do so beyond the part that is shown.
exits 0 rf run --seed=1 --runs=20 --strategy=random --outcomes --json=s.json -- ./endings verbose
holds '.outcomes | length > 1'
