// The rows of the source pane and the assembly pane.

/** A step's classes, which the timeline shares. @param {Focus} focus @param {Set<Step>} chain @param {Step} step */
function marksOf(focus, chain, step) {
  return [
    step === focus.step && ".selected",
    step === focus.step?.producer && ".producer",
    chain.has(step) && ".chained",
    focus.line && step.instruction.line === focus.line && (focus.step ? ".sibling" : ".marked"),
  ].filter(Boolean).join("");
}

/** @param {Model} model @param {Focus} focus @param {SourceRow} row */
function sourceRow(model, focus, row) {
  if (row.kind !== "line") return element(`div.row.${row.kind}`, { role: "presentation", title: row.text }, row.text || "⋯");
  const { cost } = row;
  const isProducer = row === focus.step?.producer?.instruction.line;
  const classes = `${cost ? ".costly" : ""}${row === focus.line ? ".selected" : ""}${isProducer ? ".producer" : ""}`;
  const click = () => cost && selectLine(model, focus, row);
  return element(`div.row${classes}`, { role: "option", "aria-selected": row === focus.line, "data-place": row.place, click },
    tag("span.estimate", cost && shareMeter(cost.estimated_cycles ?? cost.cycles, model.whole)),
    [cost?.cycles, cost?.waited, cost?.made_wait].map((cycles) => tag("span.figure", cycles ? figure(cycles) : cost && "·")),
    tag("span.number", row.number > 0 && String(row.number)),
    tag("code", highlighted(row.text, row.isComment)));
}

/** @param {Step} step */
function stallChips(step) {
  return step.stalls.map(({ cause, cycles }) => tag("span.chip", swatch(cause), tag("b", String(cycles)),
    cause.key === "dependency" && step.awaited >= 0 ? `for $${step.awaited}` : cause.name));
}

/** @param {Focus} focus @param {Set<Step>} chain @param {Scope["rows"][number]} row */
function assemblyRow(focus, chain, row) {
  if ("heading" in row) return element(row.isLabel ? "div.row.label" : "div.row.file", { role: "presentation" }, row.heading);
  const { instruction, paired } = row;
  const click = () => selectStep(focus.scope, row);
  return element(`div.row.costly${marksOf(focus, chain, row)}`, { role: "option", "aria-selected": row === focus.step, "data-id": instruction.id, click },
    tag("span.mark"),
    tag("span.issue", String(row.issue)),
    element(`span.pipe${paired ? `.pair${instruction.pipe}` : ""}`, { title: paired ? "Dual issue" : undefined }, instruction.pipe ? "odd" : "even"),
    statement(instruction), stallChips(row), instruction.mayBlock && tag("span.chip", "may block"));
}
