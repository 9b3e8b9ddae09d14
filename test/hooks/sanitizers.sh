# The sanitizers that cannot run beside rf are named, however the program was built.
. "$(dirname "$0")/lib.sh"
echo 'int main(void) { return 0; }' >empty.c
for sanitizer in leak memory; do
    refuses "-fsanitize=$sanitizer cannot be combined with rf. Remove it" rf-cc -fsanitize=undefined,$sanitizer -c empty.c
    exits 0 rf-cc -fsanitize=$sanitizer -fno-sanitize=$sanitizer -c empty.c
    "$clang" -fsanitize=$sanitizer -fpass-plugin="$build/lib/librf.so" empty.c "$build/lib/librf_rt.a" -o empty
    refuses "built with -fsanitize=$sanitizer, which cannot be combined with rf; rebuild it" rf run -- ./empty
done
rf-cc -fsanitize=address,leak empty.c -o empty
passes ./empty
