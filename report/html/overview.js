// The overview: totals, advice, the flame graph, the costliest functions, loops and lines, and the caveats.

/** @param {string} title @param {Child} value @param {...Child} notes */
function tile(title, value, ...notes) {
  return tag("div.tile", tag("h2", title), tag("p.value", value), tag("p.note", notes));
}

/** @param {Model} model */
function filterNote({ raw, isFiltered }) {
  return isFiltered && element("p.note", { id: "filtered" }, withOptions(
    `--function selects ${figure(raw.functions.length)} of ${counted(raw.function_names.length, "function")}. ` +
    "The total, the shares and the flame graph hold only their own cycles; inclusive figures still count every callee."));
}

/** @param {Model} model @returns {(Child | Child[])[]} */
function staticTotals({ raw }) {
  const { estimate, stretch } = raw;
  return [
    tag("div.tiles",
      estimate && tile("Estimated cycles", estimated(estimate.cycles, estimate.lower), basisBadge(estimate.basis),
        estimate.basis === "none" ? "no trip count needed" : ` ${raw.basis_subject}`),
      tile("One pass", figure(raw.cycles), `cycles, ${counted(raw.instruction_count, "instruction")}`),
      tile("Stalled", percent(raw.stall_cycles, raw.cycles, 0), `${counted(raw.stall_cycles, "cycle")} of one pass`),
      tile("Dual issue", percent(raw.dual_issue_rate, 1, 0), `${raw.cycles_per_instruction.toFixed(2)} cycles per instruction`),
      stretch && tile("Stretch", link({ ...NO_PLACE, view: "code", scope: "stretch" }, figure(stretch.cycles)), "cycles from --from to --to")),
    causeBar(raw.causes), causeLegend(raw.causes, raw.cycles),
    estimate && estimate.lower.length > 0 && tag("p.note", `+ ${lowerReason(estimate.lower)}.`),
  ];
}

/** @param {Model} model @param {RunResult} run @returns {(Child | Child[])[]} */
function runTotals({ raw, whole, isFiltered }, run) {
  const worst = worstStall(run.causes);
  const isStretch = run.whole_instructions !== run.instructions;
  return [
    tag("div.tiles",
      tile(isFiltered ? "Cycles of the selected functions" : isStretch ? "Cycles in the stretch" : "Cycles in the run", figure(whole),
        isFiltered ? `of ${figure(run.cycles)} in the run, which the rest of this card is of` : `${duration(whole)} at 3.2 GHz`),
      tile("Instructions", figure(run.instructions), `${(run.cycles / (run.instructions || 1)).toFixed(2)} cycles per instruction`),
      worst && tile("Worst stall", percent(run.causes[worst.key], run.cycles, 0), worst.name),
      tile("End", capital(run.end.replace("_", " ").replace("dma", "DMA")),
        run.end === "returned" ? tag("span", "$3 = ", quadword(run.result)) : run.end === "exited" && `with status ${run.status}`)),
    causeBar(run.causes), causeLegend(run.causes, run.cycles),
    isStretch && tag("p.note", `Only the stretch is counted, which began ${counted(run.stretch_passes, "time")}. The whole run took ${counted(run.whole_cycles, "cycle")}.`),
    run.dma && tag("p.verdict", capital(run.dma.verdict), " ", link({ view: "timeline" }, "See the timeline")),
    raw.trace_chart.steps.length > 0 && tag("p.verdict", link({ ...NO_PLACE, view: "code", scope: "trace" }, "See the trace"), " of the instructions as they ran."),
  ];
}

/** Where the link names a line of C. @param {Model} model @param {Advice} item */
function assemblyPlace({ raw }, { source, line }) {
  return source && line ? tag("span.note", ` (${shortPlace(raw.path)}:${line})`) : "";
}

