# Races on objects that only the compiled part of the C++ library touches are found, and correct sharing is left alone.
. "$(dirname "$0")/lib.sh"
libraries=libstdc++
if echo '#include <version>' | rf-c++ -stdlib=libc++ -E -x c++ - >/dev/null 2>&1; then libraries="$libraries libc++"; fi
for library in $libraries; do
    for level in -O0 -O2; do
        echo "$library $level"
        rf-c++ -g -std=c++17 -stdlib="$library" $level "$programs/objects.cpp" -o objects
        judge ./objects
    done
done
