# Sourced by each test here. As test/supervisor/lib.sh, with a store of the test's own and a folder `work` to run in.
. "$(dirname "$0")/../supervisor/lib.sh"
chmod 755 .
mkdir -m 777 store work
export TMPDIR=$scratch/store
trap 'cd / && chmod -R u+rwX "$scratch" && rm -rf "$scratch"' EXIT

# An ordinary user may not be able to reach the build folder.
mkdir bin
cp "$build/bin/rf" "$build/test/supervisor/deny" bin
PATH=$scratch/bin:$PATH
ordinary='setpriv --reuid=65534 --regid=65534 --clear-groups'
$ordinary true 2>/dev/null || ordinary= # it is one already, or there is no other

# inside COMMAND...: runs it in `work`.
inside() { (cd work && "$@"); }
renew() { chmod -R u+rwX work && rm -rf work && mkdir -m 777 work; }
store_is_empty() { [ -z "$(ls -A store)" ] || fail "the store holds $(ls -A store)"; }
