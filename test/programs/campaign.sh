# campaign.sh: what the runners of programs and of litmus tests share. They set $prefix, and may set $isolation.
#
# RF_TEST_SEED (default 1) and RF_TEST_OPTIONS apply to every campaign.
read -ra forced <<<"${RF_TEST_OPTIONS:-}"
isolation=
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    [ ! -f log ] || tail -n 80 log
    echo "FAIL: $*"
    exit 1
}

field() { gojq -r "$1" summary.json; }

# summarize VERB ARG...: runs rf, and sets $kind to that of its first finding, or to nothing.
summarize() {
    local status=0
    rm -f summary.json
    "$prefix/bin/rf" "$1" --json=summary.json "${@:2}" </dev/null >log 2>&1 || status=$?
    [ "$status" -le 1 ] && [ -f summary.json ] || fail "rf $1 exited with $status"
    kind=$(field '.findings[0].kind // empty')
    [ "$status" = $((${#kind} > 0)) ] || fail "rf $1 exited with $status, but found ${kind:-nothing}"
}

# campaign OPTION...: searches ./program from scratch, passing it $argument if that is set.
campaign() {
    rm -rf rf-out
    summarize run --seed="${RF_TEST_SEED:-1}" "$@" "${forced[@]}" -- ./program ${argument:+"$argument"}
    [ "$(field .unconfirmed)" = 0 ] || fail "a finding did not confirm"
    if [[ $isolation && ${forced[*]} != *--isolation* && $(field .isolation) != "$isolation" ]]; then
        fail "ran under $(field .isolation), not $isolation"
    fi
}
