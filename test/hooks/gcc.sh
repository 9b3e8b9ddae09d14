# What rf-gcc and rf-g++ build has the checks, lines and ways of linking that clang's builds have.
. "$(dirname "$0")/lib.sh"
needs gcc

for level in -O0 -O2; do
    for source in buffers assembly; do
        rf-gcc -g $level "$programs/$source.c" -o $source
        judge ./$source 'racy_scanned_*'
    done
done
rf-g++ -g -O2 -std=c++17 "$programs/objects.cpp" -o objects
judge ./objects 'racy_*'
for pair in racy_appended racy_insertion; do finds data-race ./objects $pair; done
exits 0 ./assembly sixteen_bytes

echo "reports have names and lines, and a schedule outlasts a rebuild elsewhere"
account=$here/../../docs/account.c
for way in -O0 '-O2 -pipe' '-O2 -no-pie -fno-pic' '-O2 -flto -fsanitize=thread' '-O1 -masm=intel -save-temps'; do
    echo "$way"
    rf-gcc -g -Wall -Werror $way "$account" -o account
    finds assertion ./account
    says 'account.c:18' 'update balance' 'if (balance >= 60)'
done
cp "$account" account.c
rf-gcc -O1 -masm=intel account.c -o account
exits 1 rf replay --json=s.json "$(schedule)"
holds '.diverged == false'
says 'main  account+0x'

echo "a pass is no proof"
exits 0 rf run --strategy=systematic --runs=1000 --json=s.json -- ./assembly on_stack
holds '.complete == false and (.bound | test("GCC"))'

echo "objects and libraries of both compilers mix"
echo '{ local: *; };' >hide
for user in rf-gcc rf-cc; do
    $user -g -O1 -c "$programs/part.c" -o user.o
    for library in rf-gcc rf-cc; do
        $library -g -O1 -DLIBRARY -fPIC -c "$programs/part.c" -o part.o
        $user -shared part.o -o libpart.so
        $library user.o -Wl,--version-script=hide -o user
        for how in dlopen dlmopen; do finds data-race ./user $how racy && passes ./user $how locked; done
        $library user.o part.o -rdynamic -o user
        finds data-race ./user linked racy
        says part.c:17 total
    done
done
rf-gcc -DLIBRARY -fPIC -shared "$programs/part.c" -o libpart.so
gcc "$programs/part.c" -o plain
exits 0 ./plain dlopen locked

echo "rdtsc and its kin replay"
rf-gcc -g -O2 -mrdrnd -mrdseed -mrdpid "$programs/instructions.c" -o instructions
replays_its_readings

echo "assembly is assembled as it is, and what cannot work is refused"
printf '.text\nendbr64\npause\n' >plain.s
rf-gcc -c plain.s -o wrapped.o && "${RF_GCC:-gcc}" -c plain.s && cmp plain.o wrapped.o
refuses 'rf checks the heap itself' rf-gcc -fsanitize=address account.c
refuses 'name it in RF_GXX' env RF_GXX=./missing rf-g++ account.c
