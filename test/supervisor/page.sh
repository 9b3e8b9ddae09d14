# The page in a real browser: 100,000 steps, a click, the keyboard, and text that looks like markup.
. "$(dirname "$0")/lib.sh"
needs chromium

exits 1 rf run --html=page.html -- mock_worker long
{ sed '/^<\/body>/,$d' page.html && echo '<script>' && sed 's,</,<\\/,g' "$here/page.js" && echo '</script>'; } >driven.html

[ "$(id -u)" = 0 ] && set -- --no-sandbox || set --
exits 0 env HOME="$scratch" chromium "$@" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --user-data-dir=profile --window-size=1400,800 \
    --dump-dom "file://$scratch/driven.html"
grep -q '<title>passed</title>' out || fail "$(grep '<title>' out)"
