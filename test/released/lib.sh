# Sourced by `record` and `run`, after they have put rf on PATH.

# toolchain: what site ids depend on besides the source: the compiler, and the headers whose inline code it sees.
toolchain() {
    printf '#include <cstdio>\nclang __clang_major__ glibc __GLIBC_MINOR__ libstdc++ _GLIBCXX_RELEASE\n' |
        rf-c++ -E -P -x c++ - | tail -n 1
}

# build PROGRAM: ./kinds is sources/kinds.c at -O1, and ./kinds-O0 the same at -O0.
build() {
    level=-O1 stem=${1%-O?}
    [ "$stem" = "$1" ] || level=${1#"$stem"}
    case $stem in
    library) rf-c++ -g "$level" -pthread "$sources/$stem.cpp" -o "$1" ;;
    target | *_target) rf-cc -g "$level" -pthread -fsanitize=fuzzer "$sources/$stem.c" -o "$1" ;;
    *) rf-cc -g "$level" -pthread "$sources/$stem.c" -o "$1" ;;
    esac
}
