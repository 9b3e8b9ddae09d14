# Restricted hosts: rf still finds and replays, and explains what it lacks in one line.
. "$(dirname "$0")/lib.sh"

mkdir "my tests é" && cd "my tests é"
program counter
mv counter "the cöunter"

works() {
    exits 1 "$@" rf run --out="rf 'out'" --json=s.json -- "./the cöunter"
    holds '.unconfirmed == 0 and .findings[0].kind == "data-race"'
    cp err run.err
    exits 1 "$@" sh -c "$(grep '^    rf replay' run.err)"
    mv run.err err
    rm -r "rf 'out'" s.json
}
once() { [ "$(grep -c "$1" err)" = 1 ] || fail "not one line about $1"; }

works env
works deny personality
once ASLR
works deny dispatch
says "syscall user dispatch"
works sh -c 'ulimit -v 1000000 && exec "$@"' sh
once "ulimit -v"
works sh -c 'ulimit -S -n 64 && exec "$@"' sh
refuses "ulimit -n" sh -c 'ulimit -n 64 && exec rf run -- "./the cöunter"'
refuses "ulimit -f" sh -c 'ulimit -f 100 && exec rf run -- "./the cöunter"'

if [ "$(id -u)" = 0 ] && command -v setpriv >/dev/null; then
    cp "$build/bin/rf" .
    chmod a+rx "$scratch" && chmod a+rwx .
    set -- setpriv --reuid=65534 --regid=65534 --clear-groups env PATH="$PWD:/usr/bin:/bin"
else
    set -- env
fi
works "$@"
mkdir -m 555 read-only
[ "$("$@" id -u)" = 0 ] || refuses "Permission denied" "$@" rf run --out=read-only -- "./the cöunter"
