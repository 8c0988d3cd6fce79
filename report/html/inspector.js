// The panel that explains the selection, and the loop or function around it.

const CHAIN_SHOWN = 12;

/** @param {[string, Child | Child[]][]} facts those without a value are left out */
function factList(facts) {
  return tag("dl.facts", facts.flatMap(([name, value]) => (value ? [tag("dt", name), tag("dd", value)] : [])));
}

/** @param {Scope} scope @param {Step} step */
function stepLink(scope, step) {
  return link(stepRoute(scope, step), statement(step.instruction));
}

/** @param {Model} model @param {Scope} scope @param {Step} step @param {Cause} cause @returns {Child[]} */
function explainStall(model, scope, step, cause) {
  const { producer } = step;
  const hint = model.instructions[step.hint];
  if (cause.key === "dependency" && producer) {
    const { line, latency } = producer.instruction;
    return [`It waits for $${step.awaited} from `, tag("span.producer", stepLink(scope, producer)),
      line?.number ? ` at ${shortPlace(line.place)}` : "", producer.index >= step.index && " in the iteration before",
      `, which takes ${counted(latency, "cycle")}.`];
  }
  /** @type {Record<string, Child[]>} */
  const reasons = {
    dependency: [`It waits for $${step.awaited}.`],
    fp_conflict: ["A 6-cycle floating-point instruction cannot issue right after a 7-cycle one."],
    hint_wait: ["It waits until a hint has fetched its target."],
    fetch: ["It waits for instructions to be fetched."],
    channel_retry: ["It comes too soon after another channel access, and is tried again."],
    channel_read: ["Reading the decrementer or a status from the MFC keeps both pipes from issuing."],
    double_precision: ["Double precision keeps both pipes from issuing."],
    branch_miss: ["What runs next was not fetched ahead."],
  };
  const namesHint = hint && (cause.key === "hint_wait" || cause.key === "branch_miss");
  return [...reasons[cause.key], ...(namesHint ? [" The hint is ", link(instructionRoute(hint), statement(hint)), "."] : [])];
}

/** @param {Focus} focus @param {Step} step */
function chainList({ scope, chain }, step) {
  const first = clamp(chain.indexOf(step) - CHAIN_SHOWN / 2, 0, chain.length - CHAIN_SHOWN);
  return [
    tag("h3", "Critical chain", chain.length > CHAIN_SHOWN && ` (${CHAIN_SHOWN} of ${figure(chain.length)})`),
    element("ol.chain", { id: "chain" }, chain.slice(first, first + CHAIN_SHOWN).map((member) =>
      tag(member === step ? "li.selected" : "li", stepLink(scope, member), tag("span.note", `cycle ${member.issue}`)))),
  ];
}

/** @param {Model} model @param {Focus} focus @param {Step} step */
function stepSection(model, focus, step) {
  const { instruction } = step;
  const advice = model.raw.advice.filter((item) => item.instruction === instruction.id);
  return tag("section", tag("h2", statement(instruction)),
    tag("p.note", [hex(instruction.address), instruction.line?.number && shortPlace(instruction.line.place), `latency ${instruction.latency}`,
      step.paired && "dual issue", step.taken && "taken"].filter(Boolean).join(" · ")),
    step.stalls.map(({ cause, cycles }) => tag("p.reason", swatch(cause), tag("b", `${counted(cycles, "cycle")} of ${cause.name}. `),
      explainStall(model, focus.scope, step, cause))),
    !step.stalls.length && tag("p", "It loses no cycle."),
    instruction.mayBlock && tag("p", "It may block on its channel for a time that is not counted."),
    focus.chain.length > 0 && chainList(focus, step),
    advice.map(({ problem, cure }) => element("p.cure", { title: problem }, withOptions(cure))));
}

/** @param {Model} model @param {SourceRow} line @param {LineCost} cost */
function lineSection(model, line, cost) {
  return tag("section", tag("h2", cost.label ?? line.place), factList([
    ["One pass", counted(cost.cycles, "cycle")],
    ["Waited for operands", figure(cost.waited)],
    ["Made others wait", figure(cost.made_wait)],
    ["Estimated", cost.estimated_cycles !== undefined && `${figure(cost.estimated_cycles)}, ${percent(cost.estimated_cycles, model.whole)}`],
  ]));
}

