// The overview's tables of functions, loops and lines: with a run's figures if there was one, or else the estimate's.

/**
 * @template Row @param {string} key @param {string} title @param {string} help @param {(row: Row) => number | undefined} value
 * @returns {Column<Row>}
 */
function figureColumn(key, title, help, value) {
  return { key, title, help, value: (row) => value(row) ?? 0, cell: (row) => figure(value(row) ?? 0) };
}

/** @template Row @param {Model} model @param {(row: Row) => number} value @returns {Column<Row>} */
function shareColumn(model, value) {
  const help = model.raw.run ? "Of the run's cycles" : REPORT.classic ? "Of one pass" : "Of the estimated cycles";
  return { key: "share", title: "Share", help, value, cell: (row) => shareMeter(value(row), model.whole) };
}

/** @template Row @param {(row: Row) => Causes | undefined} causes @param {(row: Row) => number} cycles @returns {Column<Row>} */
function causesColumn(causes, cycles) {
  const worstShare = (/** @type {Causes} */ all, /** @type {number} */ whole) => (all[worstStall(all)?.key ?? ""] ?? 0) / (whole || 1);
  return { key: "causes", title: "Causes", help: "Sorts by the share of the worst stall", isText: true,
    value: (row) => worstShare(causes(row) ?? {}, cycles(row)), cell: (row) => causeBar(causes(row) ?? {}) };
}

/** @param {boolean} isSo */
function neverRan(isSo) {
  return isSo && tag("span", " ", tag("span.badge", "never ran"));
}

/** @param {Model} model @returns {Column<Routine>[]} */
function functionFigures({ raw }) {
  if (raw.run) {
    return [
      figureColumn("self", "Self", "Cycles of all its calls, without its callees", (f) => f.run?.self),
      figureColumn("inclusive", "Inclusive", "With its callees", (f) => f.run?.inclusive),
      figureColumn("calls", "Calls", "In the run", (f) => f.run?.calls),
      figureColumn("instructions", "Instructions", "That it ran itself", (f) => f.run?.instructions),
      causesColumn((f) => f.run?.causes, selfCycles),
    ];
  }
  /** @type {Column<Routine>[]} */
  const pass = [
    figureColumn("cycles", "One pass", "Cycles with every instruction once", (f) => f.cycles),
    { key: "cpi", title: "CPI", help: "Cycles per instruction", value: (f) => f.cycles_per_instruction, cell: (f) => f.cycles_per_instruction.toFixed(2) },
    { key: "dual", title: "Dual", help: "Dual-issue rate", value: (f) => f.dual_issue_rate, cell: (f) => percent(f.dual_issue_rate, 1, 0) },
    causesColumn((f) => f.causes, (f) => f.cycles),
  ];
  const of = (/** @type {Routine} */ routine) => /** @type {Estimate} */ (routine.estimate);
  return REPORT.classic ? pass : [
    figureColumn("self", "Self", "Estimated cycles of all its calls, without its callees", selfCycles),
    { key: "inclusive", title: "Inclusive", help: "With its callees", value: (f) => of(f).total_inclusive,
      cell: (f) => estimated(of(f).total_inclusive, of(f).lower) },
    figureColumn("calls", "Calls", "Estimated", (f) => of(f).calls),
    { key: "counts", title: "Counts", isText: true, value: (f) => of(f).total_basis, cell: (f) => basisBadge(of(f).total_basis) },
    ...pass,
  ];
}

/** @param {Model} model @returns {SortableTable<Routine>} */
function functionTable(model) {
  return new SortableTable("sort", [
    shareColumn(model, selfCycles),
    { key: "name", title: "Function", isText: true, value: (f) => f.display_name,
      cell: (f) => [link(routineRoute(model, f), f.display_name), neverRan(f.run?.instructions === 0), !f.run && f.problem && tag("span.note", ` ${f.problem}`)] },
    ...functionFigures(model),
  ], model.raw.functions, 8);
}

