# A report names the memory at fault, wherever it lies.
. "$(dirname "$0")/lib.sh"
line_of() { grep -nF "$1" "$here/programs/names.c" | cut -d: -f1; }

for level in -O0 -O2; do
    program names $level
    exits 1 rf run --json=s.json -- ./names local
    says "later.right (a local of main)" "is a local of main in T0, 8 bytes, declared at names.c:$(line_of 'later =')"
    holds '.findings[0].object == "later.right"'
    exits 1 rf run -- ./names thread-local
    says "own.right (a thread-local of T0)"
    exits 1 rf run -- ./names heap
    says "heap#1.right (allocated at names.c:$(line_of calloc))" "is 8 bytes that T0 allocated"
done

for level in -O0 -O2; do
    exits 0 rf-c++ -g $level "$here/programs/members.cpp" -o members
    for name in 'server.rings[1].slots[2]' 'server.grid[1][2]' 'server.inherited' 'server.either+4' 'heap#1[3].tail' \
        'heap#1+36' 'heap#1.items[5]' 'heap#1.rings[0].tail'; do
        exits 1 rf run --json=s.json -- ./members "$name"
        holds ".findings[0].object == \"$name\""
    done
done

echo 'race:^later$' >known
exits 0 rf run --suppressions=known --runs=50 -- ./names local

program names -g0
exits 1 rf run -- ./names local
says "+4 (a local of main)"
says "Build with -g"
