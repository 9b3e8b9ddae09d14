# Help, the manual page, completion and the reference all name every option.
. "$(dirname "$0")/lib.sh"

exits 0 rf --version
grep -q '^rf [0-9]' out || fail "version: $(cat out)"
exits 0 rf --help
! grep -q '.\{101\}' out || fail "help is too wide"
options=$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' out | sort -u)
[ "$(echo "$options" | wc -l)" -gt 30 ] || fail "help lists only $options"
completion=$build/share/bash-completion/completions/rf
for option in $options; do
    tr -d '\\' <"$build/share/man/man1/rf.1" | grep -q -- "^fB${option}fR" || fail "the manual page lacks $option"
    grep -q -- "\`${option}[=\`]" "$here/../../docs/reference.md" || fail "docs/reference.md lacks $option"
    grep -q -- " ${option}[= ']" "$completion" || fail "completion lacks $option"
done

completes() {
    expected=$1
    shift
    got=$(bash -c '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _rf; echo "${COMPREPLY[*]}"' "$completion" "$@")
    [ "$got" = "$expected" ] || fail "$* completes to '$got'"
}
completes replay rf re
completes --keep-going rf run --k
completes "c11 sc" rf run --model =
completes "speed systematic sites stall solve" rf run --strategy = s
completes "" rf replay --k
completes "" rf run -- ./program --k

# Each command's help has its own defaults, and no option that it passes over.
exits 0 rf test --help
grep -q '\[60s\]' out && ! grep -q -e '--keep-going' -e '\[1\]' out || fail "rf test --help shows rf run's defaults"
exits 0 rf orders --help
! grep -q -e '--jobs' out || fail "rf orders --help lists --jobs"
exits 0 rf cases --help
grep -q '^rf cases names' out || fail "rf cases is not described"
