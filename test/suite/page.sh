# The index in a real browser: its rows, text that looks like markup, and a click through to a finding's page.
. "$(dirname "$0")/../supervisor/lib.sh"
needs chromium
program stage

exits 1 rf test --runs=150 --seed=1 --html='my report#1.html' -- sh -c \
    './stage race "<img src=x onerror=alert(1)></table>"; ./stage race; ./stage nap; ./stage none'
cp "$here/page.html" driver.html
browse driver.html --allow-file-access-from-files --virtual-time-budget=10000
grep -q '<title>passed</title>' out || fail "$(grep '<title>' out)"
