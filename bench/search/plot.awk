# Draws lines as SVG. Input: "series x y", grouped by series with x rising. Variables: title, xlabel, ylabel, and
# logx or logy for a logarithmic axis. Each line is a staircase.
function scale(value, logarithmic) { return logarithmic ? log(value) : value }
function px(x) { return LEFT + WIDTH * scale(x, logx) / scale(xmax, logx) }
function py(y) { return TOP + HEIGHT - HEIGHT * scale(y, logy) / scale(ymax, logy) }
function text(x, y, anchor, words, more) {
    printf "<text x='%.1f' y='%.1f' text-anchor='%s'%s>%s</text>\n", x, y, anchor, more, words
}
function rule(x1, y1, x2, y2, style) {
    printf "<path d='M%.1f %.1fL%.1f %.1f' %s/>\n", x1, y1, x2, y2, style
}
function stride(most,    unit) {
    for (unit = 1; most / unit > 10; unit *= 10) if (most / unit <= 50) return most / unit <= 20 ? 2 * unit : 5 * unit
    return unit
}

BEGIN {
    LEFT = 64; TOP = 40; WIDTH = 560; HEIGHT = 320; xmax = ymax = 2
    split("#000000 #d55e00 #0072b2 #009e73 #cc79a7 #e69f00", colours)
}
{
    if (!($1 in length_of)) names[++series] = $1
    at = ++length_of[$1]; xs[$1, at] = $2; ys[$1, at] = $3
    if ($2 > xmax) xmax = $2
    if ($3 > ymax) ymax = $3
}
END {
    print "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 410' font-family='sans-serif' font-size='13'>"
    print "<rect width='760' height='410' fill='white'/>"
    text(LEFT, 24, "start", title, " font-weight='bold'")
    text(LEFT + WIDTH / 2, 398, "middle", xlabel)
    text(-TOP - HEIGHT / 2, 18, "middle", ylabel, " transform='rotate(-90)'")
    for (x = logx + 0; x <= xmax; x = logx ? 10 * x : x + stride(xmax)) {
        rule(px(x), TOP, px(x), TOP + HEIGHT, "stroke='#ddd'")
        text(px(x), TOP + HEIGHT + 17, "middle", x)
    }
    for (y = logy + 0; y <= ymax; y = logy ? 10 * y : y + stride(ymax)) {
        rule(LEFT, py(y), LEFT + WIDTH, py(y), "stroke='#ddd'")
        text(LEFT - 6, py(y) + 4, "end", y)
    }
    for (s = 1; s <= series; s++) {
        name = names[s]
        style = sprintf("fill='none' stroke='%s' stroke-width='%s'%s", colours[(s - 1) % 6 + 1], s == 1 ? 2.5 : 1.5,
                        s > 12 ? " stroke-dasharray='1 3'" : s > 6 ? " stroke-dasharray='5 3'" : "")
        printf "<path %s d='M%.1f %.1f", style, px(xs[name, 1]), py(ys[name, 1])
        for (i = 2; i <= length_of[name]; i++) printf "H%.1fV%.1f", px(xs[name, i]), py(ys[name, i])
        print "'/>"
        rule(LEFT + WIDTH + 12, TOP + 20 * s - 4, LEFT + WIDTH + 38, TOP + 20 * s - 4, style)
        text(LEFT + WIDTH + 44, TOP + 20 * s, "start", name)
    }
    print "</svg>"
}
