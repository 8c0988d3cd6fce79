// The code view: shows what a route selects in the pipes, both panes and the inspector.

class CodeView {
  constructor() {
    this.source = new VirtualList(byId("source"));
    this.assembly = new VirtualList(byId("assembly"));
    this.pipes = new Pipes((step) => this.selectStep(step));
    /** `anchor` is the step that is selected or, failing that, was brought into view. @type {{ model: Model, focus: Focus, anchor: Step } | undefined} */
    this.shown = undefined;
    makeSplitters();
  }

  /** @param {Step | undefined} step */
  selectStep(step) {
    if (step && this.shown) select(stepRoute(this.shown.model, this.shown.focus.scope, step));
  }

  /** Stays in the scope and the function, if they have the line. @param {Line | undefined} line */
  selectLine(line) {
    if (!line || !this.shown) return;
    const { model, focus: { scope }, anchor } = this.shown;
    const steps = scope.steps.filter(({ instruction }) => instruction.line === line);
    const step = steps.find(({ instruction }) => instruction.routine === anchor.instruction.routine) ?? steps.at(0);
    select(lineRoute(model, line, step?.instruction.routine, step && nameOfScope(scope)));
  }

  /** Gives why the route's place is gone, if it is. @param {Model} model @param {Route} route */
  show(model, route) {
    const focus = focusOf(model, route);
    const { scope, line, routine } = focus;
    const anchor = focus.step ?? scope.steps.find(({ instruction }) =>
      (!line || instruction.line === line) && (!routine || instruction.routine === routine)) ?? scope.steps.at(0);
    if (scope !== this.shown?.focus.scope) {
      byId("source").classList.toggle("assembly", model.raw.text !== undefined);
      this.source.load(sourceContent(model, scope, (chosen) => this.selectLine(chosen)));
      this.assembly.load(assemblyContent(scope, (step) => this.selectStep(step)));
    }
    this.shown = anchor && { model, focus, anchor };
    if (!anchor) return focus.gone;
    const { row } = line ?? anchor.instruction.line;
    // The panes come last: the height of the rest decides how many rows they have room for.
    fill(byId("source-problem"), withOptions(row?.problem ?? "")).hidden = !row?.problem;
    this.showScopes(model, focus, anchor.instruction);
    showInspector(model, focus, anchor.instruction);
    this.pipes.show(focus, route, anchor);
    if (scope.key === "run") showLegend(({ key, when }) => when !== "issue" && model.raw.run?.causes[key]);
    const producer = scope.key === "run" ? undefined : focus.step?.producer?.instruction.line;
    this.source.show((i) => {
      const own = model.source[i].line;
      return !own ? [] : own === line ? ["selected"] : own === producer ? ["producer"] : [];
    }, row?.index);
    this.assembly.show((i) => {
      const step = scope.rows[i];
      return "heading" in step ? [] : marksOf(focus, step);
    }, anchor.row);
    return focus.gone;
  }

  /** After a jump the keys go on from the instruction, which a small window scrolls to. */
  takeFocus() {
    this.assembly.viewport.focus({ preventScroll: true });
    byId("inspector").scrollTop = 0;
    document.getElementById(`assembly-${this.shown?.anchor.row}`)?.scrollIntoView({ block: "nearest" });
    this.assembly.viewport.scrollLeft = 0;
  }

  /** The same selection in another scope, as far as that has it. @param {Model} model @param {Focus} focus @param {Instruction} near @param {ScopeKey | Loop} to */
  carriedTo(model, { step, line }, near, to) {
    const holds = (/** @type {Instruction} */ instruction) => (typeof to === "object" ? isOnPath(to, instruction)
      : to === "pass" || to === "run" || scopeOf(model, to).steps.some((other) => other.instruction === instruction));
    if (step && holds(step.instruction)) return instructionRoute(model, step.instruction, to);
    if (line?.instructions.some((instruction) => instruction.routine === near.routine && holds(instruction))) return lineRoute(model, line, near.routine, to);
    return routineRoute(model, near.routine, to);
  }

  /** @param {Model} model @param {Focus} focus @param {Instruction} near */
  showScopes(model, focus, near) {
    const { raw } = model;
    /** @param {ScopeKey | Loop} to @param {...Child} children */
    const tab = (to, ...children) =>
      element("a", { ...linkAttributes(this.carriedTo(model, focus, near, to)), "aria-current": to === nameOfScope(focus.scope) }, children);
    const scopes = fill(byId("scopes"), raw.run && tab("run", "Run"), raw.trace_chart.steps.length > 0 && tab("trace", "Trace"), tab("pass", "One pass"),
      near.routine.loops.map((loop) => !loop.problem && tab(loop, `Loop ${loop.name} · `, tag("b", counted(loop.cycles_per_iteration, "cycle")))),
      raw.stretch_chart.steps.length > 0 && tab("stretch", "Stretch"));
    const current = /** @type {HTMLElement} */ (scopes.querySelector("[aria-current=true]"));
    scopes.scrollTop = current.offsetTop - scopes.offsetTop - current.offsetHeight;
  }

  /** @returns {Actions} */
  get actions() {
    if (!this.shown) return {};
    const { model, focus, anchor } = this.shown;
    const { scope, step, line } = focus;
    const near = anchor.instruction;
    /** @param {number} by @param {(step: Step) => unknown} isWanted */
    const seek = (by, isWanted) => {
      let index = step ? step.index + by : anchor.index;
      while (scope.steps[index] && !isWanted(scope.steps[index])) index += by;
      return scope.steps[index];
    };
    const go = (/** @type {number} */ by, /** @type {(step: Step) => unknown} */ isWanted) => () => this.selectStep(seek(by, isWanted));
    const move = (/** @type {number} */ by) => () => {
      if (document.activeElement !== this.source.viewport) return this.selectStep(seek(by, () => true));
      const lines = model.source.flatMap((row) => row.line ?? []);
      return this.selectLine(line ? lines[lines.indexOf(line) + by] : near.line);
    };
    const stalls = (/** @type {Step} */ next) => (scope.key === "run" ? worstStall(next.instruction.run?.causes ?? {}) : next.stalls.length);
    const isCritical = (/** @type {Step} */ next) => next.chainCycles >= 0;
    const isOfLine = (/** @type {Step} */ next) => next.instruction.line === near.line;
    const outside = model.raw.run ? "run" : "pass";
    return {
      j: move(1), k: move(-1), ...(document.activeElement === byId("inspector") ? {} : { ArrowDown: move(1), ArrowUp: move(-1) }),
      n: go(1, stalls), N: go(-1, stalls),
      i: () => this.selectStep(seek(1, isOfLine) ?? scope.steps.find(isOfLine)),
      l: () => select(this.carriedTo(model, focus, near, scope.loop ? outside : loopThrough(near) ?? outside)),
      Escape: () => select(routineRoute(model, near.routine, nameOfScope(scope))),
      ...(scope.key === "run" ? {} : { c: go(1, isCritical), C: go(-1, isCritical), p: () => this.selectStep(step?.producer), ...this.pipes.axis.actions }),
    };
  }
}
