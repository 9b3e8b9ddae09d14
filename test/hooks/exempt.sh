# A function that is exempt from race checks loses the reports of its races, and nothing else.
. "$(dirname "$0")/lib.sh"
for level in -O0 -O2; do
    rf-cc -g $level "$programs/exempt.c" -o exempt
    judge ./exempt
    finds assertion ./exempt fails_lost_update
    finds assertion ./exempt fails_beside_checked
    finds use-after-free ./exempt fails_freed
    exits 1 rf run --strategy=systematic -- ./exempt fails_lost_update
done
