# What libFuzzer's users rely on keeps working.
. "$(dirname "$0")/fuzz_lib.sh"
program commands -fsanitize=fuzzer
fuzz() { ./commands -seed=1 -exact_artifact_path=artifact "$@"; }

exits 0 fuzz -runs=500
crashes fuzz --lock=open -runs=500
says 'ERROR: rf: data-race' counter
exits 5 fuzz --lock=open -runs=500 -error_exitcode=5

# Comparisons, of numbers and of strings, and dictionaries.
crashes fuzz --lock=number -runs=50000
crashes fuzz --lock=word -runs=100000
crashes fuzz --lock=word -runs=100000 -use_value_profile=1
echo '"sesame"' >words
exits 0 fuzz --lock=hash -runs=3000
crashes fuzz --lock=hash -runs=100000 -dict=words

# -max_len bounds the payload, also in a subprocess and for a longer file of the corpus.
mkdir long
printf 123456789 >long/seed
exits 0 fuzz --lock=short -runs=1000 -max_len=5 long
exits 0 fuzz --lock=short -runs=300 -max_len=5 -jobs=1 -workers=1 long
crashes fuzz --lock=short -runs=5000 -max_len=6

# A merge keeps one file of each behaviour, and a corpus none that the harness rejects.
mkdir inputs merged grown
for text in aa bb cc odd; do printf $text >inputs/$text; done
exits 0 ./commands --lock=reject -merge=1 merged inputs
[ "$(cat merged/* | wc -c)" = 5 ] || fail "merged: $(cat merged/*)"
exits 0 fuzz --lock=reject -runs=500 grown inputs
for file in grown/*; do [ $(($(payload "$file" | wc -c) % 2)) = 0 ] || fail "it kept $(cat "$file")"; done

mkdir seeds
printf 'a long way to the letter Y, and on from there' >seeds/seed
crashes fuzz --lock=letter -runs=100000 seeds
exits 0 ./commands --lock=letter -minimize_crash=1 -seed=1 -runs=200 -exact_artifact_path=least artifact
[ "$(payload least)" = X ] || fail "minimized to $(cat least)"
crashes ./commands --lock=letter least

# rf's options.
echo race:bump >suppressions
exits 0 env RF_OPTIONS=--suppressions=suppressions ./commands --lock=open -runs=100
exits 0 env RF_OPTIONS=--races=off ./commands --lock=open -runs=100
crashes env RF_OPTIONS='--isolation=fresh --json=s.json' ./commands --lock=open -runs=100
holds '.isolation == "fresh" and .findings[0].kind == "data-race"'
refuses "unknown option '--rcaes'" env RF_OPTIONS=--rcaes=off ./commands -runs=1
refuses --max-threads env RF_OPTIONS=--max-threads=1 ./commands seeds/seed
cmp seeds/seed rf-out/unfinished-input

# A suppression for one caller leaves another's race at the same line.
program two_callers -fsanitize=fuzzer
echo race:known_caller >suppressions
echo known >known
echo other >other
exits 0 env RF_OPTIONS=--suppressions=suppressions ./two_callers known known
crashes env RF_OPTIONS=--suppressions=suppressions ./two_callers known other
says other_caller

program own_mutator -fsanitize=fuzzer
crashes ./own_mutator -seed=1 -runs=50000 -exact_artifact_path=artifact
says 'ERROR: rf: data-race'
[ "$(payload artifact)" = 99 ] || fail "the artifact holds $(cat artifact)"
