# libFuzzer's flags for leaks and memory reach the worker, and the schedule stores them.
. "$(dirname "$0")/../harness/fuzz_lib.sh"
program hungry -fsanitize=fuzzer
printf l >leaks && printf n >nothing && printf r >reserves && printf f >fills

exits 0 ./hungry leaks
exits 0 ./hungry -detect_leaks=1 nothing
exits 0 env RF_OPTIONS=--leaks ./hungry -detect_leaks=0 leaks
crashes ./hungry -detect_leaks=1 leaks
says 'ERROR: rf: leak at hungry.c'

exits 0 ./hungry -malloc_limit_mb=31 -rss_limit_mb=100 reserves
crashes ./hungry -malloc_limit_mb=30 reserves
says 'out-of-memory: T0 asked for 31457280 bytes'
crashes ./hungry -rss_limit_mb=100 fills
says 'out-of-memory: the heap takes'
for file in rf-out/*.schedule; do exits 1 rf replay "$file"; done
