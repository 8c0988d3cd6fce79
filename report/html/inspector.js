// The panel that explains the selection, and the line, loop and function around it.

const CHAIN_SHOWN = 40;

/** @param {Model} model @param {Scope} scope @param {Step} step */
function stepLink(model, scope, step) {
  return link(stepRoute(model, scope, step), statement(step.instruction));
}

/** @type {Record<string, string>} */
const STALL_REASONS = {
  dependency: "It waits for an operand.",
  fp_conflict: "A 6-cycle floating-point instruction cannot issue right after a 7-cycle one.",
  hint_wait: "It waits until a hint has fetched its target.",
  fetch: "It waits for instructions to be fetched.",
  channel_retry: "It comes too soon after another channel access, and is tried again.",
  channel_read: "Reading the decrementer or a status from the MFC keeps both pipes from issuing.",
  double_precision: "Double precision keeps both pipes from issuing.",
  branch_miss: "What runs next was not fetched ahead.",
  dma_wait: "It waits for a transfer, or for the local store while a transfer uses it.",
  channel_wait: "It waits until its channel is ready.",
};

/** @param {Model} model @param {Scope} scope @param {Step} step @param {Cause} cause @returns {Child[]} */
function explainStall(model, scope, step, cause) {
  const { producer } = step;
  const hint = model.instructions[step.hint];
  if (cause.key === "dependency" && producer) {
    const { line, latency } = producer.instruction;
    return [`It waits for ${step.awaited} from `, tag("span.producer", stepLink(model, scope, producer)),
      line.number ? ` at ${shortPlace(line.place)}` : "", producer.index >= step.index && " in the iteration before",
      `, which takes ${counted(latency, "cycle")}.`];
  }
  const namesHint = hint && (cause.key === "hint_wait" || cause.key === "branch_miss");
  return [STALL_REASONS[cause.key], ...(namesHint ? [" The hint is ", link(instructionRoute(model, hint), statement(hint)), "."] : [])];
}

/** @param {Cause} cause @param {number} cycles @param {Child[]} why */
function reason(cause, cycles, why) {
  return tag("p.reason", swatch(cause), tag("b", `${counted(cycles, "cycle")} of ${cause.name}. `), why);
}

/** @param {Model} model @param {Instruction} instruction @param {Cost} run @returns {Child[]} */
function instructionInRun(model, instruction, run) {
  if (!run.count) return [tag("p", "It never ran.")];
  const isBranch = Boolean(instruction.flags & ROW_BRANCH);
  const loop = loopThrough(instruction);
  return [
    factList([["Ran", counted(run.count, "time")], ["Cycles", `${figure(run.cycles)}, ${percent(run.cycles, model.whole)}`],
      ["Taken", isBranch && figure(run.taken)], ["Missed", isBranch && figure(run.missed)], ["Made others wait", run.madeWait > 0 && figure(run.madeWait)]]),
    ...REPORT.causes.map((cause) => cause.when !== "issue" && run.causes[cause.key] > 0 && reason(cause, run.causes[cause.key], [STALL_REASONS[cause.key]])),
    tag("p", link(instructionRoute(model, instruction, loop ?? "pass"), `See it in the pipes, in ${loop ? "its loop's steady state" : "one pass"}`)),
  ];
}

/** @param {Model} model @param {Scope} scope @param {Step} step @returns {Child[]} */
function stepInChart(model, scope, step) {
  return [
    ...step.stalls.map(({ cause, cycles }) => reason(cause, cycles, explainStall(model, scope, step, cause))),
    !step.stalls.length && tag("p", "It loses no cycle."),
    scope.key !== "trace" && step.stalls.length > 0 && step.chainCycles < 0 && tag("p", "It is off the critical chain: a later instruction has to wait until after it anyway."),
    scope.key !== "trace" && Boolean(step.instruction.flags & ROW_MAY_BLOCK) && tag("p", "It may block on its channel for a time that is not counted here."),
  ];
}

/** @param {Model} model @param {Scope} scope @param {Step} step */
function stepSection(model, scope, step) {
  const { instruction } = step;
  const run = scope.key === "run" && instruction.run;
  return tag("section", tag("h2", statement(instruction)),
    tag("p.note", [hex(instruction.address), `latency ${instruction.latency}`, instruction.inlining,
      !run && step.flags & STEP_PAIRED && "dual issue", !run && step.flags & STEP_TAKEN && "taken"].filter(Boolean).join(" · ")),
    run ? instructionInRun(model, instruction, run) : stepInChart(model, scope, step),
    instruction.calls?.map((call) => tag("p", "It calls ", describeCall(model, call), ".")),
    model.raw.advice.filter((item) => item.instruction === instruction.id)
      .map((item) => tag("div.finding", tag("p", "Advice: ", item.problem, "."), cureLines(item))));
}

