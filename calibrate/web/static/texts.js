// A row's texts: Markdown, marks, each claim's evidence, the conversation, and the passages.

const TAGS = new Set("p h3 blockquote pre ul ol li em strong s u table tr td code small hr".split(" "));
const AGAINST = { context: "not in the context", reference: "not in the reference", both: "not in the reference or context" };
const reading = { raw: false, turn: 0, from: null };

// A leaf's text, with each part that lies in a range wrapped by that range. Places count whole characters.
function overlaid({ text, at }, ranges) {
  const characters = Array.from(text);
  const nodes = [];
  let done = 0;
  for (const range of at === null ? [] : ranges) {
    const [start, end] = [Math.max(range.start - at, done), Math.min(range.end - at, characters.length)];
    if (start >= end) continue;
    nodes.push(...visible(characters.slice(done, start).join("")), range.wrap(characters.slice(start, end).join("")));
    done = end;
  }
  return nodes.concat(visible(characters.slice(done).join("")));
}

// A node is a leaf, a tag with children, or an element that is ready.
function built(nodes, ranges = []) {
  return nodes.flatMap((node) => {
    if (node instanceof Element) return node;
    if (!node.tag) return overlaid(node, ranges);
    const element = el(TAGS.has(node.tag) ? node.tag : "span", "start" in node ? { start: node.start } : {});
    return fill(element, built(node.children, ranges));
  });
}

const plain = (text, at = null) => [{ tag: "p", children: [{ text, at }] }];
const fold = (title, nodes) => el("details", {}, el("summary", {}, title), fill(el("div"), nodes));

function markRange([start, end, quote, isWhole]) {
  const wrap = (text) => {
    const mark = fill(el("mark", { className: isWhole ? "whole" : "" }), visible(text));
    if (quote) Object.assign(mark, { title: "Show the closest sentence of the context", onclick: () => showQuotes([quote], mark) });
    return mark;
  };
  return { start, end, wrap };
}

function citationRange([start, end, quotes]) {
  const isMissing = quotes.includes(null);
  const wrap = (text) => {
    const title = isMissing ? "The context has no such passage" : "Show the cited sentence";
    const button = el("button", { className: `citation ${isMissing ? "missing" : ""}`, title }, text);
    button.onclick = () => showQuotes(quotes.filter(Boolean), button);
    return button;
  };
  return { start, end, wrap };
}

// What the output is marked against: each in turn, and then nothing.
function markedAgainst(row) {
  const choices = [...markChoices(row), ""];
  return choices[reading.turn % choices.length];
}

// Calls keep their marks beside those of the reply. JSON is marked against its reference first.
function markChoices({ reply, structure }) {
  const marked = Object.keys(reply.marks);
  const isCompared = structure?.differences && !marked.includes("reference");
  return isCompared && (structure.form !== "calls" || !marked.length) ? ["reference", ...marked] : marked;
}

function drawOutput(row) {
  const { reply } = row;
  const against = markedAgainst(row);
  const structure = reading.raw ? null : row.structure;
  const isLaidOut = structure?.output.length > 0 && (structure.form === "calls" || against !== "context");
  const outside = ([start, end]) => !reply.citations.some(([from, to]) => from <= start && end <= to);
  const ranges = [...reply.citations.map(citationRange), ...(reply.marks[against] ?? []).filter(outside).map(markRange)];
  ranges.sort((a, b) => a.start - b.start);
  const calls = row.tool_calls.map((call) => fill(el("pre"), visible(call)));
  const reasoning = row.reasoning && !reading.raw && fold("Reasoning", built(plain(row.reasoning)));
  const laidOut = against === "context" ? withEvidence(reply.tree, reply.claims, row.passages) : reply.tree;
  const tree = reading.raw ? plain(row.output, reply.at === null ? null : -reply.at) : laidOut;
  const hasOutline = isLaidOut && structure.form === "calls";
  const outline = isLaidOut && outlineOf(structure.output, against);
  // Calls that are not compared only lead up to the reply, and can be folded away.
  const isAside = hasOutline && calls.length && !structure.differences && !structure.is_whole_output;
  const folded = isAside ? [outline] : !hasOutline && calls.length && calls;
  const tools = folded && Object.assign(fold(plural(calls.length, "tool call"), folded), { open: isAside || !reply.tree.length });
  const partial = reply.is_partial && el("p", { className: "partial" }, "This row is too long to be marked in full.");
  const text = isLaidOut && structure.is_whole_output ? [] : built(tree, ranges);
  fill($("text-output"), [partial, reasoning, tools, !isAside && outline, ...text]);
  const differences = against && structure?.differences;
  fill($("text-differences"), [differences && differencesOf(structure)]);
  $("pane-differences").hidden = !differences;
  const isBoth = hasOutline && structure.differences && against === "context";
  fill($("marks"), [against ? el("mark", {}, AGAINST[isBoth ? "both" : against]) : "no marks"]);
  $("marks").hidden = !markChoices(row).length;
  $("row").classList.toggle("structured", Boolean(row.structure?.differences));
  $("raw").ariaPressed = String(reading.raw);
  $("row").classList.toggle("raw", reading.raw);

  const references = row.reference_views.map(({ tree, marks }, at) =>
    built(reading.raw ? plain(row.references[at], 0) : tree, against ? marks.map(markRange) : []),
  );
  const parts = references.map((nodes) => fill(el("div", { className: "part" }), nodes));
  const expected = structure?.reference.length > 0 && outlineOf(structure.reference, against);
  const rest = !expected ? parts : structure.is_whole_reference || !parts.length ? [] : [fold("As written", parts)];
  fill($("text-reference"), [expected, ...rest]);
  $("pane-reference").hidden = !references.length && !expected;
  $("title-reference").textContent = references.length > 1 && !expected ? "References: any of these is right" : "Reference";
  $("legend-reference").hidden = !against;
}

function drawTexts(row) {
  const part = (title, nodes) => fill(el("div", { className: "part" }), [el("h3", {}, title), ...nodes]);
  const turns = row.turns.map(({ role, tree }) => part(role, built(tree)));
  fill($("text-input"), [turns.length && fold(plural(turns.length, "earlier turn"), turns), ...built(plain(row.question))]);
  $("pane-input").hidden = !row.question && !turns.length;

  $("pane-context").append($("back"));
  fill($("text-context"), row.passages.map(([name, text]) => part(el("span", { className: "chip" }, name), built(plain(text)))));
  $("pane-context").hidden = !row.passages.length;
  $("title-context").textContent = row.passages.length > 1 ? `Context: ${row.passages.length} passages` : "Context";
  $("row").classList.toggle("has-context", row.passages.length > 0);
  drawOutput(row);
  for (const pane of document.querySelectorAll("main, #answer, .text")) pane.scrollTop = 0;
}

function reread(change) {
  change();
  if (state?.row) drawOutput(state.row);
}

function scrollAnswer(pages) {
  const boxes = [$("text-output"), $("answer"), document.querySelector("main")];
  const box = boxes.find((one) => one.scrollHeight > one.clientHeight);
  box?.scrollBy(0, pages * box.clientHeight);
}

const toggleRaw = () => reread(() => (reading.raw = !reading.raw));
const nextMarks = () => reread(() => reading.turn++);
$("raw").onclick = toggleRaw;
$("marks").onclick = nextMarks;
$("back").onclick = () => reading.from?.scrollIntoView({ block: "center" });
