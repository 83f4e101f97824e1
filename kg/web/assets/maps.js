// The maps: choosing a view, the threshold slider, panning and zooming.

const ZOOM_STEP = 1.3;
const PAN_STEP = 60;

/** Lets a canvas be panned and zoomed, and returns the actions of the toolbar's buttons. */
function movable(canvas) {
  const svg = canvas.querySelector("svg");
  const box = svg.viewBox.baseVal;
  const whole = { x: box.x, y: box.y, width: box.width, height: box.height };

  function pan(right, down) {
    const scale = svg.getScreenCTM().a;
    box.x -= right / scale;
    box.y -= down / scale;
  }

  function zoom(factor, about = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    const width = Math.min(Math.max(box.width / factor, whole.width / 16), whole.width * 3);
    const ratio = width / box.width;
    box.x = about.x - (about.x - box.x) * ratio;
    box.y = about.y - (about.y - box.y) * ratio;
    box.height *= ratio;
    box.width = width;
  }

  const actions = { in: () => zoom(ZOOM_STEP), out: () => zoom(1 / ZOOM_STEP), fit: () => Object.assign(box, whole) };
  const keys = {
    "+": actions.in,
    "=": actions.in,
    "-": actions.out,
    0: actions.fit,
    ArrowLeft: () => pan(PAN_STEP, 0),
    ArrowRight: () => pan(-PAN_STEP, 0),
    ArrowUp: () => pan(0, PAN_STEP),
    ArrowDown: () => pan(0, -PAN_STEP),
  };

  canvas.tabIndex = 0;
  canvas.role = "group";
  canvas.ariaLabel = "Map. Arrow keys pan, plus and minus zoom, zero fits.";
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });

  // A bare wheel scrolls the page, so that a tall map is no trap.
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
    event.preventDefault();
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    zoom(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 250), pointer);
  }, { passive: false });

  let last = null;
  canvas.addEventListener("pointerdown", (event) => (last = event));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (last = null));
  addEventListener("pointermove", (event) => {
    if (!last || event.buttons !== 1) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    // Capturing the pointer swallows the click, so wait until it is surely a drag.
    if (!canvas.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < 4) return;
    canvas.setPointerCapture(event.pointerId);
    pan(right, down);
    last = event;
  });

  addEventListener("beforeprint", actions.fit);
  return actions;
}

function thresholded(map, slider) {
  const built = Number(slider.defaultValue);
  slider.addEventListener("input", () => {
    const threshold = Number(Number(slider.value).toFixed(3));
    map.querySelector("output").value = threshold;
    for (const view of map.querySelectorAll(".view")) {
      const edges = [...view.querySelectorAll(".edge[data-dependency]")];
      const above = (edge) => Number(edge.dataset.dependency) > threshold;
      for (const edge of edges) edge.setAttribute("display", above(edge) ? "inline" : "none");
      view.querySelector(".omitted").hidden = threshold !== built;
      view.querySelector(".moved").textContent = threshold === built ? "" :
        `Above ${threshold}: ${edges.filter(above).length} of this map's ${edges.length} paths, ` +
        `besides retry loops. The graph was built with ${built}.`;
    }
  });
}

for (const map of document.querySelectorAll(".map")) {
  const views = [...map.querySelectorAll(".view")];
  const actions = new Map(views.map((view) => [view, movable(view.querySelector(".canvas"))]));

  map.querySelector(".toolbar").addEventListener("change", () => {
    const chosen = [...map.querySelectorAll(":checked")].map((input) => input.value);
    for (const view of views) view.hidden = !chosen.every((value) => JSON.parse(view.dataset.choices).includes(value));
  });
  map.querySelector(".zoom").addEventListener("click", ({ target }) => {
    const action = target.dataset.action;
    if (action === "present") document.fullscreenElement ? document.exitFullscreen() : map.requestFullscreen();
    else if (action) actions.get(views.find((view) => !view.hidden))[action]();
  });
  map.querySelectorAll("[type=range]").forEach((slider) => thresholded(map, slider));
}
