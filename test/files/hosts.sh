# Hosts that forbid something or run out of room: rf says so, and nothing is lost.
[ -n "${OWN_MOUNTS:-}" ] || ! unshare -Urm true 2>/dev/null || OWN_MOUNTS=1 exec unshare -Urm sh "$0" "$@"
. "$(dirname "$0")/lib.sh"
program chores
search='rf run --out=../results --json=../s.json --strategy=random --seed=1 --runs=5'
echo old >work/old
is_as_found() { [ "$(ls -A work)" = old ] && [ "$(cat work/old)" = old ] || fail "it left $(ls -A work)"; store_is_empty; }

echo 'a child that cannot be traced'
exits 0 inside deny ptrace $search -- ../chores run true
says 'cannot undo what child processes do'
refuses 'use --files=keep' inside deny ptrace $search -- ../chores write old run 'grep new old'
is_as_found

echo 'a kernel that cannot trap calls'
exits 0 inside deny dispatch $search -- ../chores
says 'cannot undo changes to files'

[ -n "${OWN_MOUNTS:-}" ] || { echo "skipped the rest: needs a user namespace" && exit 0; }

echo 'a full store'
mount -t tmpfs -o size=1m store store
refuses 'set TMPDIR' inside $search -- ../chores write old fill big
is_as_found
refuses 'set TMPDIR' inside $search -- ../chores run 'head -c 3000000 /dev/zero >old'
is_as_found
refuses 'set TMPDIR' inside $search -- ../chores reserve big
head -c 3000000 /dev/zero >work/log
exits 0 inside $search -- ../chores append log
[ "$(wc -c <work/log)" = 3000020 ] || fail "a log that is larger than the store did not collect"
rm work/log
umount store

echo 'a full disk'
mount -t tmpfs -o size=1m work work
echo old >work/old
refuses 'as it found them' inside $search -- ../chores mkdir made write made/a write old fill big
is_as_found
ln work/old work/twin
refuses 'No space left' inside $search -- ../chores fill old
rm work/twin
is_as_found

echo 'a file system that cannot be written, and a move between two'
mount -o remount,bind,ro work
exits 1 inside $search -- ../chores mkdir made
says assertion
mount -o remount,bind,rw work
exits 0 inside $search -- ../chores run '! ln old ../twin && mv old ../moved && mv ../moved old'
is_as_found
umount work

echo "a container, where both the files and the store lie on the kernel's overlay"
mkdir layers merged
mount -t tmpfs layers layers
mkdir layers/lower layers/upper layers/work
if mount -t overlay -o lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work,userxattr merged merged; then
    trap 'umount -l "$scratch/merged" "$scratch/layers"; rm -rf "$scratch"' EXIT
    TMPDIR=$scratch/merged sh "$here/calls.sh" "$build" 0 12
else
    umount layers
fi
