// Whatever comes from the log enters the page as textContent, never as markup.

const RESULTS = "application/sparql-results+json";
const STEP = 500; // rows shown at a time
const NUMBER = /XMLSchema#(integer|decimal|double|float)$/;
const DOWNLOADS = {
  results: [
    ["CSV", "csv", "text/csv"],
    ["TSV", "tsv", "text/tab-separated-values"],
    ["JSON", "json", RESULTS],
    ["XML", "xml", "application/sparql-results+xml"],
  ],
  graph: [
    ["Turtle", "ttl", "text/turtle"],
    ["N-Triples", "nt", "application/n-triples"],
    ["JSON-LD", "jsonld", "application/ld+json"],
    ["RDF/XML", "rdf", "application/rdf+xml"],
  ],
};

const part = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
let running = new AbortController();

function choose() {
  const { text, description, parameters } = part("packaged").selectedOptions[0].dataset;
  part("query").value = text;
  part("description").textContent = description;
  part("parameters").replaceChildren(...parameters.split(" ").filter(Boolean).map(parameterField));
}

function parameterField(name) {
  const label = element("label", { textContent: name });
  label.append(element("input", { name: `$${name}`, required: true }));
  return label;
}

// A parameter whose slot has been edited out of the query no longer applies.
function dropUnusedParameters() {
  for (const input of part("parameters").querySelectorAll("input")) {
    const slot = new RegExp(`VALUES\\s*[?$]${input.name.slice(1)}\\s*\\{\\s*UNDEF`, "i");
    input.disabled = !slot.test(part("query").value);
  }
}

async function ask(body, accept, signal) {
  const response = await fetch("sparql", { method: "POST", headers: { Accept: accept }, body, signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function run() {
  running.abort();
  const { signal } = (running = new AbortController());
  const body = new URLSearchParams([["query", part("query").value], ...new FormData(part("form"))]);
  part("answer").hidden = part("error").hidden = part("more").hidden = true;
  part("downloads").replaceChildren();
  part("status").textContent = "Running…";
  try {
    const response = await ask(body, `${RESULTS}, text/turtle`, signal);
    const kind = response.headers.get("Content-Type").startsWith(RESULTS) ? "results" : "graph";
    if (kind === "results") showResults(await response.json());
    else showGraph(await response.text());
    part("answer").hidden = false;
    part("downloads").replaceChildren(...DOWNLOADS[kind].map((format) => downloadButton(body, format)));
  } catch (error) {
    if (signal.aborted) return;
    part("status").textContent = "";
    showError(error);
  }
}

function showError(error) {
  const unreachable = error instanceof TypeError;
  part("error").textContent = unreachable ? "The server does not answer. Is kg serve running?" : error.message;
  part("error").hidden = false;
}

function showResults({ head, results, boolean }) {
  if (!results) {
    part("answer").replaceChildren(element("pre", { textContent: boolean }));
    part("status").textContent = `The answer is ${boolean}`;
    return;
  }
  const table = element("table");
  const cell = (term) => element("td", { textContent: termText(term), className: alignment(term) });
  const heading = (name) => {
    const sample = results.bindings.find((row) => row[name])?.[name];
    return element("th", { textContent: name, scope: "col", className: alignment(sample) });
  };
  table.createTHead().insertRow().append(...head.vars.map(heading));
  const body = table.createTBody();
  part("answer").replaceChildren(table);
  showInSteps(results.bindings, "row", (row) => body.insertRow().append(...head.vars.map((name) => cell(row[name]))));
}

function showGraph(turtle) {
  const text = element("pre");
  part("answer").replaceChildren(text);
  showInSteps(turtle.match(/.+/g) ?? [], "line", (line) => text.append(`${line}\n`));
}

function showInSteps(items, noun, show) {
  let shown = 0;
  part("more").onclick = () => {
    items.slice(shown, (shown += STEP)).forEach(show);
    const total = `${items.length.toLocaleString("en")} ${noun}${items.length === 1 ? "" : "s"}`;
    part("more").hidden = shown >= items.length;
    part("status").textContent = part("more").hidden ? total : `The first ${shown.toLocaleString("en")} of ${total}`;
  };
  part("more").onclick();
}

const alignment = (term) => (NUMBER.test(term?.datatype) ? "number" : "");

function termText(term) {
  if (term?.type === "triple") return `<<( ${Object.values(term.value).map(termText).join(" ")} )>>`;
  return term?.type === "bnode" ? `_:${term.value}` : (term?.value ?? "");
}

function downloadButton(body, [title, extension, type]) {
  const button = element("button", { type: "button", textContent: `↓ ${title}`, ariaLabel: `Download ${title}` });
  button.onclick = async () => {
    try {
      const href = URL.createObjectURL(await (await ask(body, type)).blob());
      element("a", { href, download: `answer.${extension}` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      showError(error);
    }
  };
  return button;
}

part("packaged").addEventListener("change", choose);
part("query").addEventListener("input", dropUnusedParameters);
part("form").addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
part("form").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  part("form").requestSubmit();
});
choose();
