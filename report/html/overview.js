// The overview: totals, the flame graph, the costliest functions, loops and lines, advice, and the caveats.

/** @param {string} id @param {string} title @param {Child} aside @param {...(Child | Child[])} children */
function card(id, title, aside, ...children) {
  return element("section.card", { id }, tag("div.heading", tag("h2", title), typeof aside === "string" ? tag("span.note", aside) : aside), ...children);
}

/** @param {string} title @param {Child} value @param {...Child} notes */
function tile(title, value, ...notes) {
  return tag("div.tile", tag("h2", title), tag("p.value", value), tag("p.note", notes));
}

/** @param {Model} model */
function totalsCard({ raw }) {
  const { estimate, stretch } = raw;
  return element("section.card", { id: "totals" },
    tag("div.tiles",
      estimate && tile("Estimated cycles", estimated(estimate.cycles, estimate.lower), basisBadge(estimate.basis),
        estimate.basis === "none" ? "no trip count needed" : " trip counts"),
      tile("One pass", figure(raw.cycles), `cycles, ${counted(raw.instruction_count, "instruction")}`),
      tile("Stalled", percent(raw.stall_cycles, raw.cycles, 0), `${counted(raw.stall_cycles, "cycle")} of one pass`),
      tile("Dual issue", percent(raw.dual_issue_rate, 1, 0), `${raw.cycles_per_instruction.toFixed(2)} cycles per instruction`),
      stretch && tile("Stretch", link({ view: "code", loop: "stretch" }, figure(stretch.cycles)), "cycles from --from to --to")),
    causeBar(raw.causes), causeLegend(raw.causes, raw.cycles),
    estimate && estimate.lower.length > 0 && tag("p.note", `+ ${lowerReason(estimate.lower)}.`));
}

/**
 * @template Row @param {string} key @param {string} title @param {string} help @param {(row: Row) => number} value
 * @returns {Column<Row>}
 */
function figureColumn(key, title, help, value) {
  return { key, title, help, value, cell: (row) => figure(value(row)) };
}

/** @template Row @param {Model} model @param {(row: Row) => number} value @returns {Column<Row>} */
function shareColumn(model, value) {
  const help = REPORT.classic ? "Of one pass" : "Of the estimated cycles";
  return { key: "share", title: "Share", help, value, cell: (row) => shareMeter(value(row), model.whole) };
}

/** @returns {Column<Routine>[]} */
function estimateColumns() {
  const of = (/** @type {Routine} */ routine) => /** @type {Estimate} */ (routine.estimate);
  return [
    figureColumn("self", "Self", "Estimated cycles of all its calls, without its callees", (f) => of(f).total_self),
    { key: "inclusive", title: "Inclusive", help: "With its callees", value: (f) => of(f).total_inclusive,
      cell: (f) => estimated(of(f).total_inclusive, of(f).lower) },
    figureColumn("calls", "Calls", "Estimated; 1 if no timed path calls it", (f) => of(f).calls),
    { key: "counts", title: "Counts", isText: true, value: (f) => of(f).total_basis, cell: (f) => basisBadge(of(f).total_basis) },
  ];
}

/** @param {Model} model */
function functionTable(model) {
  /** @type {Column<Routine>[]} */
  const columns = [
    shareColumn(model, (f) => f.estimate?.total_self ?? f.cycles),
    { key: "name", title: "Function", isText: true, value: (f) => f.display_name,
      cell: (f) => [link(routineRoute(model, f), f.display_name), f.problem && tag("span.note", ` ${f.problem}`)] },
    ...(REPORT.classic ? [] : estimateColumns()),
    figureColumn("cycles", "One pass", "Cycles with every instruction once", (f) => f.cycles),
    { key: "cpi", title: "CPI", help: "Cycles per instruction", value: (f) => f.cycles_per_instruction, cell: (f) => f.cycles_per_instruction.toFixed(2) },
    { key: "dual", title: "Dual", help: "Dual-issue rate", value: (f) => f.dual_issue_rate, cell: (f) => percent(f.dual_issue_rate, 1, 0) },
    { key: "causes", title: "Causes", help: "Sorts by the share of stalls", isText: true, value: (f) => f.stall_cycles / f.cycles, cell: (f) => causeBar(f.causes) },
  ];
  return new SortableTable(columns, model.raw.functions, 8, (sort) => amendRoute({ sort }));
}

