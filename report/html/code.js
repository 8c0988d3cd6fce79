// The code view: finds what a route selects, and shows it in the timeline, both panes and the inspector.

const LOOP_TABS = 5;

/** By name, unless another function has it too. @param {Model} model @param {Routine} routine @returns {Route} */
function routineRoute(model, routine) {
  return { view: "code", function: model.routines.get(routine.name) === routine ? routine.name : `#${routine.id}` };
}

/** @param {Loop} loop @returns {Route} */
function loopRoute(loop) {
  return loop.problem ? { view: "code", at: String(loop.header) } : { view: "code", loop: String(loop.id) };
}

/** In its loop, if it has one. @param {Instruction} instruction @returns {Route} */
function instructionRoute(instruction) {
  return { view: "code", loop: loopThrough(instruction)?.id.toString(), at: String(instruction.id) };
}

/** @param {Scope} scope @param {Step} step @returns {Route} */
function stepRoute({ key, loop }, step) {
  const turn = loop ? Math.floor(step.index / loop.instruction_count) : 0;
  return { view: "code", loop: key, at: String(step.instruction.id), turn: turn ? String(turn) : undefined };
}

/** The worst stall of the costliest innermost loop, or else the costliest function. @param {Model} model @returns {Route} */
function hottestRoute(model) {
  const loop = highest([...model.loops.values()].filter((l) => !l.problem && !l.has_inner_loops), (l) => l.estimated_cycles);
  const routine = highest(model.raw.functions, (f) => f.estimate?.total_self ?? f.cycles);
  if (!loop) return routine ? routineRoute(model, routine) : { view: "code" };
  const scope = scopeOf(model, String(loop.id));
  return stepRoute(scope, highest(scope.steps, (step) => step.stallCycles) ?? scope.steps[0]);
}

/** @param {Scope} scope @param {Step | undefined} step */
function selectStep(scope, step) {
  if (step) replaceRoute(stepRoute(scope, step));
}

/** @param {Model} model @param {Focus} focus @param {SourceRow | undefined} line */
function selectLine(model, { scope }, line) {
  if (!line) return;
  const isInScope = scope.steps.some((step) => step.instruction.line === line);
  replaceRoute({ view: "code", loop: (isInScope ? scope : scopeOf(model, "")).key, line: line.place });
}

/** @param {Model} model @param {Route} route @returns {Focus} */
function focusOf(model, route) {
  const scope = scopeOf(model, route.loop ?? "");
  const turns = route.at ? scope.steps.filter((step) => step.instruction.id === Number(route.at)) : [];
  const step = turns[Number(route.turn)] ?? turns[0];
  if (step) return { scope, step, line: step.instruction.line, chain: criticalChain(scope, step) };
  return { scope, line: route.line ? model.source.find((row) => row.place === route.line) : undefined, chain: [] };
}

class CodeView {
  constructor() {
    this.source = new VirtualList(byId("source"));
    this.assembly = new VirtualList(byId("assembly"));
    this.timeline = new Timeline((step) => this.focus && selectStep(this.focus.scope, step));
    /** @type {Focus | undefined} */
    this.focus = undefined;
    /** The step that is selected or, failing that, was brought into view. @type {Step | undefined} */
    this.anchor = undefined;
  }

  /** @param {Model} model @param {Route} route */
  show(model, route) {
    const focus = (this.focus = focusOf(model, route));
    const { scope, line } = focus;
    const named = route.function && model.routines.get(route.function);
    const anchor = (this.anchor = focus.step ??
      scope.steps.find(({ instruction }) => (line ? instruction.line === line : instruction.routine === named)) ?? scope.steps.at(0));
    const chain = new Set(focus.chain);
    this.showScopes(model, focus, anchor);
    // These two first: their height decides how many rows the panes have room for.
    showInspector(model, focus, anchor?.instruction.routine);
    this.timeline.show(focus, anchor);
    this.source.show(model.source.length, (i) => sourceRow(model, focus, model.source[i]), (line ?? anchor?.instruction.line)?.index);
    this.assembly.show(scope.rows.length, (i) => assemblyRow(focus, chain, scope.rows[i]), anchor?.row);
  }

  /** @param {Model} model @param {Focus} focus @param {Step | undefined} anchor */
  showScopes(model, { scope }, anchor) {
    /** @param {string} key @param {Route} route @param {...Child} children */
    const tab = (key, route, ...children) => element("a", { href: addressOf(route), "aria-current": key === scope.key }, children);
    const around = scope.loop ?? (anchor && loopThrough(anchor.instruction));
    const loops = (anchor?.instruction.routine.loops ?? []).filter((loop) => !loop.problem)
      .sort((a, b) => b.estimated_cycles - a.estimated_cycles).filter((loop, rank) => rank < LOOP_TABS || loop === around);
    fill(byId("scopes"), tab("", { view: "code", at: anchor?.instruction.id.toString() }, "One pass"),
      loops.sort((a, b) => a.id - b.id).map((loop) =>
        tab(String(loop.id), loopRoute(loop), `Loop ${loop.name} · `, tag("b", counted(loop.cycles_per_iteration, "cycle")))),
      model.raw.stretch && tab("stretch", { view: "code", loop: "stretch" }, "Stretch"));
  }

  /** Acts on a key, and says whether it has a meaning here. @param {Model} model @param {string} key */
  press(model, key) {
    const { focus, anchor } = this;
    if (!focus || !anchor) return false;
    const { scope, step, line } = focus;
    /** @param {number} by @param {(step: Step) => unknown} isWanted */
    const seek = (by, isWanted) => {
      let index = step ? step.index + by : anchor.index;
      while (scope.steps[index] && !isWanted(scope.steps[index])) index += by;
      selectStep(scope, scope.steps[index]);
    };
    const move = (/** @type {number} */ by) => {
      if (document.activeElement !== this.source.viewport) return seek(by, () => true);
      const lines = model.source.filter((row) => row.cost);
      return selectLine(model, focus, line ? lines[lines.indexOf(line) + by] : anchor.instruction.line);
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      j: () => move(1), ArrowDown: () => move(1), k: () => move(-1), ArrowUp: () => move(-1),
      n: () => seek(1, (next) => next.stallCycles), N: () => seek(-1, (next) => next.stallCycles),
      p: () => selectStep(scope, step?.producer),
      l: () => replaceRoute(scope.key ? { view: "code", at: String(anchor.instruction.id) } : instructionRoute(anchor.instruction)),
      "+": () => this.timeline.zoom(1.5), "=": () => this.timeline.zoom(1.5), "-": () => this.timeline.zoom(1 / 1.5),
      Escape: () => replaceRoute(scope.key ? { view: "code", loop: scope.key } : routineRoute(model, anchor.instruction.routine)),
    };
    actions[key]?.();
    return key in actions;
  }
}
