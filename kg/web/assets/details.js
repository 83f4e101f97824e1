// The panel about one activity. It uses `data` and `addRow` from tables.js.

const NEIGHBOURS = 5;
const panel = document.getElementById("details");
let opener = null;

function highlight(rank) {
  for (const svg of document.querySelectorAll(".canvas svg")) {
    const nodes = new Set();
    for (const mark of svg.querySelectorAll("[data-activity]")) {
      if (mark.classList.toggle("selected", Number(mark.dataset.activity) === rank)) nodes.add(mark.dataset.node);
    }
    for (const edge of svg.querySelectorAll(".edge")) {
      edge.classList.toggle("aside", nodes.size > 0 && !nodes.has(edge.dataset.from) && !nodes.has(edge.dataset.to));
    }
  }
}

function listNeighbours(part, paths) {
  const table = part.querySelector("table");
  table.replaceChildren();
  for (const path of paths.slice(0, NEIGHBOURS)) addRow(table, path);
  part.hidden = paths.length === 0;
}

function definition([term, value]) {
  const pair = document.createElement("div");
  pair.appendChild(document.createElement("dt")).textContent = term;
  pair.appendChild(document.createElement("dd")).textContent = value;
  return pair;
}

function openPanel(target) {
  const rank = Number(target.dataset.activity);
  const { name, iri, figures } = data.activities[rank];
  panel.querySelector("h2").textContent = name;
  panel.querySelector("dl").replaceChildren(...Object.entries(figures).map(definition));
  if (!panel.contains(target)) opener = target;
  const { paths = [] } = data.tables;
  const before = paths.filter(([, to]) => to === rank).map(([from, , times, , wait]) => [from, times, wait]);
  const after = paths.filter(([from]) => from === rank).map(([, to, times, , wait]) => [to, times, wait]);
  listNeighbours(panel.querySelector(".before"), before);
  listNeighbours(panel.querySelector(".after"), after);
  // The activity is named by its IRI, which needs no escaping, or else by its place in the query's order.
  panel.querySelector("pre").textContent = data.query + (iri ? `VALUES ?node { <${iri}> }` : `OFFSET ${rank} LIMIT 1`);
  highlight(rank);
  (document.fullscreenElement ?? document.body).append(panel);
  panel.hidden = false;
  panel.focus({ preventScroll: true });
}

function closePanel() {
  panel.hidden = true;
  highlight(null);
  opener.focus({ preventScroll: true });
}

for (const mark of document.querySelectorAll("svg [data-activity]")) {
  if (mark.dataset.activity in data.activities) {
    mark.setAttribute("role", "button");
    mark.setAttribute("tabindex", 0);
  } else delete mark.dataset.activity;
}

document.addEventListener("click", ({ target }) => {
  const mark = target.closest("[data-activity]");
  if (mark) openPanel(mark);
  else if (target.closest(".close")) closePanel();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel.hidden) closePanel();
  if (["Enter", " "].includes(event.key) && event.target.matches("svg [data-activity]")) {
    event.preventDefault();
    openPanel(event.target);
  }
});