/** The whole chain of the loop, the stretch or the function. @param {Model} model @param {Focus} focus @param {Routine} routine */
function chainSection(model, { scope, step }, routine) {
  const chain = scope.steps.filter(({ chainCycles, instruction }) => chainCycles >= 0 && (scope.key !== "pass" || instruction.routine === routine));
  if (!chain.length || scope.key === "run") return undefined;
  const { loop } = scope;
  const whole = loop && loop.period > 1 ? `${counted(loop.period, "iteration")} of ${counted(loop.cycles_per_iteration, "cycle")}`
    : counted(loop?.cycles_per_iteration ?? (scope.key === "pass" ? routine.cycles : model.raw.stretch?.cycles ?? 0), "cycle");
  return element("section", { id: "chain" }, tag("h2", `Critical chain: ${whole}`),
    tag("p.note", "Each waits for a result of the one before, or issues in order behind it."),
    pagedList("ol.chain", chain, CHAIN_SHOWN, (member) =>
      tag(member === step ? "li.selected" : "li", stepLink(model, scope, member), tag("span.note", member.awaited && `${member.awaited} `, tag("b", `+${member.chainCycles}`)))));
}

/** @param {Model} model @param {Focus} focus @param {Line} line */
function lineSection(model, { scope, step }, line) {
  const { cost } = line;
  const charted = scope.key === "run" ? undefined : scope.lines.get(line.id);
  const seen = new Set();
  const steps = scope.steps.filter(({ instruction }) => instruction.line === line && !seen.has(instruction) && seen.add(instruction));
  return element("section", { id: "line" }, element("h2", { title: line.place }, line.label || shortPlace(line.place)), line.inlining && tag("p.note", line.inlining),
    scope.key === "run" && cost.cycles > 0 && [causeBar(cost.causes), causeLegend(cost.causes, cost.cycles)],
    factList([
      [{ loop: "An iteration", pass: "One pass", stretch: "In the stretch", trace: "In the trace", run: "" }[scope.key], charted && counted(charted.cycles, "cycle")],
      ["Waited for operands", charted && figure(charted.waited)],
      ["Made others wait", figure((charted ?? cost).madeWait)],
      [model.raw.run ? "In the run" : "Estimated", !REPORT.classic && `${figure(cost.cycles)}, ${percent(cost.cycles, model.whole)}`],
      ["In its calls", line.calleeCycles > 0 && figure(line.calleeCycles)],
    ]),
    steps.length > 1 && [tag("h3", `Its ${counted(steps.length, "instruction")} here`),
      pagedList("ol.chain", steps, 6, (member) => tag(member === step ? "li.selected" : "li", stepLink(model, scope, member)))]);
}

/** @param {Loop} loop */
function boundsChart(loop) {
  const names = { even: "Even pipe", odd: "Odd pipe", recurrence: "Recurrence" };
  const kinds = /** @type {BoundKind[]} */ (Object.keys(names));
  const held = loop.held_by !== loop.binding && tag("span.note", ` held by ${loop.held_by}`);
  return element("div.bounds", { id: "bounds" },
    tag("b", "Iteration", held), causeBar(loop.causes), tag("b", figure(loop.cycles_per_iteration)),
    kinds.flatMap((kind) => [
      tag(kind === loop.binding ? "b" : "span", names[kind], kind === loop.held_by && tag("span.note", " binds")),
      tag("div.track", element(kind === loop.binding ? "span.bound.binding" : "span.bound",
        { style: `width:${percent(loop.bounds[kind], loop.cycles_per_iteration)}` })),
      tag("span", figure(loop.bounds[kind])),
    ]));
}

/** @param {PathRun[]} path */
function pathList(path) {
  return pagedList("ul.plain", path, 4, (run) => tag("li", `${hex(run.first_address)}–${hex(run.last_address)}`));
}

/** @param {Model} model @param {Loop} loop */
function loopSection(model, loop) {
  const paths = loop.other_paths;
  const remarks = [
    loop.is_fallback && "It runs only if the pointers that the optimizer tests overlap. The estimate assumes that they do not.",
    loop.has_inner_loops && "Each inner loop is passed through once.",
    loop.has_calls && "The functions that it calls are not in these cycles.",
    loop.may_block && "Time spent blocked on a channel is not counted.",
    loop.has_side_entry && "It can also be entered in the middle.",
    loop.hint_varies && "The hint that it is entered with depends on the way there.",
  ];
  const recurrence = loop.critical_chain.map((id) => model.instructions[id]);
  return tag("section", tag("h2", `Loop ${loop.name} against its bounds`), boundsChart(loop),
    causeLegend(loop.causes, loop.cycles_per_iteration),
    factList([
      ["Trips", [figure(loop.trips), " ", basisBadge(loop.trips_basis)]],
      ["First iteration", figure(loop.first_iteration)],
      ["Last, with the exit", loop.last_iteration !== null && figure(loop.last_iteration)],
      ["Moved by one word", figure(loop.moved_one_word)],
      ["Moved by half a line", figure(loop.moved_half_line)],
      ["Repeats after", loop.period > 1 && counted(loop.period, "iteration")],
      [paths?.all_tried ? "All paths" : "Paths tried", paths && `${figure(paths.cheapest.cycles)} to ${figure(paths.dearest.cycles)}`],
      ["Timed path", pathList(loop.path)],
    ]),
    remarks.map((remark) => remark && tag("p.note", remark)),
    recurrence.length > 0 && [
      tag("h3", `Longest recurrence, over ${counted(loop.chain_iterations, "iteration")}`),
      pagedList("ol.chain", recurrence, CHAIN_SHOWN, (member) => tag("li", link(instructionRoute(model, member, loop), statement(member)))),
    ]);
}