/** @param {Model} model */
function adviceCard(model) {
  const { advice, run } = model.raw;
  return card("advice", "Advice", run ? "by the cycles at stake in the run" : "by estimated cycles at stake", pagedList("ul.advice", advice, 3, (item) =>
    tag("li",
      tag("div.stake", item.estimated_cycles > 0 ? [tag("b", totalFigure(item.estimated_cycles)), item.estimated_cycles === 1 ? "cycle" : "cycles", basisBadge(item.basis)] : tag("b", "!")),
      tag("div", tag("p", placeLink(model, item), assemblyPlace(model, item), " ", item.problem), cureLines(item)))));
}

/** @param {Model} model */
function caveatsCard({ raw }) {
  const apart = raw.run ? ", for one pass and steady states" : "";
  /** @type {[string, string[]][]} */
  const groups = [
    ["Skipped", raw.skipped.map(({ name, reason }) => `${name}: ${reason}`)],
    ["The run", raw.run?.notes ?? []], ["Notes", raw.notes],
    ["Not analysed", raw.functions.filter((f) => f.problem).map((f) => `${f.display_name}: ${f.problem}`)],
    [`Assumed${apart}`, raw.assumptions], [`Not counted${apart}`, raw.not_counted],
  ];
  return card("caveats", "What these figures rest on", `they come from a model of the SPU; spu-timing ${REPORT.version}`,
    tag("div.columns", groups.map(([title, sentences]) =>
      sentences.length > 0 && tag("div", tag("h3", title), tag("ul", sentences.map((sentence) => tag("li", withOptions(sentence))))))));
}

class Overview {
  /** @param {Model} model */
  constructor(model) {
    const { raw } = model;
    const { run } = raw;
    this.model = model;
    this.flame = raw.flame.length > 1 ? new FlameGraph(model) : undefined;
    this.functions = functionTable(model);
    this.loops = loopTable(model);
    this.lines = lineTable(model);
    this.filter = /** @type {HTMLInputElement} */ (element("input", { id: "filter", type: "search", placeholder: "Find a function",
      "aria-label": "Find a function", input: () => select({ find: this.filter.value }) }));
    this.noMatch = element("p.note", { id: "no-match", role: "status" });
    /** @type {string | undefined} */
    this.wanted = undefined;
    const missing = raw.sources.filter(({ problem }) => problem).map(({ name, problem }) => `${name}: ${problem}.`);
    fill(byId("overview"),
      run && !endedWell(run) && endCard(model, run),
      run && run.findings.length > 0 && findingsCard(model, run),
      element("section.card", { id: "totals" }, ...(run ? runTotals(model, run) : staticTotals(model)), filterNote(model),
        missing.length > 0 && tag("details.note", tag("summary", withOptions(`The text of ${counted(missing.length, "source file")} is missing or doubtful; --source-dir says where to look.`)),
          missing.map((sentence) => tag("p", sentence)))),
      raw.advice.length > 0 && adviceCard(model),
      this.flame && card("flame", "Flame graph", run ? "the run's cycles, by its real stacks" : "estimated cycles of functions and their loops", this.flame.node),
      card("functions", "Functions", this.filter, this.functions.node, this.noMatch),
      model.loops.size > 0 && card("loops", "Loops", run ? "as they ran" : "in their steady state", this.loops.node),
      card("lines", "Source lines", "the line that stalls is seldom the one to change", this.lines.node),
      run && (run.output || run.mail.length > 0) && outputCard(run),
      caveatsCard(model));
  }

  /** Gives why the route's place is gone, if it is. @param {Route} route */
  show(route) {
    const { find = "" } = route;
    const rows = find === this.wanted ? this.functions.rows
      : this.model.raw.functions.filter((f) => `${f.display_name} ${f.name}`.toLowerCase().includes(find.toLowerCase()));
    this.wanted = find;
    if (this.filter.value !== find) this.filter.value = find;
    this.noMatch.textContent = find && !rows.length ? `No function has “${find}” in its name.` : "";
    this.functions.show(route, rows);
    this.loops.show(route);
    this.lines.show(route);
    return this.flame?.show(route) === false ? "the flame graph has no such frame" : undefined;
  }
}
