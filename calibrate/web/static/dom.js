// The page's scripts are joined into one module, in the order that document.py lists them.
// A row's text only ever enters the page as text nodes, never as markup.

const $ = (id) => document.getElementById(id);
const token = new URLSearchParams(location.search).get("token");
const views = {};

// What this tab keeps over a reload, apart for each set and voter.
// A text too large for the browser's store lives on only in its box.
const storageKey = (name) => `${document.documentElement.dataset.owner}/${name}`;
const kept = (name) => JSON.parse(sessionStorage.getItem(storageKey(name)));
function keep(name, value) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    showProblem("This text is too long for the browser to keep. Save it before you reload.");
  }
}

// The server keeps each tab's steps apart, for undo.
const pageId = kept("page") ?? crypto.randomUUID();
keep("page", pageId);

function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

function fill(parent, nodes) {
  const fragment = new DocumentFragment();
  for (const node of nodes) if (node) fragment.append(node);
  parent.replaceChildren(fragment);
  return parent;
}

const plural = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
const chip = (text, kind = "") => el("span", { className: `chip ${kind}` }, text);
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Characters that would be invisible, or would reorder the text around them, are spelled out.
function visible(text) {
  const pieces = text.replaceAll("\r\n", "\n").split(/([\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069])/);
  const code = (piece) => `U+${piece.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  return pieces.map((piece, at) => (at % 2 ? el("span", { className: "control" }, code(piece)) : piece));
}

async function call(name, body = {}) {
  let response;
  try {
    const headers = { "Content-Type": "application/json", "X-Calibrate-Token": token };
    response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify({ ...body, page: pageId }) });
  } catch {
    throw new Error("The server has stopped. Run the same calibrate command again, and open the link that it prints.");
  }
  const reply = await response.json().catch(() => ({ error: "The server failed. Its terminal says why." }));
  if (reply.error) throw new Error(sentence(reply.error));
  return reply;
}

function showProblem(text = "") {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

// For a view that asks on every keystroke: only the newest question's answer is shown.
function latest(ask, show) {
  let asked = 0;
  return async () => {
    const mine = ++asked;
    try {
      const reply = await ask();
      if (mine !== asked) return;
      showProblem();
      show(reply);
    } catch (error) {
      if (mine === asked) showProblem(error.message);
    }
  };
}

function debounced(action, delay = 180) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
}
