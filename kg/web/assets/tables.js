// The searchable tables. Users' text only ever enters the page as textContent.

const data = JSON.parse(document.getElementById("data").textContent);
const FIRST_ROWS = 10;
const MORE_ROWS = 100;

/** A cell is text, or the rank of an activity. */
const textOf = (cell) => (typeof cell === "number" ? data.activities[cell].name : cell);

function addRow(table, cells, classes = []) {
  const row = table.insertRow();
  cells.forEach((cell, at) => {
    const content = document.createElement(typeof cell === "number" ? "button" : "bdi");
    content.textContent = textOf(cell);
    content.dir = "auto";
    if (typeof cell === "number") {
      content.className = "activity";
      content.dataset.activity = cell;
    }
    Object.assign(row.insertCell(), { className: classes[at] ?? "" }).append(content);
  });
}

for (const listing of document.querySelectorAll(".listing")) {
  const rows = data.tables[listing.dataset.table];
  const classes = [...listing.querySelectorAll("th")].map((heading) => heading.className);
  const [search, body, status, more] = ["input", "tbody", ".status", ".more"].map((part) => listing.querySelector(part));

  function show(most) {
    const wanted = search.value.trim().toLowerCase();
    const found = rows.filter((row) => row.some((cell) => textOf(cell).toLowerCase().includes(wanted)));
    body.replaceChildren();
    for (const row of found.slice(0, most)) addRow(body, row, classes);
    status.textContent = found.length ? `${body.rows.length} of ${found.length.toLocaleString("en")}.` : "Nothing matches.";
    more.hidden = found.length <= most;
  }

  search.addEventListener("input", () => show(FIRST_ROWS));
  more.addEventListener("click", () => show(body.rows.length + MORE_ROWS));
  show(FIRST_ROWS);
}
