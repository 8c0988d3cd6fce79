// Ties the page together. All that is shown follows from the address, so that every state is a link.

/** @type {Model[]} */
const models = [];
const codeView = new CodeView();
/** @type {{ model: Model, overview: Overview, codeRoute?: Route } | undefined} */
let shown;

/** @returns {Route} */
function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function currentInput() {
  const index = Number(currentRoute().input);
  return REPORT.inputs[index] ? index : 0;
}

function currentModel() {
  const index = currentInput();
  return (models[index] ??= buildModel(REPORT.inputs[index]));
}

/** A route stays with the input at hand unless it names another. @param {Route} route */
function addressOf(route) {
  const entries = Object.entries({ input: currentRoute().input, ...route }).filter(([, value]) => value);
  return `#${new URLSearchParams(/** @type {string[][]} */ (entries))}`;
}

/** Records a change that is already on the screen. @param {Route} change */
function amendRoute(change) {
  history.replaceState(null, "", addressOf({ ...currentRoute(), ...change }));
}

/** Goes somewhere without a step in the history. @param {Route} route */
function replaceRoute(route) {
  history.replaceState(null, "", addressOf(route));
  render();
}

/** @param {Model} model */
function showInput(model) {
  const { path, skipped } = model.raw;
  document.title = `${path} · spu-timing`;
  byId("title").textContent = path;
  /** @type {HTMLSelectElement} */ (byId("inputs")).selectedIndex = currentInput();
  const digits = String(highest(model.source, (row) => row.number)?.number).length;
  byId("code").style.setProperty("--digits", String(digits));
  byId("source").classList.toggle("assembly", model.raw.text !== undefined);
  byId("incomplete").hidden = !skipped.length;
  byId("incomplete").textContent = `Incomplete: the totals leave out ${skipped.slice(0, 5).map(({ name }) => name).join(", ")}` +
    `${skipped.length > 5 ? ` and ${skipped.length - 5} more` : ""}. The end of the overview says why.`;
  return { model, overview: new Overview(model) };
}

function render() {
  const model = currentModel();
  if (shown?.model !== model) shown = showInput(model);
  let route = currentRoute();
  const view = route.view === "code" ? "code" : "overview";
  for (const name of ["overview", "code"]) {
    byId(name).hidden = name !== view;
    byId(`tab-${name}`).setAttribute("aria-current", String(name === view));
  }
  if (view === "code") {
    if (!(route.function || route.loop || route.at || route.line)) route = hottestRoute(model);
    shown.codeRoute = route;
    codeView.show(model, route);
  } else {
    shown.overview.show(route);
  }
  byId("tab-overview").setAttribute("href", addressOf({}));
  byId("tab-code").setAttribute("href", addressOf(shown.codeRoute ?? { view: "code" }));
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

function showKeys() {
  /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || /** @type {HTMLElement} */ (target).closest("input, select, dialog")) return;
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    1: () => byId("tab-overview").click(),
    2: () => byId("tab-code").click(),
    t: switchTheme,
    "?": showKeys,
    "/": () => {
      if (byId("overview").hidden) replaceRoute({});
      byId("filter").focus();
    },
  };
  actions[key]?.();
  if (key in actions || (!byId("code").hidden && codeView.press(currentModel(), key))) event.preventDefault();
}

function start() {
  const inputs = /** @type {HTMLSelectElement} */ (byId("inputs"));
  fill(inputs, REPORT.inputs.map(({ path }) => tag("option", path)));
  inputs.hidden = REPORT.inputs.length < 2;
  byId("title").hidden = !inputs.hidden;
  inputs.addEventListener("change", () => (location.hash = addressOf({ input: String(inputs.selectedIndex) })));
  byId("march").textContent = REPORT.classic ? `${REPORT.march}, classic` : REPORT.march;
  byId("theme").addEventListener("click", switchTheme);
  byId("keys").addEventListener("click", showKeys);
  byId("zoom-in").addEventListener("click", () => codeView.timeline.zoom(1.5));
  byId("zoom-out").addEventListener("click", () => codeView.timeline.zoom(1 / 1.5));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", render);
  render();
}

document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
if (REPORT.inputs.length) start();
else byId("title").textContent = "Nothing was timed";
