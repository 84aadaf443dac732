"use strict";
// The threshold slider. Rows' texts only ever enter the page as text nodes.
(() => {
  const get = (id) => document.getElementById(id);
  const { rows, metrics } = JSON.parse(get("data").textContent);
  const SIDES = ["min", "max"];
  const PAGE = 10;
  let metric, moved, shown, overlay;

  const passes = (score, { min = -Infinity, max = Infinity }) => min <= score && score <= max;
  const escalated = (index) => Boolean(metric.second) && metric.second[index] !== -1;
  const whole = (amount) => amount.toLocaleString("en");
  const short = (value, digits) => String(Number(value.toPrecision(digits)));

  // A row's verdict at these bounds, with the rest of the rule applied; null if it is unscored.
  function outcome(index, bounds) {
    if (escalated(index)) return metric.second[index] === null ? null : metric.second[index] === 1;
    const [score, rest] = [metric.scores[index], metric.rest ? metric.rest[index] : 1];
    if (rest === 0 || (score !== null && !passes(score, bounds))) return false;
    return score === null || rest === null ? null : true;
  }

  function element(tag, className, ...children) {
    const node = document.createElement(tag);
    node.className = className;
    node.append(...children);
    return node;
  }

  function shape(tag, attributes) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  }

  function choose() {
    metric = metrics[get("metric").selectedIndex];
    const plot = get(get("metric").selectedOptions[0].dataset.plot).querySelector(".scores svg").cloneNode(true);
    overlay = plot.appendChild(shape("g", { fill: "var(--moved)" }));
    get("slider-plot").replaceChildren(plot);
    for (const side of SIDES) {
      [get(side).min, get(side).max] = metric.axis;
      get(side).hidden = !(side in metric.bounds);
    }
    showErrors("fitted", metric.bounds);
    move(metric.bounds);
  }

  function move(bounds) {
    moved = { ...bounds };
    shown = PAGE;
    for (const side in moved) get(side).value = moved[side];
    get("reset").disabled = SIDES.every((side) => moved[side] === metric.bounds[side]);
    showErrors("moved", moved);
    showStretch();
    showFlips();
  }

  function moveSide(side, value) {
    const { min = -Infinity, max = Infinity } = moved;
    move({ ...moved, [side]: side === "min" ? Math.min(value, max) : Math.max(value, min) });
  }

  function showErrors(column, bounds) {
    const { min, max } = bounds;
    get(`${column}-bounds`).textContent =
      max === undefined ? `≥ ${min}` : min === undefined ? `≤ ${max}` : `${min} to ${max}`;
    for (const [kind, good] of [["false-pass", false], ["false-fail", true]]) {
      const judged = rows
        .map((row, index) => (row[1] === good ? outcome(index, bounds) : null))
        .filter((passed) => passed !== null);
      const errors = judged.filter((passed) => passed !== good).length;
      get(`${column}-${kind}`).textContent = judged.length ? `${whole(errors)} of ${whole(judged.length)}` : "–";
    }
  }

  // Shades the scores between the fitted threshold and the moved one.
  function showStretch() {
    const [left, y, width, height] = metric.plot;
    const [low, high] = metric.axis;
    const across = (value) => left + ((value - low) / (high - low)) * width;
    overlay.replaceChildren();
    for (const side in moved) {
      const [from, to] = [across(metric.bounds[side]), across(moved[side])];
      overlay.append(
        shape("rect", { x: Math.min(from, to), y, width: Math.abs(to - from), height, opacity: 0.16 }),
        shape("rect", { x: to - 1, y, width: 2, height: height + 3 }),
      );
    }
  }

  function showFlips() {
    const distance = ({ score }) => Math.min(...Object.values(moved).map((cut) => Math.abs(score - cut)));
    const flips = metric.scores
      .map((score, index) => ({ score, row: rows[index], was: outcome(index, metric.bounds), now: outcome(index, moved) }))
      .filter(({ was, now }) => was !== null && now !== null && was !== now)
      .sort((a, b) => distance(a) - distance(b));
    const mended = flips.filter(({ row, now }) => row[1] === now).length;
    get("flip-count").textContent = flips.length
      ? `${whole(flips.length)} ${flips.length === 1 ? "row flips" : "rows flip"}: ` +
        `${whole(mended)} now right, ${whole(flips.length - mended)} now wrong.`
      : "No row flips yet. Drag the slider, or step from row to row with the arrow keys.";
    get("flips").replaceChildren(...flips.slice(0, shown).map(card));
    get("more").hidden = flips.length <= shown;
  }

  const piece = ([kind, text]) => element("span", kind, text);

  function card({ score, now, row: [id, good, texts] }) {
    const head = element(
      "p",
      "head",
      element("span", `chip ${good === now ? "pass" : "fail"}`, good === now ? "now right" : "now wrong"),
      element("span", "", `labelled ${good ? "pass" : "fail"}, scores ${short(score, 4)}, now ${now ? "passes" : "fails"}`),
      element("code", "id", id),
    );
    const fields = texts.flatMap(([name, pieces]) => [
      element("dt", "", name),
      Object.assign(element("dd", name.toLowerCase(), ...pieces.map(piece)), { dir: "auto" }),
    ]);
    return element("article", "row", head, element("dl", "", ...fields));
  }

  // The number with the fewest digits that lies within `slack` of `value`.
  function rounded(value, slack) {
    for (let digits = 1; digits < 17; digits++) {
      if (Math.abs(short(value, digits) - value) <= slack) return Number(short(value, digits));
    }
    return value;
  }

  // Moves a bound past the next score, to the middle of the gap beyond it.
  function step(side, up) {
    const [cut, sign] = [moved[side], up ? 1 : -1];
    const ahead = (score) => (score === cut ? up === (side === "min") : sign * (score - cut) > 0);
    const movable = metric.scores.filter((_, index) => !escalated(index) && (!metric.rest || metric.rest[index] === 1));
    const scores = [...new Set(movable)].filter((score) => score !== null && ahead(score));
    const [next, beyond = metric.axis[Number(up)]] = scores.sort((a, b) => sign * (a - b));
    if (next === undefined) return;
    const fitted = metric.bounds[side];
    const home = (fitted - next) * (fitted - beyond) < 0;
    moveSide(side, home ? fitted : rounded((next + beyond) / 2, Math.abs(beyond - next) / 4));
  }

  for (const side of SIDES) {
    get(side).addEventListener("input", () => {
      moveSide(side, rounded(get(side).valueAsNumber, (metric.axis[1] - metric.axis[0]) / 1000));
    });
    get(side).addEventListener("keydown", (event) => {
      const up = { ArrowRight: true, ArrowUp: true, ArrowLeft: false, ArrowDown: false }[event.key];
      if (up === undefined) return;
      event.preventDefault();
      step(side, up);
    });
  }
  get("metric").addEventListener("change", choose);
  get("reset").addEventListener("click", () => move(metric.bounds));
  get("more").addEventListener("click", () => {
    shown += 5 * PAGE;
    showFlips();
  });
  // After Back, a browser may put the menu and the sliders where they were, once this script has run.
  addEventListener("pageshow", () => setTimeout(choose));
  choose();
  for (const node of document.querySelectorAll(".scripted")) node.hidden = false;
})();
