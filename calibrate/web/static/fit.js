// The fit's result.

const percent = (share) => `${Math.round(share * 100)}%`;
const card = (className, ...children) => el("div", { className: `card ${className}` }, ...children);

function figure({ title, value, interval }) {
  if (value === null) return el("div", {}, el("b", {}, "–"), title, el("small", {}, "unmeasured"));
  const range = interval && `95% interval ${interval.map(percent).join(" to ")}`;
  return el("div", {}, el("b", {}, percent(value)), title, el("small", {}, range));
}

function table(className, head, rows) {
  const line = (tag, cells) => el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  return el("table", { className }, el("thead", {}, line("th", head)), el("tbody", {}, ...rows.map((cells) => line("td", cells))));
}

function missLine({ id, kind, output }) {
  const text = el("span", { dir: "auto" }, output || el("i", {}, "(empty)"));
  return el("button", { className: "line", onclick: () => openRow(id, "#fit") }, el("span", {}, chip(kind, "tie")), text, el("code", { title: id }, id));
}

const withCode = (text) => text.split("`").map((piece, at) => (at % 2 ? el("code", {}, piece) : piece));

function verdictCard(fit) {
  const against = ([name, passes, fails]) => el("p", {}, `${sentence(name)} lets through ${passes} of bad outputs, and rejects ${fails} of good ones.`);
  const report = fit.hidden
    ? el("p", {}, `The report and the misjudged rows would give away labels: ${plural(fit.hidden, "row")} still to vote on.`)
    : el("a", { href: `/report?token=${token}`, target: "_blank" }, "Open the full report");
  return card(
    "wide",
    el("h2", {}, sentence(fit.status)),
    el("small", {}, fit.labels),
    el("p", {}, fit.verdict),
    fit.guarantee && el("p", {}, fit.guarantee),
    el("div", { className: "figures" }, ...fit.held_out.map(figure)),
    el("small", {}, "Estimated on rows that the rule was not fitted on."),
    ...fit.baselines.map(against),
    el("p", {}, fit.sensitivity),
    el("p", {}, "The rule:"),
    el("pre", {}, fit.rule_lines.join("\n")),
    fit.criteria.length > 0 && table("wordy", ["Criterion", "Status", "Balanced accuracy"], fit.criteria),
    ...fit.warnings.map((warning) => el("p", {}, chip("Warning", "tie"), " ", ...withCode(warning))),
    el("p", {}, fit.saved),
    fit.next && el("pre", {}, fit.next),
    report,
  );
}

// A fit from an earlier run: what its file holds.
function drawSavedFit(fit, isStale) {
  const report = fit.has_report && el("a", { href: `/report?token=${token}`, target: "_blank" }, "Open the full report");
  const figures = !fit.edited && el("div", { className: "figures" }, ...fit.held_out.map(figure));
  const about = fit.edited ? "The rule was edited after the fit, so it has no figures." : "Estimated on rows that the rule was not fitted on.";
  const saved = el("p", {}, `Saved in ${fit.path}. Fit again to see the misjudged rows and the advice here.`);
  const title = [el("h2", {}, sentence(fit.status)), el("small", {}, fit.labels)];
  const rule = [el("p", {}, "The rule:"), el("pre", {}, fit.rule_lines.join("\n"))];
  fill($("fit-result"), [card("wide", ...title, figures, el("small", {}, about), ...rule, saved, report)]);
  $("fit-stale").hidden = !isStale;
  $("fit-run").textContent = "Fit again";
}

function drawFit(fit, isStale) {
  const advice = fit.advice.map((step) => el("li", {}, ...withCode(step)));
  const spots = table("wordy", ["Change to a good output", "Still pass", "What would catch it"], fit.blind_spots);
  const metrics = table("", ["Metric", "Threshold", "AUC", "False passes", "False fails"], fit.metrics);
  const misses = `${plural(fit.misjudged, "misjudged row")}, the most doubtful label first`;
  fill($("fit-result"), [
    verdictCard(fit),
    fit.advice.length && card("wide", el("h2", {}, "What would help"), el("ul", {}, ...advice)),
    fit.blind_spots.length && card("wide", el("h2", {}, "Blind spots"), spots),
    fit.misses.length && card("wide", el("h2", {}, misses), el("div", {}, ...fit.misses.map(missLine))),
    card("", el("h2", {}, `Each metric alone, on ${plural(fit.rows, "labelled row")}`), metrics),
    card("", el("img", { src: `data:image/png;base64,${fit.plot}`, alt: "ROC curves" })),
    card("wide", fold("As the terminal prints it", [el("pre", {}, fit.printed)])),
  ]);
  $("fit-stale").hidden = !isStale;
  $("fit-run").textContent = "Fit again";
}

const loadFit = latest(
  () => saving.then(() => call("last_fit")),
  ({ fit, saved, stale }) => {
    if ($("fit-run").disabled) return;
    const text = "A fit finds the thresholds that best match your labels, and says how far to trust them.";
    if (fit) drawFit(fit, stale);
    else if (saved) drawSavedFit(saved, stale);
    else if (!$("fit-result").childElementCount) fill($("fit-result"), [el("p", { className: "empty" }, text)]);
  },
);

async function runFit() {
  if ($("fit-run").disabled) return;
  $("fit-run").disabled = true;
  $("fit-stale").hidden = true;
  fill($("fit-result"), [el("p", { className: "empty" }, "Scoring and fitting… The first run also downloads a model.")]);
  try {
    await saving;
    drawFit(await call("fit"), false);
  } catch (error) {
    fill($("fit-result"), [card("wide", el("h2", {}, "No fit yet"), el("p", {}, error.message))]);
  }
  $("fit-run").disabled = false;
}

$("fit-run").onclick = $("offer").onclick = runFit;
views.fit = { keys: {}, open: loadFit };
// Someone may have labelled elsewhere meanwhile.
addEventListener("focus", () => view === views.fit && loadFit());
