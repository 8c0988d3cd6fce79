// The part of the address after "#" says all that is shown. It names code by function and offset, with a stamp of
// that code, so that a link made for another build of the program is found out.

/** A change to a route that forgets the place in the code. @type {Route} */
const NO_PLACE = { function: "", scope: "", at: "", turn: "", line: "", stamp: "", loop: "" };

/** @returns {Route} */
function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Route} route */
function addressOf(route) {
  return `#${new URLSearchParams(/** @type {string[][]} */ (Object.entries(route).filter(([, value]) => value)))}`;
}

/** Records a change that is already on the screen. @param {Route} change */
function record(change) {
  history.replaceState(history.state, "", addressOf({ ...currentRoute(), ...change }));
}

/** Shows a change, without a step in the history. @param {Route} change */
function select(change) {
  record(change);
  dispatchEvent(new Event("routechange"));
}

/** Goes somewhere, as a step in the history. @param {Route} change */
function navigate(change) {
  history.pushState(null, "", addressOf({ ...currentRoute(), ...change }));
  dispatchEvent(new Event("routejump"));
}

/** @param {Route | undefined} change @returns {Attributes} */
function linkAttributes(change) {
  if (!change) return {};
  return { href: addressOf({ input: currentRoute().input, ...change }), click: (event) => {
    const { ctrlKey, metaKey, shiftKey } = /** @type {MouseEvent} */ (event);
    if (ctrlKey || metaKey || shiftKey) return;
    event.preventDefault();
    navigate(change);
  } };
}

/** Plain text, if there is nowhere to go. @param {Route | undefined} change @param {...(Child | Child[])} children */
function link(change, ...children) {
  return element(change ? "a" : "span", linkAttributes(change), ...children);
}

/** A name, and its rank among those that are the same if it is not the first. @param {string[]} names */
function uniqueNames(names) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return names.map((name) => {
    const rank = (seen.get(name) ?? 0) + 1;
    seen.set(name, rank);
    return rank > 1 ? `${name}#${rank}` : name;
  });
}

/** Compilers number their labels anew with each build, so those do not count. @param {Model} model @param {Routine} routine @param {Line} [line] */
function stampOf(model, routine, line) {
  routine.stamp ??= digest(model.instructions.slice(routine.first, routine.first + routine.instruction_count)
    .map(({ mnemonic, operands }) => `${mnemonic} ${operands.replace(/\.L\w+/g, "")}`).join());
  return line ? digest(routine.stamp + line.row?.text) : routine.stamp;
}

/** @param {Instruction} instruction */
function offsetOf({ address, routine }) {
  return hex(address - routine.address);
}

/**
 * @param {Model} model @param {Routine} routine @param {ScopeKey | Loop} [scope] a loop is one of this function
 * @returns {Route}
 */
function routineRoute(model, routine, scope) {
  const isLoop = typeof scope === "object";
  return { ...NO_PLACE, view: "code", function: routine.display_name,
    scope: isLoop ? offsetOf(model.instructions[scope.header]) : scope ?? "", stamp: isLoop ? stampOf(model, routine) : "" };
}

/** Without a run, an instruction is best seen in its loop. @param {Model} model @param {Instruction} instruction @returns {Route} */
function instructionRoute(model, instruction, /** @type {ScopeKey | Loop} */ scope = model.raw.run ? "run" : loopThrough(instruction) ?? "pass") {
  return { ...routineRoute(model, instruction.routine, scope), at: offsetOf(instruction), stamp: stampOf(model, instruction.routine) };
}

/** @param {Model} model @param {Loop} loop */
function loopRoute(model, loop) {
  const header = model.instructions[loop.header];
  return loop.problem || loop.run ? instructionRoute(model, header) : routineRoute(model, header.routine, loop);
}

/** @param {Scope} scope */
function nameOfScope({ key, loop }) {
  return loop ?? /** @type {ScopeKey} */ (key);
}

/** @param {Model} model @param {Scope} scope @param {Step} step @returns {Route} */
function stepRoute(model, scope, step) {
  const repeats = scope.key !== "pass" && scope.key !== "run";
  const turn = repeats ? scope.steps.filter(({ instruction }) => instruction === step.instruction).indexOf(step) : 0;
  return { ...instructionRoute(model, step.instruction, nameOfScope(scope)), turn: turn ? String(turn) : "" };
}

/** @param {Model} model @param {Line} line @param {Routine} [routine] @param {ScopeKey | Loop} [scope] @returns {Route} */
function lineRoute(model, line, routine = line.instructions[0].routine, scope) {
  return { ...routineRoute(model, routine, scope), line: line.place, stamp: stampOf(model, routine, line) };
}

/** What a route selects. If that is not in this build, the function at most, and why. @param {Model} model @param {Route} route @returns {Focus} */
function focusOf(model, route) {
  const routine = model.raw.functions.find(({ display_name: shown, name }) => shown === route.function || name === route.function);
  const line = route.line ? (routine ? [...model.lines.values()].filter((l) => l.instructions.some((i) => i.routine === routine)) : [...model.lines.values()])
    .find(({ place }) => place === route.line) : undefined;
  const gone = (/** @type {string} */ why) => ({ scope: scopeOf(model), routine, gone: why });
  if (route.function && !routine) return gone(`there is no function ${route.function} here`);
  if (route.line && !line) return gone(`${route.line} has no code here`);
  const isInLoop = route.scope?.startsWith("0x");
  if (route.loop || ((route.at || isInLoop || route.stamp) && (!routine || route.stamp !== stampOf(model, routine, line)))) {
    return gone(routine ? `${routine.display_name} has changed` : "it names code by number");
  }
  /** @type {ScopeKey[]} */
  const keys = ["pass", "stretch", "trace", ...(model.raw.run ? /** @type {const} */ (["run"]) : [])];
  const named = isInLoop ? routine?.loops.find((loop) => offsetOf(model.instructions[loop.header]) === route.scope) : keys.find((key) => key === route.scope);
  const scope = scopeOf(model, named);
  const step = scope.steps.filter(({ instruction }) => instruction.routine === routine && offsetOf(instruction) === route.at)[Number(route.turn ?? 0)];
  if ((route.scope && (!named || !scope.steps.length)) || (route.at && !step)) return gone("this page has no such chart");
  return { scope, routine, step, line: step?.instruction.line ?? line };
}

/** The worst stall of the costliest innermost loop, or else the costliest function. @param {Model} model @returns {Route} */
function hottestRoute(model) {
  const routine = highest(model.raw.functions, selfCycles);
  if (!routine) return {};
  if (model.raw.run) {
    const code = model.instructions.slice(routine.first, routine.first + routine.instruction_count);
    return instructionRoute(model, highest(code, ({ run }) => run?.cycles ?? 0) ?? code[0]);
  }
  const loop = highest([...model.loops.values()].filter((l) => !l.problem && !l.has_inner_loops), loopCycles);
  if (!loop) return routineRoute(model, routine);
  const scope = scopeOf(model, loop);
  return stepRoute(model, scope, highest(scope.steps, ({ start, end }) => end - start) ?? scope.steps[0]);
}
