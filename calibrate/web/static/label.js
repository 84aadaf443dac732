// The labelling view.

let state = null;
let saving = Promise.resolve();
// Calls under way that may bring another row to the screen.
let moving = 0;
let wasTooEarly = false;
// The row on the screen, and the view that it was opened from, if any. A reload comes back to it.
const place = kept("place") ?? { id: "", from: "" };

// Calls that change the set run one after another. Nothing moves on until the server says that it is saved.
// `body` may be a function, for a request that depends on the answers before it.
function change(name, body, said = () => "") {
  const moves = name !== "note" && name !== "reason";
  moving += moves;
  // Words typed now would be about a row that is leaving.
  $("note").readOnly = moving > 0;
  saving = saving.then(async () => {
    try {
      const request = typeof body === "function" ? await body() : body;
      if (!request) return false;
      const reply = await call(name, request);
      const text = said(reply);
      showProblem();
      drawState(reply);
      $("said").textContent = `${text}${wasTooEarly && text ? " A key came before this row did, and was ignored." : ""}`;
      return true;
    } catch (error) {
      showProblem(name === "show" ? error.message : `Not saved. ${error.message}`);
      $("said").textContent = "";
      await call("show", { id: state?.row?.id ?? "" }).then(drawState, () => {});
      return false;
    } finally {
      moving -= moves;
      $("note").readOnly = moving > 0;
      wasTooEarly &&= moving > 0;
    }
  });
  return saving;
}

// A key pressed before the next row is on the screen is dropped: it would act on a row that nobody has read.
function onRow(action) {
  return () => {
    wasTooEarly = moving > 0;
    if (state?.row && !moving) action(state.row);
  };
}

async function decide(name, row, body, said) {
  const note = saveNote();
  const { from } = place;
  // If the note could not be saved, the row stays, with the note in its box.
  const saved = await change(name, async () => (await note) !== false && { seen: row.seen, ...body }, said);
  if (saved && from) location.hash = from;
}

function giveLabel(row, label) {
  decide("label", row, { label }, (reply) => {
    askWhy(label === "fail" ? reply.labelled : null);
    return `Saved ${row.id} as ${label}.${reply.tie ? " Another labeller disagrees, so it needs a decision." : ""}`;
  });
}

function leaveRow(name, row, text) {
  decide(name, row, {}, () => {
    askWhy(null);
    return text;
  });
}

function undo() {
  place.from = "";
  change("undo", {}, (reply) => {
    askWhy(null);
    return reply.undone ? `Undone: ${reply.undone}.` : "Nothing to undo.";
  });
}

// A draft is kept with the note that it started from, which is all that saving it may replace.
const noteDrafts = new Map(kept("notes"));
const keepNotes = () => keep("notes", [...noteDrafts]);
let noteBase = "";
let notesOnTheirWay = 0;

function saveNote() {
  const [row, note, base] = [state?.row, $("note").value.trim(), noteBase];
  if (!row || note === base.replaceAll("\r\n", "\n").trim()) return null;
  noteBase = note;
  const forget = () => {
    if (noteDrafts.get(row.id)?.text.trim() === note) noteDrafts.delete(row.id);
    else if (noteDrafts.has(row.id)) noteDrafts.get(row.id).base = note;
    keepNotes();
    return "Note saved.";
  };
  notesOnTheirWay++;
  return change("note", { seen: { ...row.seen, note: base }, note }, forget).finally(() => {
    notesOnTheirWay--;
    if (state.row) drawNote(state.row);
  });
}

function drawNote(row) {
  // A reload can come between a save and its answer.
  if (noteDrafts.get(row.id)?.text.trim() === row.note && document.activeElement !== $("note")) noteDrafts.delete(row.id);
  const draft = noteDrafts.get(row.id);
  const text = draft?.text ?? row.note;
  if ($("note").value !== text) $("note").value = text;
  if (!draft || !notesOnTheirWay) noteBase = draft?.base ?? row.note;
}

// New words go on a line of their own, not at the end of another voter's.
function focusNote() {
  if (state?.row?.shares_note && !moving && $("note").value === state.row.note) $("note").value += "\n";
  $("note").focus();
}

function labelChips(row) {
  const label = row.label && chip(row.label === "pass" ? "✓ Pass" : "✗ Fail", row.label);
  return [row.tie ? chip("Tie", "tie") : label, ...row.failed.map((name) => chip(name, "fail"))];
}

