# A call into the C++ library that may have raced is a finding or takes `complete` away, and no other does either.
. "$(dirname "$0")/lib.sh"
searched() { rm -rf rf-out && rf run --seed=1 --runs=300 --strategy=systematic --shrink=off --json=s.json -- "$@" 2>err; }
for library in $(cxx_libraries); do
    for level in -O0 -O2; do
        rf-c++ -g -std=c++17 -stdlib="$library" $level "$programs/guesses.cpp" -o guesses
        for pair in $(./guesses); do
            echo "$library $level $pair"
            case $pair in
            bounded_*)
                searched ./guesses "$pair" || true
                holds '.findings[0].kind == "data-race" or (.complete == false and (.bound | test("does to memory")))'
                searched ./guesses "$pair" locked
                ;;
            *) searched ./guesses "$pair" ;;
            esac
            holds .complete
        done
    done
done
