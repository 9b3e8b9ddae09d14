# Sourced by each test here, whose argument is the build folder. Leaves the test in an empty folder of its own.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
PATH=$build/bin:$build/test/supervisor:$PATH
unset RF_OPTIONS NO_COLOR CLICOLOR_FORCE
scratch=$(mktemp -d)
trap 'cd / && chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
cd "$scratch"
exec </dev/null

fail() {
    echo "FAILED: $*"
    cat err 2>/dev/null
    exit 1
}

needs() { command -v "$1" >/dev/null || { echo "skipped: needs $1" && exit 77; }; }

# exits STATUS COMMAND...: runs the command, with its output in `out` and its messages in `err`.
exits() {
    expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$expected" ] || fail "status $status, not $expected: $*"
}

says() { for text; do grep -qF -- "$text" err || fail "it did not say: $text"; done; }
never_says() { ! grep -qF -- "$1" err || fail "it said: $1"; }

# refuses TEXT COMMAND...: status 2, and the last line says why.
refuses() {
    text=$1
    shift
    exits 2 "$@"
    tail -n 1 err | grep -qF -- "$text" || fail "its last line did not say: $text"
}

# holds FILTER [FILE]: the jq filter is true of the summary.
holds() { gojq -e "$1" "${2:-s.json}" >/dev/null || fail "not $1 in $(cat "${2:-s.json}")"; }
schedule() { gojq -r '.findings[0].schedule' s.json; }

# eventually COMMAND...
eventually() {
    tries=0
    until "$@"; do
        [ $((tries += 1)) -lt 600 ] || fail "never: $*"
        sleep 0.05
    done
}

# browse PAGE [FLAG...]: what a real browser makes of a page in this folder is in `out`.
browse() {
    page=$1
    shift
    [ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
    exits 0 env HOME="$scratch" chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --user-data-dir=profile "$@" \
        --dump-dom "file://$scratch/$page"
}

# program NAME [FLAG...]: builds programs/NAME.c as ./NAME.
program() {
    name=$1
    shift
    rf-cc -g -O1 -pthread "$here/programs/$name.c" "$@" -o "$name"
}
