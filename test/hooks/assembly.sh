# Locks made of inline assembly order what they guard, and no more.
. "$(dirname "$0")/lib.sh"
for level in -O0 -O2; do
    rf-cc -g $level "$programs/assembly.c" -o assembly
    judge ./assembly
done
