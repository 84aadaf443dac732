// Why a row failed. The question stays open beside the next row, so that answering it is optional.

let justFailed = null;

function askWhy(row) {
  justFailed = row;
}

// The row that has just been failed; or else the one on the screen, if this labeller failed it earlier.
function askedAbout() {
  const shown = view === views.label ? state?.row : null;
  const own = state?.voter ? shown?.votes[state.voter] : !shown?.tie && shown?.label;
  const row = justFailed ?? (own === "fail" ? shown : null);
  return row?.own_reasons ? row : null;
}

function drawReasons() {
  const row = askedAbout();
  // Hiding the box would take the focus from it, and make keys of the letters being typed.
  $("why").hidden = !row && document.activeElement !== $("new-reason");
  if (!row) return;
  fill($("why-title"), ["Why", el("span", {}, ` did ${row.id} fail`), "?"]);
  const button = (name, at) => {
    const properties = { ariaPressed: String(row.own_reasons.includes(name)), onclick: () => giveReason(() => name) };
    return el("button", properties, name, at < 9 && el("kbd", {}, at + 1));
  };
  fill($("reasons"), state.reasons.map(button));
}

// The row and the reason are looked up once the fail is saved, so a quick F and 1 work.
function giveReason(chosen, toggles = true) {
  const request = () => {
    const [row, reason] = [askedAbout(), chosen()];
    if (!row || !reason) return null;
    return { seen: row.seen, reason, fails: !(toggles && row.own_reasons.includes(reason)), id: state.row?.id ?? "" };
  };
  const saved = change("reason", request, ({ labelled }) => {
    if (justFailed) askWhy(labelled);
    return `Saved ${labelled.id} as fail${labelled.own_reasons.length ? `: ${labelled.own_reasons.join(", ")}` : ""}.`;
  });
  if (view === views.rows) loadRows();
  return saved;
}

// Shown at once if a fail is on its way, or the letters of the reason would be taken for keys.
function nameReason() {
  if (!askedAbout() && !moving) return;
  $("why").hidden = false;
  $("new-reason").focus();
}

function reasonKey(key) {
  if (view === views.check) return null;
  if (/^[1-9]$/.test(key)) return () => giveReason(() => state.reasons[key - 1]);
  return key.toLowerCase() === "r" ? nameReason : null;
}

$("new-reason").onblur = () => ($("why").hidden = !askedAbout());
$("new-reason").onkeydown = async (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const name = $("new-reason").value.trim();
  $("new-reason").blur();
  if (await giveReason(() => name, false)) $("new-reason").value = "";
};
