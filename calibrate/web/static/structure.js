// Tool calls and JSON as indented lines, and the list of their differences from the reference.

function outlineOf(lines, isMarked) {
  const piece = ([style, text]) => {
    const node = style === "differs" ? el(isMarked ? "mark" : "span") : el("span", { className: style });
    return fill(node, visible(text));
  };
  const drawn = lines.map(([depth, pieces]) => {
    const line = fill(el("div"), pieces.map(piece));
    line.style.marginInlineStart = `${2 * Math.min(depth, 8)}ch`;
    return line;
  });
  return fill(el("div", { className: "outline" }), drawn);
}

function differencesOf({ differences }) {
  const items = differences.map((text) => fill(el("li"), visible(text)));
  return fill(el("ul", { className: "differences" }), items.length ? items : [el("li", { className: "none" }, "None.")]);
}
