# --faults makes the calls fail that Linux could, and no others; and what counts as handling that.
. "$(dirname "$0")/lib.sh"
program faults
rf-c++ -g -O1 "$here/programs/exceptions.cpp" -o exceptions

options=--faults=alloc
finds crash faults crash
says "after T0's malloc at faults.c" 'ran out of memory' 'call malloc, out of memory'
exits 1 rf replay "$(schedule)"
never_says diverged
passes faults crash --faults=thread,eintr,short-io,kill
for case in pointer strdup aligned second; do finds assertion faults $case; done
for case in exits in-libc realloc shrink third; do
    passes faults $case
    holds .complete
done
passes faults second --max-faults=1
finds assertion faults third --max-faults=3
finds assertion faults rare-context --strategy=pos --runs=46
finds crash faults child-crashes
exits 1 rf replay "$(schedule)"
for case in child-exits child-must-die; do passes faults $case --runs=30; done

options=--faults=alloc,thread
finds assertion faults thread
says 'failed with EAGAIN'
passes exceptions uncaught
for case in unjoined aborts another checks child; do finds assertion exceptions $case; done

options="--faults=eintr --runs=60"
for case in no-handler restarting-handler blocked-handler crash-handler handler-too-late handler-has-run; do
    passes faults $case
done
holds '.complete | not'
finds assertion faults restarting-handler-poll
finds assertion faults handler
says "after SIGUSR1 came during T0's read"

options="--faults=short-io --runs=60"
for case in pipe datagram output stream-whole stream-intact; do passes faults $case; done
for case in file stream large-pipe; do finds assertion faults $case; done
says 'was cut to 4096 bytes'

options="--faults=kill --runs=20"
passes faults child-checked
finds assertion faults child
says 'after P1 was killed'

refuses "did you mean 'alloc'" rf run --faults=thread,aloc -- ./faults none
