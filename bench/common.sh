# What the benchmark commands share. Each takes BIN, the folder that holds rf and rf-cc, as its first argument.
# shellcheck shell=sh
set -eu
export LC_ALL=C
if [ $# -lt 1 ] || [ ! -x "$1/rf" ]; then
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
    exit 2
fi
bin=$(cd "$1" && pwd)
shift
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
clang=$("$bin/rf-cc" -print-prog-name=clang)
"$clang" -O2 "$here/../measure.c" -o measure

calculate() { awk "BEGIN { printf \"%.6g\", $1 }"; }

# field NAME: the first number of that name in the last campaign's summary.
field() { tr ',{' '\n\n' <summary.json | sed -n "s/^ *\"$1\": *\([0-9.e-]*\).*/\1/p" | head -n 1; }

# timed COUNT COMMAND...: sets cpu and wall, in seconds a run, and peak, in kilobytes.
timed() {
    ./measure "$@" >measured
    read -r cpu wall peak <measured
}

# campaign OPTION... -- COMMAND...: whole, sampled executions that must find nothing. Also sets each, the processor seconds of an execution.
campaign() {
    rm -rf out
    whole=$("$bin/rf" run --help | sed -n 's/^ *--long=.*/--long=whole --proof=off/p') # older builds know no other way
    # shellcheck disable=SC2086
    timed 1 "$bin/rf" run --seed=1 $whole --out=out --json=summary.json "$@"
    each=$(calculate "$cpu / $(field executions)")
}
