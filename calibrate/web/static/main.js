// Moving between views, and the keyboard.

const hasSet = root.dataset.hasSet === "true";
let view = null;
let routed = null;

function route() {
  if (routed === location.hash) return;
  routed = location.hash;
  const asked = location.hash.slice(1);
  const name = !hasSet ? "check" : Object.hasOwn(views, asked) ? asked : "label";
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.hash === `#${name}`;
    link.ariaCurrent = isCurrent ? "page" : null;
    $(`view-${link.hash.slice(1)}`).hidden = !isCurrent;
  }
  if (hasSet && !view && name !== "label") change("show", { id: place.id });
  view?.close?.();
  view = views[name];
  root.dataset.view = name;
  view.open();
  drawReasons();
}

addEventListener("hashchange", route);
// Closing the tab would take its drafts with it.
addEventListener("beforeunload", (event) => {
  const hasNote = [...noteDrafts.values()].some(({ text, base }) => text.trim() !== base.trim());
  if (hasNote || editDrafts.size) event.preventDefault();
});
addEventListener("keydown", (event) => {
  // A key can arrive before the event of the click that changed the view.
  route();
  // A box in a dialog that has just closed keeps the focus until the next frame.
  const isTyping = event.target.matches("input, textarea, select") && !event.target.closest("dialog:not([open])");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const action = event.key === "?" ? () => $("help").showModal() : (view.keys[event.key.toLowerCase()] ?? reasonKey(event.key));
  if (!action) return;
  event.preventDefault();
  // A key held down may run through the list, but must not label row after row.
  if (!event.repeat || /^(j|k|Arrow.*)$/.test(event.key)) action();
});

route();
