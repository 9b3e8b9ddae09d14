# A call of libc that may have raced takes `complete` away, and no other does.
. "$(dirname "$0")/lib.sh"
searched() {
    rm -rf rf-out
    exits 0 rf run --seed=1 --runs=300 --json=s.json "$@"
}
rf-cc -g -O1 -Wno-atomic-alignment "$programs/guesses.c" -o guesses -latomic
for pair in $(./guesses); do
    [ "$pair" != racy_known_part ] || continue
    for proof in on off; do
        searched --strategy=systematic --proof=$proof -- ./guesses "$pair"
        case $pair in
        bounded_*) holds '.complete == false and (.bound | test("library does to memory"))' ;;
        *) holds .complete ;;
        esac
    done
    case $pair in
    bounded_wide_listed | bounded_kept | bounded_locale | bounded_mapping) ;; # a lock does not help
    bounded_environment | bounded_generator | bounded_tokens) # these calls are steps, which no graph has
        searched --strategy=systematic -- ./guesses "$pair" locked && holds .complete
        ;;
    bounded_*)
        searched -- ./guesses "$pair" && holds '.complete == false'
        searched -- ./guesses "$pair" locked && holds .complete
        ;;
    esac
done
exits 1 rf run --strategy=systematic --shrink=off -- ./guesses racy_known_part
