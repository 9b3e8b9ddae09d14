# rdtsc and its kin read the same in every run of a schedule, and do what the processor does without rf.
. "$(dirname "$0")/lib.sh"
source=$programs/instructions.c flags="-g -mrdrnd -mrdseed -mrdpid"

for way in -O0 -O2 '-O2 -no-pie -fno-pic' '-O2 -flto' '-O2 -flto=thin'; do
    echo "$way"
    rf-cc $flags $way "$source" -o instructions
    replays_its_readings
done
rf-cc $flags -O1 -DLIBRARY -fPIC -shared "$source" -o libpart.so
rf-cc $flags -DUSER "$source" ./libpart.so -Wl,--exclude-libs,ALL -o instructions
replays_its_readings
"$clang" -DUSER "$source" ./libpart.so -o instructions
exits 0 ./instructions alone
