// The sentence of the context under each claim, and the way from there into its passage.

// A tree of Markdown, with each claim's evidence put in where the claim ends.
function withEvidence(tree, claims, passages) {
  const leavesOf = (nodes) => nodes.flatMap((node) => (node.tag ? leavesOf(node.children) : [node]));
  const leaves = leavesOf(tree);
  const ending = new Map(leaves.map((leaf) => [leaf, []]));
  for (const claim of claims) ending.get(leaves.findLast((leaf) => leaf.at < claim.end))?.push(claim);

  function parted(leaf) {
    const characters = Array.from(leaf.text);
    const piece = (start, end) => ({ text: characters.slice(start, end).join(""), at: leaf.at + start });
    const nodes = [];
    let done = 0;
    for (const claim of ending.get(leaf)) {
      nodes.push(piece(done, claim.end - leaf.at), evidenceOf(claim, passages));
      done = claim.end - leaf.at;
      while (characters[done] === " ") done++;
      if (characters[done] === "\n") done++;
    }
    return [...nodes, piece(done)];
  }
  const copied = (nodes) => nodes.flatMap((node) => (node.tag ? { ...node, children: copied(node.children) } : parted(node)));
  return copied(tree);
}

function evidenceOf({ evidence }, passages) {
  const lines = evidence.map(({ quote, pieces }) => {
    const name = passages.length > 1 && passages[quote[0]][0];
    const text = pieces.flatMap(([text, differs]) => (differs ? fill(el("b"), visible(text)) : visible(text)));
    const line = fill(el("button", { title: "Show it in the context" }), [name && chip(name), ...text]);
    line.onclick = () => showQuotes([quote], line);
    return line;
  });
  const note = el("span", { className: `evidence ${lines.length ? "" : "none"}` });
  return fill(note, lines.length ? lines : ["No sentence of the context is close."]);
}

// Highlights each quote, which is [passage, start, end, differences], and scrolls to the first.
function showQuotes(quotes, from) {
  if (!quotes.length) return;
  const parts = [...$("text-context").children];
  parts.forEach((part, at) => {
    const quote = quotes.find(([passage]) => passage === at);
    if (quote || part.classList.contains("cited")) highlight(part, state.row.passages[at][1], quote);
  });
  reading.from = from;
  const part = parts[quotes[0][0]];
  const target = part.querySelector(".found") ?? part.querySelector("h3");
  target.after($("back"));
  target.scrollIntoView({ block: "center" });
}

// With no quote the passage goes back to plain text. An empty quote stands for the passage as a whole.
function highlight(part, text, quote) {
  const [, start, end, differences] = quote ?? [0, 0, 0, []];
  const bold = differences.map(([start, end]) => ({ start, end, wrap: (own) => fill(el("b"), visible(own)) }));
  const wrap = (own) => fill(el("mark", { className: "found" }), overlaid({ text: own, at: start }, bold));
  if (part.contains($("back"))) $("pane-context").append($("back"));
  fill(part.querySelector("p"), overlaid({ text, at: 0 }, [{ start, end, wrap }]));
  part.classList.toggle("cited", Boolean(quote));
}
