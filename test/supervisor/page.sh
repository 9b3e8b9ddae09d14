# The page in a real browser: 100,000 steps, a click, the keyboard, and text that looks like markup.
. "$(dirname "$0")/lib.sh"
needs chromium

exits 1 rf run --html=page.html -- mock_worker long
{ sed '/^<\/body>/,$d' page.html && echo '<script>' && sed 's,</,<\\/,g' "$here/page.js" && echo '</script>'; } >driven.html

browse driven.html --window-size=1400,800
grep -q '<title>passed</title>' out || fail "$(grep '<title>' out)"
