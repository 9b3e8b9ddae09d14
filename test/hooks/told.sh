# What ThreadSanitizer has been told takes the same reports away, and no others; --volatile=atomic likewise.
. "$(dirname "$0")/lib.sh"
rf-cc -g -O2 "$programs/told.c" -o told
judge ./told
finds assertion ./told fails_lost_update
finds use-after-free ./told fails_freed
finds data-race ./told fails_unless_listed
never_says --volatile
finds data-race ./told fails_unless_atomic
says 'search it with --volatile=atomic'
finds data-race ./told fails_barriers
export RF_OPTIONS=--volatile=atomic
passes ./told fails_barriers
finds data-race ./told fails_one_barrier
passes ./told fails_unless_atomic
finds data-race ./told fails_second_write
unset RF_OPTIONS

# ThreadSanitizer's own flags. Nothing of its instrumentation or runtime is left, even in a file that is all exempt.
echo 'fun:set_listed' >list
rf-cc -g -O1 -fsanitize=thread -fsanitize-ignorelist=list "$programs/told.c" -o told
passes ./told fails_unless_listed
passes ./told unsanitized
finds data-race ./told racy_called_by_unsanitized
echo 'src:*/told.c' >list
rf-cc -O1 -fsanitize-ignorelist=list -c "$programs/told.c"
! nm -u told.o | grep __tsan_ | grep -v __tsan_mutex_ || fail "ThreadSanitizer's pass has run"
rf-cc told.o -o told
passes ./told racy_readers
