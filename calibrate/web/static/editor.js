// The dialog that adds or edits a row. What is typed there outlives Escape and a reload.

// By row id, or "" for a new row: what the editor first showed, of which row, and what it holds now.
const editDrafts = new Map(kept("edits"));
let editing = null;

function textList(name, texts, noun) {
  const box = (value) => el("textarea", { rows: 2, value, ariaLabel: sentence(noun) });
  const more = el("button", { className: "quiet" }, `+ Add a ${noun}`);
  more.onclick = () => more.parentNode.insertBefore(box(""), more).focus();
  fill($(`edit-${name}`), [...texts.map(box), more]);
}

function editorValues() {
  const list = (name) => {
    const texts = [...$(`edit-${name}`).querySelectorAll("textarea")].map((box) => box.value).filter((text) => text.trim());
    return texts.length > 1 ? texts : (texts[0] ?? null);
  };
  const [input, output, tags] = ["input", "output", "tags"].map((name) => $(`edit-${name}`).value);
  return { input, output, tags, reference: list("reference"), context: list("context") };
}

// A text box rewrites line endings, so only the fields that the person changed are sent.
function editedValues() {
  const differs = ([name, value]) => JSON.stringify(value) !== JSON.stringify(editing.shown[name]);
  return Object.fromEntries(Object.entries(editorValues()).filter(differs));
}

function fillEditor({ input, output, tags, reference, context }) {
  [$("edit-input").value, $("edit-output").value, $("edit-tags").value] = [input, output, tags];
  textList("reference", [reference ?? ""].flat(), "reference");
  textList("context", [context ?? []].flat(), "passage");
}

function openEditor(row) {
  const id = row?.id ?? "";
  const draft = editDrafts.get(id);
  const labels = { seen: row?.seen, hasLabel: row?.has_label, hidesVotes: row?.hides_votes };
  // A label given since the draft began is on the screen now. The draft's texts and tags are still its own.
  if (draft && row && row.seen.key === draft.seen.key) Object.assign(draft, labels, { seen: { ...row.seen, tags: draft.seen.tags } });
  if (draft) return showEditor(draft);
  fillEditor({
    input: row?.input ?? "",
    output: row?.output ?? "",
    tags: row?.tags.join(", ") ?? "",
    reference: row?.references.length ? row.references : null,
    context: row?.context,
  });
  const values = editorValues();
  showEditor({ id, ...labels, shown: values, values });
}

function showEditor(draft) {
  editing = draft;
  fillEditor(draft.values);
  $("editor-title").textContent = draft.id ? `Edit ${draft.id}` : "Add a row";
  $("editor").showModal();
  noteEdits();
}

function noteEdits() {
  const edited = Object.keys(editedValues());
  editing.values = editorValues();
  if (edited.length) editDrafts.set(editing.id, editing);
  else editDrafts.delete(editing.id);
  keep("edits", [...editDrafts]);
  keep("editing", editing.id);
  const warning = editing.hidesVotes
    ? "Others have voted on the old text, so it stays, and yours becomes a new row."
    : "The label was about the old text, so this row will need a new one. Undo brings both back.";
  $("editor-warning").textContent = editing.hasLabel && edited.some((name) => name !== "tags") ? warning : "";
  $("editor-cancel").textContent = edited.length ? "Discard" : "Cancel";
}

function closeEditor() {
  editDrafts.delete(editing.id);
  keep("edits", [...editDrafts]);
  $("editor").close();
}

async function saveEditor() {
  const { id, seen } = editing;
  if ($("editor-save").disabled) return;
  if (!Object.keys(editedValues()).length) {
    if (id) closeEditor();
    else $("editor-warning").textContent = "Write an output, or at least an input.";
    return;
  }
  $("editor-save").disabled = true;
  const saved = await change("save", { seen, values: id ? editedValues() : editorValues() }, ({ row }) => {
    closeEditor();
    askWhy(null);
    if (location.hash === "#rows") openRow(row.id);
    if (!id) return `Added ${row.id}.`;
    return row.id === id ? `Saved ${id}.` : `Someone else has labelled or edited ${id}, so your text is a new row, ${row.id}.`;
  });
  $("editor-save").disabled = false;
  if (!saved) $("editor-warning").textContent = $("problem").textContent;
}

$("editor").oninput = noteEdits;
$("editor").onclose = () => {
  if ($("editor").open) return;
  keep("editing", null);
  if (editDrafts.has(editing.id)) $("said").textContent = `Not saved yet. ${editing.id ? "Edit" : "Add a row"} brings your text back.`;
};
$("editor").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) saveEditor();
};
$("editor-save").onclick = saveEditor;
$("editor-cancel").onclick = closeEditor;
if (editDrafts.has(kept("editing"))) showEditor(editDrafts.get(kept("editing")));
