# The C++ front, and the page's intervals in a real browser.
. "$(dirname "$0")/../errors/lib.sh"
options=--runs=1000
rf-c++ -std=c++17 -g -O0 -Wall -Wextra -Werror "$here/programs/typed.cpp" -o typed
passes typed whole
search 1 typed split --runs=20000 --html=page.html
holds '.findings[0] | .location == "typed.cpp:23" and (.calls | map(.call + .outcome) == ["push(1)", "pop()= 1", "pop()= 1"])'
says 'pop() returns nothing, not 1' 'operator()<Queue>'

command -v chromium >/dev/null || exit 0
browse page.html
grep -q 'class="call together blamed *" style="grid-area: [0-9] / [0-9] / auto / [0-9];">pop() = 1<' out ||
    fail "the page draws $(grep -o '<section id="calls".*' out)"