/** @param {Model} model */
function loopsCard(model) {
  const bound = (/** @type {Loop} */ loop) => (loop.problem ? 0 : loop.bounds[loop.binding]);
  const owner = (/** @type {Loop} */ loop) => model.instructions[loop.header].routine.display_name;
  /** @type {Column<Loop>[]} */
  const columns = [
    shareColumn(model, (loop) => loop.estimated_cycles),
    { key: "name", title: "Loop", isText: true, value: owner, cell: (loop) => [link(loopRoute(loop), `${loop.name} in ${owner(loop)}`),
      tag("span.note", ` ${shortPlace(placeOf(model, loop))}`, loop.has_inner_loops && ", inner loops once", loop.has_calls && ", without callees", loop.may_block && ", may block")] },
    { key: "trips", title: "Trips", value: (loop) => loop.trips, cell: (loop) => [figure(loop.trips), " ", basisBadge(loop.trips_basis)] },
    { key: "cycles", title: "Per iteration", value: (loop) => loop.cycles_per_iteration ?? 0,
      cell: (loop) => tag("b", loop.problem ? "?" : figure(loop.cycles_per_iteration)) },
    { key: "bound", title: "Bound", help: "No order of these instructions takes fewer cycles", isText: true, value: bound,
      cell: (loop) => !loop.problem && [figure(bound(loop)), tag("span.note", ` ${loop.binding}`)] },
    { key: "causes", title: "Causes; ▲ the bound", help: "Sorts by the room for gain", isText: true,
      value: (loop) => (loop.problem ? 0 : 1 - bound(loop) / loop.cycles_per_iteration),
      cell: (loop) => (loop.problem ? `Not timed: ${loop.problem}`
        : element("div.bounded", { style: `--bound:${percent(bound(loop), loop.cycles_per_iteration)}` }, causeBar(loop.causes))) },
  ];
  return card("loops", "Loops", "in their steady state", new SortableTable(columns, [...model.loops.values()], 6).node);
}

/** @param {Model} model */
function linesCard(model) {
  const cost = (/** @type {SourceRow} */ row) => /** @type {LineCost} */ (row.cost);
  const name = (/** @type {SourceRow} */ row) => cost(row).label ?? shortPlace(row.place);
  /** @type {Column<SourceRow>[]} */
  const columns = [
    shareColumn(model, (row) => cost(row).estimated_cycles ?? cost(row).cycles),
    { key: "line", title: "Line", isText: true, value: (row) => -row.index, cell: (row) =>
      [link({ view: "code", line: row.place }, name(row)), " ", row.number > 0 && tag("code", highlighted(row.text.trim()))] },
    figureColumn("cycles", "Cycles", "In one pass", (row) => cost(row).cycles),
    figureColumn("waited", "Waited", "For operands, in one pass", (row) => cost(row).waited),
    figureColumn("made", "Made wait", "Cycles that instructions waited for its results", (row) => cost(row).made_wait),
  ];
  return card("lines", "Source lines", "the line that stalls is seldom the one to change",
    new SortableTable(columns, model.source.filter((row) => row.cost), 8).node);
}

/** @param {Model} model */
function adviceCard(model) {
  const list = tag("ul.advice");
  const draw = () => fill(list, pager.cut(model.raw.advice).map((advice) =>
    adviceItem(advice, link(instructionRoute(model.instructions[advice.instruction]), shortPlace(placeOf(model, advice))))));
  const pager = new Pager(4, draw);
  draw();
  return card("advice", "Advice", "by estimated cycles at stake", list, pager.button);
}

/** @param {Model} model */
function caveatsCard({ raw }) {
  /** @type {[string, string[]][]} */
  const groups = [
    ["Skipped", raw.skipped.map(({ name, reason }) => `${name}: ${reason}`)],
    ["Not analysed", raw.functions.filter((f) => f.problem).map((f) => `${f.display_name}: ${f.problem}`)],
    ["Assumed", raw.assumptions], ["Not counted", raw.not_counted], ["Notes", raw.notes],
  ];
  return card("caveats", "What these figures rest on", `a model, not a measurement; spu-timing ${REPORT.version}`,
    tag("div.columns", groups.map(([title, sentences]) =>
      sentences.length > 0 && tag("div", tag("h3", title), tag("ul", sentences.map((sentence) => tag("li", withOptions(sentence))))))));
}

class Overview {
  /** @param {Model} model */
  constructor(model) {
    const { raw } = model;
    this.flame = raw.estimate?.cycles ? new FlameGraph(model) : undefined;
    this.functions = functionTable(model);
    const filter = element("input", { id: "filter", type: "search", placeholder: "Find a function", "aria-label": "Find a function", input: ({ target }) => {
      const wanted = /** @type {HTMLInputElement} */ (target).value.toLowerCase();
      this.functions.rows = raw.functions.filter((f) => `${f.display_name} ${f.name}`.toLowerCase().includes(wanted));
      this.functions.draw();
    } });
    fill(byId("overview"), totalsCard(model),
      this.flame && card("flame", "Flame graph", "estimated inclusive cycles of functions and their loops; click to zoom", this.flame.node),
      card("functions", "Functions", filter, this.functions.node),
      model.loops.size > 0 && loopsCard(model),
      tag("div.columns", linesCard(model), raw.advice.length > 0 && adviceCard(model)),
      caveatsCard(model));
  }

  /** @param {Route} route */
  show({ sort, flame }) {
    this.flame?.show(flame ?? "");
    if (!sort || sort === this.functions.order) return;
    this.functions.order = sort;
    this.functions.draw();
  }
}