/** @param {Loop} loop */
function boundsChart(loop) {
  const names = { even: "Even pipe", odd: "Odd pipe", recurrence: "Recurrence" };
  const kinds = /** @type {BoundKind[]} */ (Object.keys(names));
  return element("div.bounds", { id: "bounds" },
    tag("b", "Iteration"), causeBar(loop.causes), tag("b", figure(loop.cycles_per_iteration)),
    kinds.flatMap((kind) => [
      tag(kind === loop.binding ? "b" : "span", names[kind], kind === loop.binding && tag("span.note", " binds")),
      tag("div.track", element(kind === loop.binding ? "span.bound.binding" : "span.bound",
        { style: `width:${percent(loop.bounds[kind], loop.cycles_per_iteration)}` })),
      tag("span", figure(loop.bounds[kind])),
    ]));
}

/** @param {Run[]} path */
function describePath(path) {
  const MOST = 6;
  const runs = path.slice(0, MOST).map((run) => `${hex(run.first_address)}–${hex(run.last_address)}`);
  return runs.join(", ") + (path.length > MOST ? ", …" : "");
}

/** @param {Model} model @param {Loop} loop */
function loopSection(model, loop) {
  const paths = loop.other_paths;
  const remarks = [
    loop.has_inner_loops && "Each inner loop is passed through once.",
    loop.has_calls && "The functions that it calls are not in these cycles.",
    loop.may_block && "Time spent blocked on a channel is not counted.",
    loop.has_side_entry && "It can also be entered in the middle.",
    loop.hint_varies && "The hint that it is entered with depends on the way there.",
  ];
  const recurrence = loop.critical_chain.slice(0, CHAIN_SHOWN).map((id) => model.instructions[id]);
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
      ["Timed path", describePath(loop.path)],
    ]),
    remarks.map((remark) => remark && tag("p.note", remark)),
    recurrence.length > 0 && [
      tag("h3", `Longest recurrence, over ${counted(loop.chain_iterations, "iteration")}`),
      tag("ol.chain", recurrence.map((member) => tag("li", link({ view: "code", loop: String(loop.id), at: String(member.id) }, statement(member)))),
        loop.critical_chain.length > CHAIN_SHOWN && tag("li", `and ${figure(loop.critical_chain.length - CHAIN_SHOWN)} more`)),
    ]);
}

/** @param {Routine} routine */
function routineSection(routine) {
  const { estimate } = routine;
  return tag("section", tag("h2", routine.display_name), causeBar(routine.causes), causeLegend(routine.causes, routine.cycles),
    factList([
      ["One pass", counted(routine.cycles, "cycle")],
      ["Instructions", figure(routine.instruction_count)],
      ["One call, self", estimate && [figure(estimate.self), " ", basisBadge(estimate.self_basis)]],
      ["With callees", estimate && [estimated(estimate.inclusive, estimate.lower), " ", basisBadge(estimate.inclusive_basis)]],
      ["On no timed path", Boolean(estimate?.uncounted_instructions) && counted(estimate?.uncounted_instructions ?? 0, "instruction")],
    ]),
    routine.problem && tag("p.note", routine.problem),
    routine.loops.map((loop) => loop.problem && tag("p.note", `Loop ${loop.name} was not timed: ${loop.problem}`)));
}

/** @param {Model} model @param {Focus} focus @param {Routine | undefined} routine */
function showInspector(model, focus, routine) {
  const { scope, step, line } = focus;
  const stretch = scope.key === "stretch" && model.raw.stretch;
  fill(byId("inspector"),
    step ? stepSection(model, focus, step) : line?.cost && lineSection(model, line, line.cost),
    scope.loop ? loopSection(model, scope.loop)
      : stretch ? tag("section", tag("h2", `Stretch: ${counted(stretch.cycles, "cycle")}`), causeBar(stretch.causes),
        causeLegend(stretch.causes, stretch.cycles), factList([["Timed path", describePath(stretch.path)]]))
        : routine && routineSection(routine));
}
