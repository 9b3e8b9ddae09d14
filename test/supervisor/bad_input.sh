# Bad input gets one clear line and status 2.
. "$(dirname "$0")/lib.sh"

once() {
    refuses "$@"
    [ "$(grep -vc '^rf: testing\|ASLR' err)" = 1 ] || fail "more than one message"
}

once "expected a command" rf
once "did you mean 'run'?" rf rnu
once "no program to run" rf run --runs=5
once "did you mean '--runs'?" rf run --run=5 -- mock_worker
once "bad value 'soon' for --time" rf run --time=soon -- mock_worker
once "in RF_OPTIONS: unknown option" env RF_OPTIONS=--wrong rf run -- mock_worker
once "--strategy=systematic only" rf run --strategy=pct --delay-bound=1 -- mock_worker

once "No such file" rf run -- ./absent
once "not in PATH" rf run -- absent
once "is not instrumented" rf run -- true
once "not a file" rf run -- ./
echo 'exit 0' >wrapper
once "did you mean './wrapper'?" rf run -- wrapper
once "not executable" rf run -- ./wrapper
chmod +x wrapper
once "check its #! line" rf run -- ./wrapper
printf '#!/bin/sh\nexit 0\n' >wrapper
once "exited with status 0 before rf's runtime started" rf run -- ./wrapper

echo 'int main(void) { return 0; }' >empty.c
echo '__attribute__((used, section(".rf_module"))) static const int module = 1;' | cat - empty.c | cc -x c - -o bare
once "has no runtime" rf run -- ./bare
echo '__attribute__((used, section(".rf_runtime"))) static const int marker = 999;' | cat - empty.c | cc -x c - -o newer
once "built with a newer rf" rf run -- ./newer

once "choose a folder with --out" rf run --out=empty.c/out -- mock_worker
once "cannot write 'empty.c/s.json'" rf run --json=empty.c/s.json -- mock_worker
once "cannot use the suppressions in 'absent'" rf run --suppressions=absent -- mock_worker
once "line 1: expected TYPE:PATTERN" rf run --suppressions=empty.c -- mock_worker

exits 1 rf run --json=s.json -- mock_worker finding
once "no schedule to replay" rf replay
once "\`rf run\`, \`rf test\` and \`rf orders\` only" rf replay --runs=5 "$(schedule)"
once "cannot read schedule" rf replay absent
once "is not an rf schedule" rf replay empty.c
head -n 5 "$(schedule)" >bad
once "is truncated" rf replay bad
sed 's/^run T1 1/run T1 2/' "$(schedule)" >bad
once "was edited" rf replay bad
sed '1s/[0-9]/9/' "$(schedule)" >bad
once "from a newer rf" rf replay bad
once "from a newer rf" rf run --from=bad
