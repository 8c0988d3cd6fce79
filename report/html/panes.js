// The rows of the source pane and the assembly pane, and the splitters between the panes.

const SPLITTER_STEP = 40;
const LEAST_PANE = 120;

/** A step's classes, which the pipes share. @param {Focus} focus @param {Step} step */
function marksOf(focus, step) {
  const isCharted = focus.scope.key !== "run";
  return [
    step === focus.step && "selected",
    isCharted && step === focus.step?.producer && "producer",
    isCharted && step.chainCycles >= 0 && "chained",
    step.instruction.line === focus.line && (focus.step ? "sibling" : "marked"),
  ].filter((mark) => typeof mark === "string");
}

/**
 * A column of a pane's margin, as wide as its longest figure.
 * @template Item @param {string} title @param {string} help @param {Item[]} items @param {(item: Item) => number | undefined} value
 */
function marginColumn(title, help, items, value) {
  const text = (/** @type {Item} */ item) => (value(item) === undefined ? "" : figure(value(item) ?? 0));
  const width = items.reduce((most, item) => Math.max(most, text(item).length + 0.5), 4.5);
  const cell = (/** @type {Child} */ content) => element("span.figure", { style: `--width:${width}` }, content);
  return { width, title: cell(element("small", { title: help }, title)), cell: (/** @type {Item | undefined} */ item) => cell(item && text(item)) };
}

/** @param {Child} content */
function shareCell(content) {
  return element("span.figure", { style: "--width:6" }, content);
}

/** @param {Model} model @param {CallSite} call @returns {Child[]} */
function describeCall(model, { callee, name, count, cycles, recursive, isKnown }) {
  const cost = !isKnown ? "its cycles are not counted" : recursive ? `${counted(count, "recursive call")}, whose cycles the outer call has`
    : count > 0 ? `${counted(cycles, "cycle")} in ${counted(count, "call")}${model.raw.run ? "" : ", estimated"}` : "off the timed path";
  return [link(callee && routineRoute(model, callee), name ?? "an unknown function"), `: ${cost}`];
}

/** @param {Model} model @param {Scope} scope */
function sourceColumns(model, scope) {
  const lines = [...model.lines.values()];
  if (scope.key === "run") {
    return [marginColumn("Cycles", "In the run, without callees", lines, ({ cost }) => cost.cycles),
      marginColumn("Runs", "Of its busiest instruction", lines, ({ cost }) => cost.count)];
  }
  const within = { loop: "an iteration of this loop", pass: "one pass", stretch: "the stretch", trace: "the trace" }[scope.key];
  return [
    marginColumn("Cycles", `In ${within}`, lines, ({ id }) => scope.lines.get(id)?.cycles),
    marginColumn("Waited", `For operands, in ${within}`, lines, ({ id }) => scope.lines.get(id)?.waited || undefined),
    marginColumn("Made wait", `Cycles that instructions waited for its results, in ${within}`, lines, ({ id }) => scope.lines.get(id)?.madeWait || undefined),
  ];
}

/** @param {Model} model @param {Scope} scope @param {(line: Line) => void} onSelect @returns {ListContent} */
function sourceContent(model, scope, onSelect) {
  const columns = sourceColumns(model, scope);
  const digits = String(highest(model.source, (row) => row.number)?.number).length;
  const number = (/** @type {number} */ value) => element("span.number", { style: `--width:${digits}` }, value > 0 && String(value));
  const render = (/** @type {number} */ index) => {
    const { kind, text, line, call, place, isComment } = model.source[index];
    if (call) {
      return element("div.row.remark", { role: "presentation" }, shareCell(call.cycles > 0 && !call.recursive && !model.isFiltered && percent(call.cycles, model.whole)),
        columns.map(({ cell }) => cell(undefined)), number(0), tag("span", "↳ ", describeCall(model, call)));
    }
    if (kind !== "line") return element(`div.row.${kind}`, { role: "presentation" }, text || "⋯");
    const isIdle = model.raw.run && line?.cost.count === 0;
    return element(`div.row${line ? ".costly" : ""}${isIdle ? ".idle" : ""}`, { role: "option", "data-place": place, click: () => line && onSelect(line) },
      shareCell(line && !isIdle && shareMeter(line.cost.cycles, model.whole)), columns.map(({ cell }) => cell(line)), number(model.source[index].number),
      tag("code", highlighted(text, isComment)), isIdle ? tag("span.note", "never ran") : line?.inlining && tag("span.note", line.inlining));
  };
  const longest = model.source.reduce((most, { text }) => Math.max(most, text.replaceAll("\t", "    ").length), 0);
  return { count: model.source.length, render, widest: columns.reduce((sum, { width }) => sum + width + 1, 12 + digits + longest),
    titles: [shareCell(element("small", { title: model.raw.run ? "Of the run" : "Of the whole estimate" }, "Share")), ...columns.map(({ title }) => title), number(0), tag("small", "Source")] };
}