function drawRow(row, isNew) {
  $("row-id").textContent = row.id;
  const by = row.labelled_by && chip(`by ${row.labelled_by}`);
  fill($("row-chips"), [...labelChips(row), by, ...row.tags.map((tag) => chip(tag))]);
  const votes = row.vote_reasons.map(([name, why]) => `${name}: ${[row.votes[name], ...why].join(", ")}`);
  $("tie").hidden = !row.tie;
  $("tie").textContent = `Labellers disagree (${votes.join("; ")}).${state.voter ? "" : " Your label decides."}`;
  drawNote(row);
  if (isNew) drawTexts(row);
}

function drawDone({ rows, skipped, ties }) {
  const finished = skipped ? "No rows are left" : "Every row is labelled";
  const open = `${plural(ties, "tie")} ${ties === 1 ? "is" : "are"} still open`;
  $("done-title").textContent = !rows ? "This set has no rows yet" : ties ? open : finished;
  const more = state.can_fit ? "Your labels are saved." : `${state.advice} Add rows here, or with calibrate import or calibrate collect.`;
  const settle = state.voter ? "Another vote breaks a tie; or decide it with calibrate label, without --as." : "";
  $("done-text").textContent = ties ? `A fit leaves out a row with no label. ${settle}` : more;
  $("again").hidden = !skipped;
  $("done-ties").hidden = !ties;
}

function drawState(reply) {
  const before = state?.row?.seen;
  state = reply;
  const { row, counts } = state;
  if (view === views.label) keep("place", Object.assign(place, { id: row?.id ?? "" }));
  document.title = `${state.file} · calibrate`;
  $("file").textContent = state.file + (state.voter ? ` as ${state.voter}` : "");
  for (const label of ["pass", "fail"]) {
    $(`count-${label}`).textContent = counts[label].toLocaleString("en");
    Object.assign($(`meter-${label}`), { max: state.goal, value: counts[label], title: state.advice });
  }
  $("waiting").textContent = `${counts.waiting.toLocaleString("en")} to go`;
  $("offer").hidden = !state.can_fit;
  $("offer").title = $("fit-advice").textContent = state.advice;
  $("row").hidden = !row;
  $("done").hidden = Boolean(row);
  for (const id of ["pass", "fail", "skip", "edit"]) $(id).disabled = !row;
  Object.assign($("undo"), { disabled: !state.can_undo, title: state.last_step ? `Undo ${state.last_step}` : "" });
  if (row) drawRow(row, before?.id !== row.id || before.key !== row.seen.key);
  else drawDone(counts);
  drawReasons();
}

const labelKeys = {
  p: onRow((row) => giveLabel(row, "pass")),
  f: onRow((row) => giveLabel(row, "fail")),
  s: onRow((row) => leaveRow("skip", row, `Skipped ${row.id}.`)),
  delete: onRow((row) => leaveRow("delete", row, `Deleted ${row.id}. Undo brings it back.`)),
  u: undo,
  n: focusNote,
  e: onRow((row) => openEditor(row)),
  a: () => openEditor(null),
  d: nextMarks,
  m: toggleRaw,
  j: () => scrollAnswer(0.5),
  k: () => scrollAnswer(-0.5),
  l: () => (location.hash = "#rows"),
};
const labelButtons = { pass: "p", fail: "f", skip: "s", undo: "u", "note-open": "n", edit: "e", delete: "delete", "done-add": "a" };
for (const [id, key] of Object.entries(labelButtons)) {
  $(id).onclick = (event) => {
    // The second click of a double click would fall on the next row; so would a later Enter or space.
    if (event.detail) $(id).blur();
    if (event.detail < 2) labelKeys[key]();
  };
}
$("again").onclick = () => change("show", { again: true });
$("note").onblur = () => !moving && saveNote();
$("note").oninput = () => {
  noteDrafts.set(state.row.id, { text: $("note").value, base: noteDrafts.get(state.row.id)?.base ?? noteBase });
  keepNotes();
};
$("note").onkeydown = (event) => {
  if (!event.isComposing && event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    $("note").blur();
  }
};

views.label = {
  keys: labelKeys,
  open() {
    // The row that was last on the screen must not take a key meant for the one being fetched.
    $("row").hidden = true;
    const said = $("said").textContent;
    change("show", { id: place.id }, () => said);
  },
  close() {
    if (place.from) keep("place", Object.assign(place, { id: "", from: "" }));
  },
};
