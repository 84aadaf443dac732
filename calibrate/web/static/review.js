// A review: one output at a time, and then the result.

const STATUS_CLASSES = { 0: "pass", 1: "fail", 3: "undecided" };
let state = null;
let isBusy = false;
let hasFinished = false;

// A key pressed before the answer has come is dropped: it would act on an output that nobody has read.
async function act(name, body, said) {
  if (isBusy) return;
  isBusy = true;
  try {
    const reply = await call(name, body);
    hasFinished = name === "finish";
    showProblem();
    draw(reply);
    $("said").textContent = said;
  } catch (error) {
    showProblem(name === "show" ? error.message : `Not saved. ${error.message}`);
    $("said").textContent = "";
    await call("show").then(draw, () => {});
  }
  isBusy = false;
}

function drawEnding(ending) {
  const paragraphs = (lines) => lines.map((line) => el("p", {}, line));
  $("result").className = `card ${STATUS_CLASSES[ending.status]}`;
  $("headline").textContent = ending.headline;
  fill($("findings"), paragraphs(ending.findings));
  fill($("next-steps"), paragraphs(ending.next_steps));
}

function draw(reply) {
  const before = state?.row?.seen.key;
  state = reply;
  const { row, ending } = state;
  $("progress").value = state.progress;
  $("given").textContent = `${plural(state.labels, "label")} of at most ${state.max_labels}`;
  $("row").hidden = !row;
  $("result").hidden = !ending;
  for (const id of ["pass", "fail", "skip"]) $(id).disabled = !row;
  $("undo").disabled = !state.can_undo || hasFinished;
  const offers = { accept: ending?.can_accept, add: ending?.can_add, again: state.has_skipped, finish: true };
  for (const [id, isOffered] of Object.entries(offers)) $(id).hidden = !ending || !isOffered || hasFinished;
  if (ending) drawEnding(ending);
  else if (row.seen.key !== before) drawTexts(row);
}

const giveLabel = (label) => act("label", { seen: state.row.seen, label }, `Saved as ${label}.`);
// By the id of its button: each action's key, and what it does.
const actions = {
  pass: ["p", () => giveLabel("pass")],
  fail: ["f", () => giveLabel("fail")],
  skip: ["s", () => act("skip", { seen: state.row.seen }, "Skipped.")],
  undo: ["u", () => act("undo", {}, "Undone.")],
  again: ["r", () => act("again", {}, "")],
  accept: ["a", () => act("accept", {}, "Accepted.")],
  add: ["g", () => act("add", {}, "")],
  finish: ["q", () => act("finish", {}, "Finished. You can close this tab.")],
};
const keys = { d: nextMarks, m: toggleRaw, j: () => scrollAnswer(0.5), k: () => scrollAnswer(-0.5), "?": () => $("help").showModal() };
for (const [id, [key, action]] of Object.entries(actions)) {
  keys[key] = () => state && !$(id).hidden && !$(id).disabled && action();
  $(id).onclick = (event) => {
    // The second click of a double click would fall on the next output; so would a later Enter or space.
    if (event.detail) $(id).blur();
    if (event.detail < 2) keys[key]();
  };
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!Object.hasOwn(keys, key) || event.ctrlKey || event.metaKey || event.altKey || $("help").open) return;
  event.preventDefault();
  if (!event.repeat || key === "j" || key === "k") keys[key]();
});

document.title = "Review · calibrate";
act("show", {}, "");
