# Races on objects that only the compiled part of the C++ library touches are found, and correct sharing is left alone.
. "$(dirname "$0")/lib.sh"
for library in $(cxx_libraries); do
    for level in -O0 -O2; do
        echo "$library $level"
        rf-c++ -g -std=c++17 -stdlib="$library" $level "$programs/objects.cpp" -o objects
        judge ./objects
    done
done
