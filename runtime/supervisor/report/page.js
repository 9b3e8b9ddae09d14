// page.js: draws the data of render_html.c. Only the rows and lanes in view exist as elements, and the program's
// text is only ever set as textContent.
"use strict";
(() => {
  const $ = (id) => document.getElementById(id);
  const data = JSON.parse($("data").textContent);
  const text = data.strings;
  const ROW = 30, BOX = 24, GUTTER = 68, INSET = 32, HEAD = 32, NARROWEST = 270, WIDEST = 460, DEEPEST = 200;

  const frames = data.frames.map(([name, file, line, place, system, caller]) =>
    ({name: text[name], file, line, place: text[place], system, caller}));
  const steps = data.steps.map(([thread, action, remark, frame, source, missed, flags], index) => ({
    index, thread, action: text[action], remark: text[remark], frame, source, missed,
    matters: flags & 1, stale: flags & 2, faulty: flags & 4, sync: flags & 8,
  }));
  const notes = new Map(data.notes.map(([name, note]) => [text[name], text[note]]));
  const timeline = $("timeline");
  const threadName = (thread) => text[data.threads[thread]] ?? `T${thread}`;
  const numberOf = (step) => data.firstStep + step.index;

  let rows, rowOf, lanes, laneOf, laneWidth, chosen;

  function element(tag, className, content, parent) {
    const node = document.createElement(tag);
    node.className = className;
    node.textContent = content;
    parent.append(node);
    return node;
  }

  function shape(tag, attributes) {
    const node = document.createElementNS($("paths").namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    $("paths").append(node);
  }

  function place(node, left, top, width) {
    Object.assign(node.style, {left: `${left}px`, top: `${top}px`, width: width ? `${width}px` : ""});
    return node;
  }

  function stackOf(index) {
    const stack = [];
    for (; index >= 0 && stack.length < DEEPEST; index = frames[index].caller) stack.push(frames[index]);
    return stack;
  }

  const userFrame = (stack) => stack.find((frame) => !frame.system) ?? stack[0];
  const leftOf = (step) => GUTTER + laneOf.get(step.thread) * laneWidth + INSET;
  const topOf = (step) => rowOf[step.index] * ROW + 8;

  function layOut() {
    rows = $("only").checked ? steps.filter((step) => step.matters) : steps;
    rowOf = new Int32Array(steps.length).fill(-1);
    rows.forEach((step, row) => rowOf[step.index] = row);
    lanes = [...new Set(rows.map((step) => step.thread))].sort((a, b) => a - b);
    laneOf = new Map(lanes.map((thread, lane) => [thread, lane]));
    laneWidth = Math.max(NARROWEST, Math.min(WIDEST, Math.floor((timeline.clientWidth - GUTTER - 16) / lanes.length)));
    $("sheet").style.height = `${rows.length * ROW + 16}px`;
    $("sheet").style.width = $("lanes").style.width = `${GUTTER + lanes.length * laneWidth}px`;
    $("count").textContent = `${rows.length.toLocaleString("en")} of ${steps.length.toLocaleString("en")} steps`;
    draw();
  }

  // An arrow within one lane is drawn only for the chosen step, or the page would be full of them.
  function drawArrow(from, to, className) {
    if (!from || rowOf[from.index] < 0) return;
    const active = from === chosen || to === chosen, width = laneWidth - 2 * INSET;
    const direction = Math.sign(leftOf(to) - leftOf(from));
    if (!direction && !active) return;
    const x1 = leftOf(from) + (direction > 0 ? width : 0), x2 = leftOf(to) + (direction < 0 ? width : 0);
    const y2 = topOf(to) + BOX / 2 - timeline.scrollTop;
    const y1 = Math.max(topOf(from) + BOX / 2 - timeline.scrollTop, -2 * timeline.clientHeight);
    const bend = direction ? 30 * direction : -20;
    shape("path", {
      d: `M${x1} ${y1}C${x1 + bend} ${y1} ${direction ? x2 - bend : x2 + bend} ${y2} ${x2} ${y2}`,
      class: active ? `${className} chosen` : className,
    });
  }

  function drawStep(step) {
    place(element("div", "number", numberOf(step), $("rows")), 0, topOf(step)).ariaHidden = true;
    const classes = ["matters", "stale", "faulty"].filter((name) => step[name]);
    const box = element("div", ["step", ...classes].join(" "), "", $("rows"));
    if (step.remark) element("b", "", step.remark, box);
    box.append(step.action);
    place(box, leftOf(step), topOf(step), laneWidth - 2 * INSET);
    Object.assign(box, {id: `step-${numberOf(step)}`, title: step.action, onclick: () => choose(step)});
    box.setAttribute("role", "option");
    box.setAttribute("aria-selected", step === chosen);
    drawArrow(steps[step.source], step, step.sync ? "sync" : "reads");
    drawArrow(steps[step.missed], step, "missed");
  }

  function draw() {
    for (const id of ["rows", "paths", "lanes"]) $(id).replaceChildren();
    const {scrollTop, scrollLeft, clientWidth, clientHeight} = timeline;
    const height = Math.max(0, Math.min(clientHeight, $("sheet").offsetHeight - scrollTop));
    Object.assign($("arrows").style, {top: `${scrollTop}px`, width: "100%", height: `${height}px`});
    const lastLane = Math.min(lanes.length, (scrollLeft + clientWidth) / laneWidth + 1);
    for (let lane = Math.max(0, Math.floor((scrollLeft - GUTTER) / laneWidth)); lane < lastLane; lane++) {
      const left = GUTTER + lane * laneWidth;
      place(element("div", "", threadName(lanes[lane]), $("lanes")), left, 0, laneWidth);
      shape("line", {x1: left + laneWidth / 2, x2: left + laneWidth / 2, y1: 0, y2: height});
    }
    const first = Math.max(0, Math.floor(scrollTop / ROW) - 1);
    rows.slice(first, first + Math.ceil(clientHeight / ROW) + 2).forEach(drawStep);
  }

  function showSource(frame, listing) {
    listing.replaceChildren();
    for (let line = frame.line - 5; line <= frame.line + 5; line++) {
      const source = data.lines[`${frame.file}:${line}`];
      if (source !== undefined)
        element("div", line === frame.line ? "here" : "", `${String(line).padStart(4)}  ${source}`, listing);
    }
    listing.hidden = !listing.firstChild;
  }

  function showStack(index, parent, open) {
    const stack = stackOf(index);
    // What called the user's outermost frame is only a thread's start.
    stack.length = stack.findLastIndex((frame) => !frame.system) + 1 || stack.length;
    const listing = element("pre", "", "", parent);
    listing.hidden = true;
    for (const frame of stack)
      element("button", frame.system ? "frame system" : "frame", `${frame.name || "?"}  ${frame.place}`, parent)
        .onclick = () => showSource(frame, listing);
    if (open && stack.length) showSource(userFrame(stack), listing);
  }

  function showLink(label, step) {
    if (!step) return;
    element("button", "", `step ${numberOf(step)}, ${threadName(step.thread)}: ${step.action}`,
            element("p", "", `${label} `, $("detail"))).onclick = () => choose(step);
  }

  function reveal(step) {
    const top = topOf(step), left = leftOf(step), view = timeline.clientHeight - HEAD;
    if (top < timeline.scrollTop || top + ROW > timeline.scrollTop + view) timeline.scrollTop = top - view / 2;
    if (left < timeline.scrollLeft || left + laneWidth - INSET > timeline.scrollLeft + timeline.clientWidth)
      timeline.scrollLeft = left - timeline.clientWidth / 2 + laneWidth / 2;
  }

  function choose(step) {
    if (!step) return;
    chosen = step;
    if (rowOf[step.index] < 0) {
      $("only").checked = false;
      layOut();
    }
    reveal(step);
    draw();
    timeline.setAttribute("aria-activedescendant", `step-${numberOf(step)}`);
    timeline.focus({preventScroll: true});
    $("detail").replaceChildren();
    const remark = step.remark ? ` (${step.remark})` : "";
    element("h2", "", `Step ${numberOf(step)}, ${threadName(step.thread)}: ${step.action}${remark}`, $("detail"));
    for (const name of new Set(step.action.split(/[ ,&+.[-]/).slice(1)))
      if (notes.has(name)) element("p", "", `${name} is ${notes.get(name)}`, $("detail"));
    showLink(step.sync ? "Synchronizes with" : "Reads from", steps[step.source]);
    showLink("Missed the newer", steps[step.missed]);
    showStack(step.frame, $("detail"), true);
  }

  function next(direction, wanted) {
    for (let row = rowOf[chosen.index] + direction; rows[row]; row += direction)
      if (wanted(rows[row])) return rows[row];
  }

  const by = (count) => rows[Math.max(0, Math.min(rows.length - 1, rowOf[chosen.index] + count))];
  const screenful = () => Math.floor(timeline.clientHeight / ROW) - 2;
  const failure = () => steps.findLast((step) => step.faulty) ?? steps.at(-1);
  const keys = {
    ArrowDown: () => by(1),
    ArrowUp: () => by(-1),
    ArrowRight: () => next(1, (step) => step.thread === chosen.thread),
    ArrowLeft: () => next(-1, (step) => step.thread === chosen.thread),
    PageDown: () => by(screenful()),
    PageUp: () => by(-screenful()),
    Home: () => rows[0],
    End: () => rows.at(-1),
    n: () => next(1, (step) => step.matters),
    p: () => next(-1, (step) => step.matters),
    s: () => steps[chosen.source],
    m: () => steps[chosen.missed],
    f: failure,
  };

  // A column for each moment at which a call begins or returns, so a bar covers all that came inside its call.
  function showCalls() {
    if (!data.calls) return;
    const moments = data.calls.flatMap((call) => [call.began, call.returned]).filter(Boolean).sort((a, b) => a - b);
    const threads = [...new Set(data.calls.map((call) => call.thread))].sort((a, b) => a - b);
    const grid = element("div", "intervals", "", $("calls"));
    grid.style.gridTemplateColumns = `auto repeat(${moments.length + 1}, minmax(14px, max-content))`;
    threads.forEach((thread, row) => element("b", "", threadName(thread), grid).style.gridArea = `${row + 1} / 1`);
    for (const call of data.calls) {
      const classes = ["call", call.phase, call.blamed ? "blamed" : "", call.returned ? "" : "pending"];
      const bar = element("button", classes.join(" "), `${call.call} ${call.outcome}`, grid);
      bar.style.gridRow = threads.indexOf(call.thread) + 1;
      bar.style.gridColumn = `${Math.max(0, moments.indexOf(call.began)) + 2} / ${call.returned ? moments.indexOf(call.returned) + 3 : -1}`;
      bar.onclick = () => choose(steps[call.began - data.firstStep]);
    }
    for (const run of data.nearest) element("p", "", `One call at a time: ${run}`, $("calls"));
    $("calls").hidden = false;
  }

  function showFinding() {
    const about = $("about"), found = data.kind !== "none";
    $("kind").textContent = found ? data.kind : "no finding";
    $("kind").className = data.kind;
    $("message").textContent = data.message.replace(/^assertion /, "");
    document.title = found ? `rf: ${data.kind}: ${data.message}` : "rf: no finding";
    const weak = steps.some((step) => step.stale) ? " This execution needs weak memory: see the stale steps." : "";
    $("explanation").textContent = data.explanation;
    $("caveat").textContent = data.caveat + weak;
    for (const [who, role, frame] of data.parties) {
      element("h2", "", `${text[who]} ${text[role]}`, about);
      showStack(frame, about, false);
    }
    for (const [title, content] of [["The program's output", data.output], ["To see it again", data.replay]]) {
      if (!content) continue;
      element("h2", "", title, about);
      element("div", "", content, element("pre", "", "", about));
    }
  }

  document.addEventListener("keydown", (event) => {
    const typing = event.target === $("goto") || event.ctrlKey || event.metaKey || event.altKey;
    if (typing || !chosen || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    choose(keys[event.key]());
  });
  timeline.addEventListener("scroll", draw);
  window.addEventListener("resize", layOut);
  $("goto").onchange = () => choose(steps[$("goto").value - data.firstStep]);
  $("only").onchange = () => {
    layOut();
    choose(chosen && rowOf[chosen.index] >= 0 ? chosen : rows.at(-1));
  };

  showFinding();
  showCalls();
  layOut();
  choose(failure());
})();
