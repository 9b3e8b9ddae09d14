# rdtsc and its kin read the same in every run of a schedule, and do what the processor does without rf.
. "$(dirname "$0")/lib.sh"
source=$programs/instructions.c flags="-g -mrdrnd -mrdseed -mrdpid"

check() {
    exits 0 ./instructions alone
    finds crash ./instructions
    for run in first second; do
        exits 1 rf replay "$(schedule)"
        grep '^ *| [0-9a-f ]*$' err >$run
    done
    [ "$(wc -l <first)" = 2 ] && cmp first second || fail "it read $(cat first second)"
}

for way in -O0 -O2 '-O2 -no-pie -fno-pic' '-O2 -flto' '-O2 -flto=thin'; do
    echo "$way"
    rf-cc $flags $way "$source" -o instructions
    check
done
rf-cc $flags -O1 -DLIBRARY -fPIC -shared "$source" -o libpart.so
rf-cc $flags -DUSER "$source" ./libpart.so -Wl,--exclude-libs,ALL -o instructions
check
"$clang" -DUSER "$source" ./libpart.so -o instructions
exits 0 ./instructions alone
