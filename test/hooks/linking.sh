# No way to link a program, or to load a library, hides the runtime from that library.
. "$(dirname "$0")/lib.sh"
echo '{ local: *; };' >hide
library() { "$@" -g -O1 -DLIBRARY -fPIC -shared "$programs/part.c" -o libpart.so; }
rf-cc -g -O1 -c "$programs/part.c" -o user.o
sees() { finds data-race ./user "$1" racy && passes ./user "$1" locked; }

for linker in bfd gold lld; do
    command -v "ld.$linker" >/dev/null || continue
    library rf-cc -fuse-ld=$linker
    for link in rf-cc "$clang $build/lib/librf_rt.a -Wl,-u,__rf_register"; do
        for flag in -pthread -Wl,--exclude-libs,ALL -Wl,--version-script=hide; do
            echo "$linker $link $flag"
            $link -fuse-ld=$linker user.o $flag -Wl,--no-as-needed ./libpart.so -o user
            sees linked
            $link -fuse-ld=$linker user.o $flag -o user
            for how in dlopen deep dlmopen; do sees $how && exits 0 ./user $how locked; done
        done
    done
done

echo "a library that was not instrumented, loaded late, still reaches the interposers"
rf-cc user.o -Wl,--version-script=hide,--hash-style=sysv -o user
library "$clang"
passes ./user dlopen locked

echo "what cannot work is refused"
library rf-cc -DSEMAPHORES
refuses 'load it with dlopen' rf run -- ./user dlmopen racy
library rf-cc -fuse-ld=bfd -Wl,-z,nodynamic-undefined-weak
refuses 'its link has cut its references to rf' rf run -- ./user dlopen racy
