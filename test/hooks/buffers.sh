# The same for what libc does through its pointer arguments.
. "$(dirname "$0")/lib.sh"
for level in -O0 -O2; do
    rf-cc -g $level "$programs/buffers.c" -o buffers
    judge ./buffers
done
