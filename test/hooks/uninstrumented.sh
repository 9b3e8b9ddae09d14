# Programs that were not built with rf are searched at their calls, however they were linked or are started.
. "$(dirname "$0")/lib.sh"
export RF_OPTIONS=--uninstrumented
source=$programs/unseen.c

for way in '-O2 -s' '-O0 -no-pie -fno-pic -Wl,-z,max-page-size=0x200000' '-O2 -fno-plt -Wl,-z,now,-z,relro -D_FORTIFY_SOURCE=2'; do
    echo "$way"
    cc $way "$source" -o unseen
    finds deadlock ./unseen lock_order
    says 'unseen+0x'
    finds double-free ./unseen freed_twice
    finds use-after-free ./unseen freed_and_measured
    finds crash ./unseen used_after_unlock
    finds assertion ./unseen changed_after_start
    passes ./unseen right_order
done

echo "what rf cannot see is no fault, and no proof"
for name in right_spin right_count; do passes ./unseen $name; done
says 'rf cannot see data races'
exits 0 rf run --strategy=systematic --runs=100000 --json=s.json -- ./unseen nothing
holds '.exhausted and .complete == false and (.bound | test("between its calls"))'

echo "a schedule needs no option, and debug information gives whole stacks"
cc -g -O1 "$source" -o unseen
finds deadlock ./unseen lock_order
exits 1 env -u RF_OPTIONS rf replay "$(schedule)"
says 'take_both' 'unseen.c:29' 'backwards' 'waits for left'

echo "in a library that is loaded late, and in a child"
cc -g -O1 -fPIC -shared "$source" -o libunseen.so
finds double-free ./unseen freed_twice ./libunseen.so
cc "$here/../programs/process/dlopen_libraries.c" -o loader
passes ./loader
printf '#!/bin/sh\n./unseen "$@" || exit 3\n' >script
chmod +x script
finds deadlock ./script lock_order
passes ./script right_order
finds deadlock env A=b ./unseen lock_order

echo "what cannot work is refused"
refuses 'leave --races out' rf run --races=all -- ./unseen right_order
refuses 'try --uninstrumented' env -u RF_OPTIONS rf run -- ./unseen right_order
chmod u+s unseen
refuses 'set-user-ID' rf run -- ./unseen right_order
echo 'void _start(void) { __builtin_trap(); }' | cc -static -nostdlib -x c - -o static
refuses 'linked statically' rf run -- ./static
rf-cc "$source" -o instrumented
refuses 'leave --uninstrumented out' rf run -- ./instrumented right_order
echo 'int main(void) { __asm__(".rept 1 << 19; call labs@PLT; .endr"); }' | cc -x c - -o vast
refuses 'build part of it with rf-cc' rf run --runs=1 -- ./vast
