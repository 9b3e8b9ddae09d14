// Runs after the page's own script, and leaves the verdict in the title.
try {
  const find = (selector) => document.querySelector(selector);
  const expect = (what, holds) => { if (!holds) throw new Error(what); };
  const chosen = () => find('.step[aria-selected="true"]').id;
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));

  expect("it opens at the failure", chosen() === "step-100008");
  expect("only the rows in view exist", document.querySelectorAll(".step").length < 100);
  expect("the stale read is marked", find("#step-100007.stale") && find("path.missed") && find("path.reads"));
  expect("a thread's name stays text", find("#lanes").textContent.includes("T1 (</script>"));

  find("#step-100004").click();
  expect("a click shows the source, as text", find("#detail .here").textContent.includes("</script><b id=injected>"));
  expect("nothing became markup", !find("#injected"));

  for (const [key, step] of [["ArrowDown", 100005], ["n", 100007], ["s", 100003], ["Home", 1]]) {
    press(key);
    expect(`${key} leads to step ${step}, not ${chosen()}`, chosen() === `step-${step}`);
  }
  find("#only").click();
  expect("the filter hides the rest", !find("#step-1") && find("#step-100004"));
  document.title = "passed";
} catch (error) {
  document.title = error.message;
}