/** @param {Loop} loop @param {LoopRun} run */
function loopInRunSection(loop, run) {
  return element("section", { id: "loop" }, tag("h2", `Loop ${loop.name} in the run`), causeBar(run.causes), causeLegend(run.causes, run.cycles),
    factList([["Cycles", figure(run.cycles)], ["In its calls", run.callee_cycles > 0 && figure(run.callee_cycles)], ["Entries", figure(run.entries)],
      ["Trips, on average", figure(run.trips)], ["An iteration", counted(run.cycles_per_iteration, "cycle")]]));
}

/** @param {string} title @param {CallSite[]} calls @param {(call: CallSite) => Child} name */
function callList(title, calls, name) {
  return calls.length > 0 && tag(`div.${title.toLowerCase()}`, tag("h3", title), pagedList("ul.plain.calls", [...calls].sort((a, b) => b.cycles - a.cycles), 6, (call) =>
    tag("li", name(call), tag("span.note", call.recursive ? `${counted(call.count, "recursive call")}`
      : call.isKnown ? `${counted(call.cycles, "cycle")} in ${counted(call.count, "call")}` : "not counted"))));
}

/** @param {Routine} routine @returns {Child[]} */
function routineEstimate(routine) {
  const { estimate } = routine;
  return [causeBar(routine.causes), causeLegend(routine.causes, routine.cycles),
    factList([
      ["One pass", counted(routine.cycles, "cycle")],
      ["Instructions", figure(routine.instruction_count)],
      ["One call, self", estimate && !routine.run && [figure(estimate.self), " ", basisBadge(estimate.self_basis)]],
      ["With callees", estimate && !routine.run && [estimated(estimate.inclusive, estimate.lower), " ", basisBadge(estimate.inclusive_basis)]],
    ]),
    routine.problem && tag("p.note", routine.problem),
    ...routine.loops.map((loop) => loop.problem && tag("p.note", `Loop ${loop.name} was not timed: ${loop.problem}`))];
}

/** @param {Model} model @param {Scope} scope @param {Routine} routine */
function routineSection(model, scope, routine) {
  const run = scope.key !== "pass" && routine.run;
  return element("section", { id: "routine" }, tag("h2", routine.display_name, run && " in the run"),
    !run ? routineEstimate(routine) : !run.instructions ? tag("p", "It never ran.") : [causeBar(run.causes), causeLegend(run.causes, run.self),
      factList([["Calls", figure(run.calls)], ["Self", figure(run.self)], ["With callees", figure(run.inclusive)]])],
    callList("Callers", routine.callers, ({ site }) => link(instructionRoute(model, site), site.routine.display_name)),
    callList("Callees", routine.callees, ({ callee, name }) => link(callee && routineRoute(model, callee), name ?? "an unknown function")));
}

/** @param {Model} model @param {Focus} focus @param {Instruction} near the selected instruction, or the first in view */
function showInspector(model, focus, near) {
  const { scope, step, line } = focus;
  const stretch = scope.key === "stretch" && model.raw.stretch;
  const loop = scope.loop ?? (scope.key === "run" ? near.loop : undefined);
  fill(byId("inspector"),
    step && stepSection(model, scope, step),
    line && lineSection(model, focus, line),
    loop?.run && loopInRunSection(loop, loop.run),
    scope.loop && loopSection(model, scope.loop),
    stretch && tag("section", tag("h2", `Stretch: ${counted(stretch.cycles, "cycle")}`), causeBar(stretch.causes),
      causeLegend(stretch.causes, stretch.cycles), factList([["Timed path", pathList(stretch.path)]])),
    scope.key === "trace" && model.raw.run?.trace_cut && tag("section", withOptions("The trace was cut at its limit; --trace=FIRST-LAST charts later cycles.")),
    !scope.loop && !stretch && routineSection(model, scope, near.routine),
    chainSection(model, focus, near.routine));
}
