# Real gdb stops at a breakpoint, and then at the failure, in the thread at fault.
. "$(dirname "$0")/lib.sh"
needs gdb
program counter -O0

exits 1 rf run --json=s.json -- ./counter 'an argument; $(touch injected)'
exits 1 rf replay --break=main --gdb-arg=-batch --gdb-arg=-nx --gdb-arg=-ex --gdb-arg='print argv[1]' \
    --gdb-arg=-ex --gdb-arg=continue --gdb-arg=-ex --gdb-arg=backtrace --gdb-arg=-ex --gdb-arg='info threads' "$(schedule)"
! grep -q 'ptrace: Operation not permitted' err || exit 77
cat out >>err
says "Breakpoint" '"an argument; $(touch injected)"' SIGTRAP " in visit () at" " in work (visiting="
[ "$(grep -c '^[* ] [0-9]* *Thread' out)" -ge 2 ] || fail "no real threads"
[ ! -e injected ] || fail "an argument went through a shell"

exits 1 rf replay --gdb --gdb-arg=-batch --gdb-arg=-nx "$(schedule)"
tail -n 2 out | grep -q 'visits++' || fail "gdb did not end in the frame at fault: $(cat out)"

# A fault in a child is debugged there, be it a race or a death that comes to light later.
for name in race_in_shared_memory child_fails_unnoticed; do
    rf-cc -g -O0 "$here/../programs/processes/$name.c" -o $name
    exits 1 rf run --seed=1 --json=s.json -- ./$name
    exits 1 rf replay --gdb-arg=-batch --gdb-arg=-nx --gdb-arg=-ex --gdb-arg='print child' "$(schedule)"
    cat out >>err
    says "gdb attaches to P1" SIGTRAP '$1 = 0'
done