/** @param {Cause} cause @param {number} cycles @param {string} words */
function chip(cause, cycles, words) {
  return element("span.chip", { title: `${counted(cycles, "cycle")} of ${cause.name}` }, swatch(cause), tag("b", figure(cycles)), words);
}

/** @param {Instruction} instruction @param {Cost} run @returns {Child[]} */
function runChips({ flags }, { causes, count, taken, missed }) {
  if (!count) return [tag("span.chip.note", "never ran")];
  const stalls = REPORT.causes.filter(({ key, when }) => when !== "issue" && causes[key]).sort((a, b) => causes[b.key] - causes[a.key]);
  return [...stalls.map((cause) => chip(cause, causes[cause.key], "")),
    Boolean(flags & ROW_BRANCH) && tag("span.chip.note", `taken ${figure(taken)}, missed ${figure(missed)}`)];
}

/** @param {Scope} scope @param {Step} step @returns {Child[]} */
function stallChips(scope, { stalls, awaited, instruction }) {
  return [...stalls.map(({ cause, cycles }) => chip(cause, cycles, cause.key === "dependency" && awaited ? `for ${awaited}` : cause.name)),
    scope.key !== "trace" && Boolean(instruction.flags & ROW_MAY_BLOCK) && tag("span.chip", "may block")];
}

/** @param {Scope} scope @param {(step: Step) => void} onSelect @returns {ListContent} */
function assemblyContent(scope, onSelect) {
  const { steps, rows } = scope;
  const isRun = scope.key === "run";
  const columns = isRun
    ? [marginColumn("Cycles", "In the run", steps, (step) => step.instruction.run?.cycles), marginColumn("Runs", "How often it ran", steps, (step) => step.instruction.run?.count)]
    : [marginColumn("Cycle", "In which it issues", steps.slice(-1), (step) => step.issue)];
  const render = (/** @type {number} */ index) => {
    const row = rows[index];
    if ("heading" in row) return element(row.isLabel ? "div.row.label" : "div.row.file", { role: "presentation" }, row.heading);
    const { instruction } = row;
    const run = isRun ? instruction.run : undefined;
    const isPaired = row.flags & STEP_PAIRED;
    return element(`div.row.costly${run?.count === 0 ? ".idle" : ""}`, { role: "option", "data-id": instruction.id, click: () => onSelect(row) },
      tag("span.mark"), columns.map(({ cell }) => cell(row)),
      !run && element(`span.pipe${isPaired ? `.pair${instruction.pipe}` : ""}`, { title: isPaired ? "Dual issue" : undefined }, instruction.pipe ? "odd" : "even"),
      statement(instruction), run ? runChips(instruction, run) : stallChips(scope, row));
  };
  return { count: rows.length, render, widest: isRun ? 90 : 0,
    titles: [tag("span.mark"), ...columns.map(({ title }) => title), !isRun && tag("span.pipe", tag("small", "Pipe")),
      tag("span.statement", tag("small", "Assembly")), tag("small", "Lost cycles")] };
}

/** @param {HTMLElement} splitter @param {(by: number) => void} move by some pixels to the right */
function makeSplitter(splitter, move) {
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", ({ pointerId, clientX }) => {
    const { left, width } = splitter.getBoundingClientRect();
    if (splitter.hasPointerCapture(pointerId)) move(clientX - left - width / 2);
  });
  splitter.addEventListener("keydown", (event) => actOnKey(event, { ArrowLeft: () => move(-SPLITTER_STEP), ArrowRight: () => move(SPLITTER_STEP) }));
}

function makeSplitters() {
  const { style } = byId("code");
  const widths = () => ["source-pane", "assembly-pane", "inspector"].map((id) => byId(id).offsetWidth);
  makeSplitter(byId("split-source"), (by) => {
    const [source, assembly] = widths();
    const width = clamp(source + by, LEAST_PANE, source + assembly - LEAST_PANE);
    style.setProperty("--source", `${width / (source + assembly - width)}fr`);
  });
  makeSplitter(byId("split-inspector"), (by) => {
    const [, assembly, inspector] = widths();
    style.setProperty("--inspector", `${clamp(inspector - by, LEAST_PANE, inspector + assembly - LEAST_PANE)}px`);
  });
}