/** @param {Model} model @returns {Column<Loop>[]} */
function loopFigures(model) {
  const steady = (/** @type {Loop} */ loop) => (loop.problem ? "?" : figure(loop.cycles_per_iteration));
  if (model.raw.run) {
    return [
      figureColumn("cycles", "Cycles", "With its inner loops, without its callees", loopCycles),
      figureColumn("entries", "Entries", "How often it was entered", (loop) => loop.run?.entries),
      figureColumn("trips", "Trips", "Iterations for each entry, on average", (loop) => loop.run?.trips),
      figureColumn("iteration", "Per iteration", "In the run, on average", (loop) => loop.run?.cycles_per_iteration),
      { key: "steady", title: "Steady", help: "An iteration along the likely path, with inner loops once", value: (loop) => loop.cycles_per_iteration ?? 0,
        cell: (loop) => link(loop.problem ? undefined : routineRoute(model, model.instructions[loop.header].routine, loop), steady(loop)) },
      causesColumn((loop) => loop.run?.causes, loopCycles),
    ];
  }
  const bound = (/** @type {Loop} */ loop) => (loop.problem ? 0 : loop.bounds[loop.binding]);
  return [
    { key: "trips", title: "Trips", value: (loop) => loop.trips, cell: (loop) => [figure(loop.trips), " ", basisBadge(loop.trips_basis)] },
    { key: "cycles", title: "Per iteration", value: (loop) => loop.cycles_per_iteration ?? 0, cell: (loop) => tag("b", steady(loop)) },
    { key: "bound", title: "Bound", help: "No order of these instructions takes fewer cycles", isText: true, value: bound,
      cell: (loop) => !loop.problem && [figure(bound(loop)), tag("span.note", ` ${loop.binding}`)] },
    { key: "causes", title: "Causes; ▲ the bound", help: "Sorts by the room for gain", isText: true,
      value: (loop) => (loop.problem ? 0 : 1 - bound(loop) / loop.cycles_per_iteration),
      cell: (loop) => (loop.problem ? `Not timed: ${loop.problem}`
        : element("div.bounded", { style: `--bound:${percent(bound(loop), loop.cycles_per_iteration)}` }, causeBar(loop.causes))) },
  ];
}

/** @param {Model} model @returns {SortableTable<Loop>} */
function loopTable(model) {
  const name = (/** @type {Loop} */ loop) => `${loop.name} in ${model.instructions[loop.header].routine.display_name}`;
  const remarks = (/** @type {Loop} */ loop) => (loop.run
    ? [loop.run.callee_cycles > 0 && `, and ${figure(loop.run.callee_cycles)} in calls`, neverRan(!loop.run.instructions)]
    : [loop.is_fallback && ", only if pointers overlap", loop.has_inner_loops && ", inner loops once",
      loop.has_calls && ", without callees", loop.may_block && ", may block"]);
  return new SortableTable("loops", [
    shareColumn(model, loopCycles),
    { key: "name", title: "Loop", isText: true, value: name,
      cell: (loop) => [link(loopRoute(model, loop), name(loop)), tag("span.note", ` ${placeOfLoop(model, loop)}`, remarks(loop))] },
    ...loopFigures(model),
  ], [...model.loops.values()], 6);
}

/** @param {Model} model @returns {Column<Line>[]} */
function lineFigures({ raw }) {
  if (raw.run) {
    return [
      figureColumn("cycles", "Cycles", "In the run, without callees", (line) => line.cost.cycles),
      figureColumn("count", "Runs", "Of its busiest instruction", (line) => line.cost.count),
      figureColumn("made", "Made wait", "Cycles that instructions waited for its results", (line) => line.cost.madeWait),
      causesColumn((line) => line.cost.causes, (line) => line.cost.cycles),
    ];
  }
  const pass = linesOfChart(raw.pass);
  return [
    figureColumn("cycles", "One pass", "Cycles with every instruction once", (line) => pass.get(line.id)?.cycles),
    figureColumn("waited", "Waited", "For operands, in one pass", (line) => pass.get(line.id)?.waited),
    figureColumn("made", "Made wait", "Cycles that instructions waited for its results, in one pass", (line) => pass.get(line.id)?.madeWait),
  ];
}

/** @param {Model} model @returns {SortableTable<Line>} */
function lineTable(model) {
  const lines = [...model.lines.values()];
  const name = (/** @type {Line} */ line) => line.label || shortPlace(line.place);
  /** @type {Column<Line>} */
  const callees = { key: "callees", title: "In calls", help: "The cycles of the functions that it calls",
    value: (line) => line.calleeCycles, cell: (line) => line.calleeCycles > 0 && figure(line.calleeCycles) };
  return new SortableTable("lines", [
    shareColumn(model, (line) => line.cost.cycles),
    { key: "line", title: "Line", isText: true, value: name, cell: (line) => [link(lineRoute(model, line), name(line)), " ",
      line.number > 0 && tag("code", highlighted(line.row?.text.trim() ?? "")), line.inlining && tag("span.note", ` ${line.inlining}`)] },
    ...(lines.some((line) => line.calleeCycles) ? [callees] : []),
    ...lineFigures(model),
  ], lines, 8);
}
