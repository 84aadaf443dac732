// The list of rows.

const FILTERS = { all: "All", todo: "To label", pass: "Pass", fail: "Fail", ties: "Ties" };
const listing = { filter: "all", query: "", start: 0 };
let lastOpened = "";

function openRow(id, from = "#rows") {
  lastOpened = id;
  askWhy(null);
  $("said").textContent = "";
  keep("place", Object.assign(place, { id, from }));
  location.hash = "#label";
}

function listLine(row) {
  const line = el(
    "button",
    { className: "line", onclick: () => openRow(row.id) },
    el("span", {}, ...labelChips(row), !row.label && !row.tie && chip("To label"), row.labelled_by && el("small", {}, `by ${row.labelled_by}`)),
    el("span", { className: "soft", dir: "auto" }, row.input),
    el("span", { dir: "auto" }, row.output || el("i", {}, "(empty)"), row.note && el("small", {}, row.note.slice(0, 200))),
    el("code", { title: row.id }, row.id),
  );
  line.dataset.id = row.id;
  return line;
}

function filterButton([name, title], counts) {
  const choose = () => {
    Object.assign(listing, { filter: name, start: 0 });
    loadRows();
  };
  const properties = { onclick: choose, ariaPressed: String(name === listing.filter) };
  const isIdle = name === "ties" && !counts.ties && listing.filter !== name;
  return !isIdle && el("button", properties, title, el("small", {}, counts[name].toLocaleString("en")));
}

const loadRows = latest(
  () => saving.then(() => call("rows", listing)),
  ({ rows, counts, start, page }) => {
    const total = counts[listing.filter];
    fill($("filters"), Object.entries(FILTERS).map((filter) => filterButton(filter, counts)));
    fill($("list"), rows.length ? rows.map(listLine) : [el("p", { className: "empty" }, "No rows match.")]);
    $("pages").hidden = total <= page;
    $("page-place").textContent = `${start + 1}–${start + rows.length} of ${total.toLocaleString("en")}`;
    for (const [id, to] of [["page-back", start - page], ["page-on", start + page]]) {
      $(id).disabled = to < 0 || to >= total;
      $(id).onclick = () => {
        listing.start = to;
        loadRows().then(() => (document.querySelector("main").scrollTop = 0));
      };
    }
    // The list may arrive while a reason is being typed.
    const isTyping = document.activeElement === $("new-reason");
    if (!isTyping) [...$("list").children].find((line) => line.dataset.id === lastOpened)?.focus();
    lastOpened = "";
  },
);

function moveInList(step) {
  const lines = [...$("list").querySelectorAll(".line")];
  lines[Math.max(lines.indexOf(document.activeElement) + step, 0)]?.focus();
}

$("search").oninput = debounced(() => {
  Object.assign(listing, { query: $("search").value, start: 0 });
  loadRows();
});
// Escape leaves the box, so that J and K move through what was found. The browser would also empty it.
$("search").onkeydown = (event) => {
  if (event.key === "Escape") event.preventDefault();
};
$("done-ties").onclick = () => {
  $("search").value = "";
  Object.assign(listing, { filter: "ties", query: "", start: 0 });
};
$("add").onclick = () => openEditor(null);

views.rows = {
  open: loadRows,
  keys: {
    u: () => {
      undo();
      loadRows();
    },
    a: () => openEditor(null),
    l: () => (location.hash = "#label"),
    "/": () => $("search").focus(),
    j: () => moveInList(1),
    k: () => moveInList(-1),
    arrowdown: () => moveInList(1),
    arrowup: () => moveInList(-1),
  },
};
