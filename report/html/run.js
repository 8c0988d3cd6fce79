// What only a run has: how it ended, its mistakes in transfers, and what it printed.

const CLOCK_HERTZ = 3.2e9;

/** @param {number} cycles */
function duration(cycles) {
  const seconds = cycles / CLOCK_HERTZ;
  const [scale, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

/** @param {RunResult} run */
function endedWell({ end, status }) {
  return end === "returned" || (end === "exited" && status === 0);
}

/** @param {string} digits */
function quadword(digits) {
  return tag("code", digits.replace(/.{8}(?!$)/g, "$& "));
}

/** @param {Model} model @param {Traced} traced */
function backtraceList(model, { backtrace, frames_omitted: omitted }) {
  return tag("ol.backtrace", backtrace.map((frame, i) =>
    tag("li", Boolean(omitted) && i === backtrace.length - 1 && tag("p.note", `after ${counted(omitted ?? 0, "frame")} more`),
      tag("code", model.instructions[frame.instruction]?.routine.display_name ?? frame.function), " at ", placeLink(model, frame),
      i === 0 && model.instructions[frame.instruction] && tag("span", ": ", statement(model.instructions[frame.instruction])))));
}

/** @param {Model} model @param {RunResult} run */
function endCard(model, run) {
  const node = card("end", `${capital(run.message ?? run.end)}`, "the figures are those so far", backtraceList(model, run),
    run.registers.length > 0 && [tag("h3", "Registers"), factList(run.registers.map(({ register, value }) => [`$${register}`, quadword(value)]))]);
  node.classList.add("bad");
  return node;
}

/** @param {Model} model @param {RunResult} run */
function findingsCard(model, { findings }) {
  const node = card("findings", "Mistakes in transfers", "once for each place", pagedList("ul.plain", findings, 4, (finding) =>
    tag("li.finding", tag("p", placeLink(model, finding), " ", capital(finding.message), ".",
      finding.other && [" The transfer began at ", placeLink(model, finding.other), "."]), backtraceList(model, finding))));
  node.classList.add("bad");
  return node;
}

/** @param {RunResult} run */
function outputCard({ output, output_lost: lost, mail }) {
  return card("output", "What the program wrote", lost > 0 && `${counted(lost, "byte")} more were not kept`,
    output && element("pre", { tabindex: 0 }, output),
    mail.length > 0 && [tag("h3", "To its mailboxes"), element("pre", { tabindex: 0 }, mail.map(hex).join(" "))]);
}
