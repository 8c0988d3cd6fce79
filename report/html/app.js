// Ties the page together. All that is shown follows from the address, so that every state is a link.

const VIEWS = /** @type {const} */ (["overview", "code", "timeline"]);
const INPUT_NAMES = uniqueNames(REPORT.inputs.map(({ path }) => path));
const codeView = new CodeView();
/** @type {{ model: Model, overview: Overview, timeline?: TimelineView } | undefined} */
let shown;
/** @type {(typeof VIEWS)[number]} */
let view = "overview";
/** Where each view was left. @type {Map<string, { top: number, focus: Element | null }>} */
const leftAt = new Map();

/** @param {number} index */
function showInput(index) {
  const model = buildModel(REPORT.inputs[index]);
  const { path, skipped, run } = model.raw;
  document.title = `${path} · spu-timing`;
  byId("title").textContent = path;
  /** @type {HTMLSelectElement} */ (byId("inputs")).selectedIndex = index;
  byId("incomplete").hidden = !skipped.length;
  byId("incomplete").textContent = `Incomplete: the totals leave out ${skipped.slice(0, 5).map(({ name }) => name).join(", ")}` +
    `${skipped.length > 5 ? ` and ${skipped.length - 5} more` : ""}. The end of the overview names all, and says why.`;
  byId("tab-timeline").hidden = !run?.timeline;
  leftAt.clear();
  return { model, overview: new Overview(model) };
}

/** Gives why the route's place is gone, if it is. @param {NonNullable<typeof shown>} views @param {Route} route */
function showView(views, route) {
  const { model } = views;
  const { dma, timeline } = model.raw.run ?? {};
  if (view === "timeline" && dma && timeline) return (views.timeline ??= new TimelineView(model, dma, timeline)).show(route);
  if (view !== "code") return views.overview.show(route);
  const hasPlace = route.function || route.scope || route.at || route.line || route.loop;
  return codeView.show(model, hasPlace ? route : { ...route, ...hottestRoute(model) });
}

function render() {
  const { input } = currentRoute();
  const index = input ? INPUT_NAMES.indexOf(input) : 0;
  if (index < 0) history.replaceState(null, "", addressOf({}));
  const route = currentRoute();
  if (shown?.model.raw !== REPORT.inputs[Math.max(index, 0)]) shown = showInput(Math.max(index, 0));
  if (!shown) return;
  leftAt.set(view, { top: scrollY, focus: document.activeElement });
  view = VIEWS.find((name) => name === route.view && !byId(`tab-${name}`).hidden) ?? "overview";
  for (const name of VIEWS) {
    byId(name).hidden = name !== view;
    byId(`tab-${name}`).setAttribute("aria-current", String(name === view));
  }
  const inView = showView(shown, route);
  const gone = index < 0 ? `there is no input ${input} here` : inView;
  fill(byId("stale"), gone && `The place that this link names is gone: ${gone}. The link may have been made for another build.`).hidden = !gone;
}

/** After a jump, focus goes where the reader does: to the code, or back to where the view was left. */
function renderJump() {
  const before = view;
  render();
  const { top = 0, focus = null } = leftAt.get(view) ?? {};
  if (view !== before) scrollTo(0, view === "code" ? 0 : top);
  if (view === "code") codeView.takeFocus();
  else if (!byId(view).contains(document.activeElement)) {
    (focus instanceof HTMLElement && byId(view).contains(focus) ? focus : byId(view)).focus({ preventScroll: true });
  }
  if (!byId("stale").hidden) scrollTo(0, 0);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  shown?.timeline?.draw();
}

function showKeys() {
  /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

/** @param {string} selector of something in the overview */
function focusInOverview(selector) {
  if (view !== "overview") navigate({ view: "" });
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (/** @type {HTMLElement} */ (event.target).closest("input, select, dialog")) return;
  actOnKey(event, {
    ...Object.fromEntries(VIEWS.map((name, i) => [i + 1, () => byId(`tab-${name}`).hidden || byId(`tab-${name}`).click()])),
    t: switchTheme, "?": showKeys, "/": () => focusInOverview("#filter"), a: () => focusInOverview("#advice a"),
    ...(view === "code" ? codeView.actions : view === "timeline" ? shown?.timeline?.actions : {}),
  });
}

function start() {
  const inputs = /** @type {HTMLSelectElement} */ (byId("inputs"));
  fill(inputs, REPORT.inputs.map(({ path }) => tag("option", path)));
  inputs.hidden = REPORT.inputs.length < 2;
  byId("title").hidden = !inputs.hidden;
  inputs.addEventListener("change", () => {
    history.pushState(null, "", addressOf({ input: INPUT_NAMES[inputs.selectedIndex], view: currentRoute().view }));
    render();
  });
  for (const name of VIEWS) {
    byId(`tab-${name}`).addEventListener("click", (event) => {
      event.preventDefault();
      navigate({ view: name === "overview" ? "" : name });
    });
  }
  byId("march").textContent = REPORT.classic ? `${REPORT.march}, classic` : REPORT.march;
  byId("theme").addEventListener("click", switchTheme);
  byId("keys").addEventListener("click", showKeys);
  history.scrollRestoration = "manual";
  addEventListener("keydown", onKey);
  addEventListener("routechange", render);
  addEventListener("routejump", renderJump);
  addEventListener("popstate", renderJump);
  render();
  if (view === "code" && byId("stale").hidden) codeView.takeFocus();
}

document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
if (REPORT.inputs.length) start();
else byId("title").textContent = "Nothing was timed";
