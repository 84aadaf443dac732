// What both pages have in their header: the list of keys, and light or dark.

const root = document.documentElement;

$("help-open").onclick = () => $("help").showModal();
$("help-close").onclick = () => $("help").close();

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const applyTheme = () => (root.dataset.theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light"));
prefersDark.onchange = applyTheme;
$("theme").onclick = () => {
  localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
};

applyTheme();
