# What --leaks counts as a pointer, what it reports, and LeakSanitizer's suppressions.
. "$(dirname "$0")/lib.sh"
options="--leaks --runs=20"
"$2" -I"$build/include" -DLIBRARY -g -fPIC -shared "$here/programs/leaks.c" -o libpart.so
program leaks ./libpart.so

for case in global large empty end tagged packed thread-local environment stream ignored disabled mapping timer epoll \
    libc-state result blocked-thread child-inherits exit; do
    passes leaks $case
done
passes leaks blocked-thread --isolation=fork
passes leaks global --strategy=systematic
holds .complete

loses() {
    finds leak leaks "$1"
    says "nothing points to the $2"
}
loses early '30 bytes that T0 allocated at leaks.c'
loses large-lost '1048576 bytes'
loses thread-local-of-ended '31 bytes that T1'
for case in path-of-ended path-in-key path-dropped; do loses $case '10 bytes that T1'; done
loses late-key '42 bytes'
"$2" -I"$build/include" -DLIBRARY -Dpart_local=late_local -g -fPIC -shared "$here/programs/leaks.c" -o liblate.so
loses loaded-late '43 bytes'
loses result-dropped '32 bytes'
loses epoll-closed '34 bytes'
loses in-child '36 bytes'
loses through-freed '40 bytes'
loses cycle ''
loses chain '24 bytes'
says 'in all, 64 bytes in 2 blocks are lost'
exits 1 rf replay "$(schedule)"
never_says diverged
passes leaks chain --leaks=off

for isolation in rewind fork; do
    options="--leaks --runs=200 --isolation=$isolation --strategy=pos"
    for case in old-moved old-extended; do passes leaks $case; done
    for case in old-cut old-freed; do
        loses $case '38 bytes'
        holds '.executions > 1'
    done
done
options="--leaks --runs=20"

# A suppression covers what its block leads to, and no other caller of the same allocator.
passes leaks own-suppression
holds '.suppressed == 1'
loses two '35 bytes'
loses alone '37 bytes'
loses library '17 bytes'
for pattern in libpart.so part_allocates 'lose$'; do
    echo "leak:$pattern" >'some leaks'
    passes leaks library --suppressions='some leaks'
done
export LSAN_OPTIONS='verbosity=0:suppressions="some leaks":print_suppressions=0'
passes leaks library

cat >allocator.c <<'END'
#include <stddef.h>
void *__libc_malloc(size_t);
void *malloc(size_t size) { return __libc_malloc(size); }
END
"$2" -fPIC -shared allocator.c -o liballocator.so
refuses "--leaks needs rf's own heap" rf run --leaks --env=LD_PRELOAD=./liballocator.so -- ./leaks global
