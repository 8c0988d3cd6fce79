// Turns the embedded rows into objects that refer to each other. Every cycle comes from the data.

/** @type {RawReport} */
const REPORT = JSON.parse(byId("data").textContent ?? "");

// As data.c has them.
const [ROW_MAY_BLOCK, ROW_NOP, ROW_BRANCH] = [1, 2, 4];
const [STEP_PAIRED, STEP_TAKEN] = [1, 2];

/** @param {number[]} row causes and their cycles in turn @returns {Causes} */
function causesOf(row) {
  /** @type {Causes} */
  const causes = {};
  for (let i = 0; i < row.length; i += 2) causes[REPORT.causes[row[i]].key] = row[i + 1];
  return causes;
}

/** @param {number[]} row @returns {Cost} */
function costOf([cycles, count, madeWait = 0, taken = 0, missed = 0, ...causes]) {
  return { cycles, count, madeWait, taken, missed, causes: causesOf(causes) };
}

/** The calls that each function makes and gets: a run's, or else the estimate's. @param {Model} model */
function linkCalls({ raw, instructions, routines }) {
  for (const caller of raw.functions) {
    const calls = caller.run?.callees ?? caller.calls.map((call) => ({ ...call, count: call.total_count, cycles: call.total_cycles }));
    for (const { instruction, callee, name, count, cycles, recursive } of calls) {
      const call = { site: instructions[instruction], callee: routines[callee ?? -1], name, count, cycles, recursive, isKnown: callee !== null };
      caller.callees.push(call);
      call.callee?.callers.push(call);
      (call.site.calls ??= []).push(call);
      call.site.line?.calls.push(call);
    }
  }
}

/** @param {Model} model @param {Partial<SourceRow>} row */
function addSourceRow({ source }, row) {
  source.push({ kind: "line", index: source.length, place: "", number: 0, text: "", ...row });
  const added = source[source.length - 1];
  if (added.line) Object.assign(added.line, { row: added, place: added.place, number: added.number });
  for (const call of added.line?.calls ?? []) source.push({ kind: "call", index: source.length, place: "", number: 0, text: "", call });
}

/** @param {Model} model */
function listSourceFiles(model) {
  for (const { name, problem, lines } of model.raw.sources) {
    addSourceRow(model, { kind: "file", text: name });
    let previous = lines[0][0] - 1;
    let isComment = false;
    for (const [number, text, line] of lines) {
      if (number !== previous + 1) {
        if (!problem) addSourceRow(model, { kind: "gap" });
        isComment = false;
      }
      addSourceRow(model, { place: `${name}:${number}`, number, text, isComment, line: model.lines.get(line),
        problem: problem ? `${name}: ${problem}` : undefined });
      isComment = endsInComment(text, isComment);
      previous = number;
    }
  }
}

/** @param {Model} model @param {string} text */
function listInputLines(model, text) {
  const { path } = model.raw;
  addSourceRow(model, { kind: "file", text: `${path} (no line information; -g gives source lines)` });
  let isComment = false;
  text.replace(/\n$/, "").split(/\r?\n/).forEach((line, index) => {
    addSourceRow(model, { place: `${path}:${index + 1}`, number: index + 1, text: line, isComment, line: model.lines.get(index + 1) });
    isComment = endsInComment(line, isComment);
  });
}

/** Labels, in a binary without line information; otherwise the instructions that have no line. @param {Model} model */
function listOtherLines(model) {
  const rest = [...model.lines.values()].filter((line) => !line.row);
  const problem = rest[0]?.label ? "The program has no line information, so these are its labels. Compile with -g for source lines." : undefined;
  if (rest.length) addSourceRow(model, { kind: "file", text: problem ? "Labels" : "Instructions without a source line" });
  for (const line of rest) addSourceRow(model, { place: line.label || "(no source line)", text: line.label, line, problem });
}

/** @param {Model} model */
function listInstructions({ raw, instructions, lines, loops, routines }) {
  const labels = new Map(raw.targets);
  const inlined = new Map(raw.inlined.map(([id, ...places]) => [id, places.map((place) => `inlined at ${shortPlace(place)}`).join(", ")]));
  let position = 0;
  for (const routine of raw.functions) {
    routines[routine.id] = Object.assign(routine, { first: raw.pass.steps[position]?.[0], callers: [], callees: [] });
    for (const end = position + routine.instruction_count; position < end; position++) {
      const [text, address, line, loop, pipe, latency, flags, ...run] = raw.instructions[position];
      const [id] = raw.pass.steps[position];
      const [mnemonic] = text.split(/\s/, 1);
      instructions[id] = {
        id, mnemonic, operands: text.slice(mnemonic.length).trim().replace(/\s+/g, " "), address, pipe, latency, flags, routine,
        label: labels.get(id), inlining: inlined.get(id),
        line: /** @type {Line} */ (lines.get(line)), loop: loops.get(loop), run: run.length ? costOf(run) : undefined,
      };
      instructions[id].line.instructions.push(instructions[id]);
    }
  }
}

/** @param {RawInput} raw @returns {Model} */
function buildModel(raw) {
  /** @type {Model} */
  const model = {
    raw, whole: raw.run?.selected_cycles ?? raw.estimate?.cycles ?? raw.cycles, isFiltered: raw.functions.length < raw.function_names.length,
    instructions: [], routines: [], source: [], scopes: new Map(),
    loops: new Map(raw.functions.flatMap((routine) => routine.loops).map((loop) => [loop.id, loop])),
    lines: new Map(raw.lines.map(([id, label, inlining, calleeCycles, ...cost]) =>
      [id, { id, label, inlining, calleeCycles, cost: costOf(cost), place: "", number: 0, instructions: [], calls: [] }])),
  };
  listInstructions(model);
  linkCalls(model);
  if (raw.text === undefined) listSourceFiles(model);
  else listInputLines(model, raw.text);
  listOtherLines(model);
  return model;
}

/** @param {RawChart} chart @returns {Scope["lines"]} */
function linesOfChart(chart) {
  return new Map(chart.lines.map(([id, cycles, waited, madeWait]) => [id, { cycles, waited, madeWait }]));
}

/** @param {Model} model @param {RawChart} chart @returns {Step[]} */
function stepsOfChart(model, chart) {
  // The cycle that a pair shares is charged to the first of the two.
  let issueCause = REPORT.causes[0];
  /** @type {Step[]} */
  const steps = chart.steps.map(([id, start, issue, end, flags, chainCycles, , hint, awaited, ...row], index) => {
    const stalls = [];
    for (let i = 0; i < row.length; i += 2) {
      if (REPORT.causes[row[i]].when === "issue") issueCause = REPORT.causes[row[i]];
      else stalls.push({ cause: REPORT.causes[row[i]], cycles: row[i + 1] });
    }
    return { index, instruction: model.instructions[id], start, issue, end, flags, chainCycles, hint, awaited, issueCause, stalls, row: 0 };
  });
  for (const step of steps) step.producer = steps[chart.steps[step.index][6]];
  return steps;
}

/** @param {Scope} scope */
function listRows({ steps, rows, loop }) {
  for (const step of steps) {
    const { routine, label } = step.instruction;
    if (loop && loop.period > 1 && step.index % loop.instruction_count === 0) {
      rows.push({ heading: `Iteration ${step.index / loop.instruction_count + 1} of ${loop.period}` });
    } else if (routine !== steps[step.index - 1]?.instruction.routine) {
      rows.push({ heading: routine.display_name });
    }
    if (label && label !== routine.name) rows.push({ heading: `${label}:`, isLabel: true });
    step.row = rows.push(step) - 1;
  }
}

/** @param {Model} model @param {ScopeKey | Loop} [of] by default the run, or else the one pass @returns {Scope} */
function scopeOf(model, of = model.raw.run ? "run" : "pass") {
  const { raw, scopes } = model;
  const known = scopes.get(of);
  if (known) return known;
  const loop = typeof of === "string" ? undefined : of;
  const chart = loop ? raw.loop_charts[loop.id] : of === "stretch" ? raw.stretch_chart : of === "trace" ? raw.trace_chart : raw.pass;
  const steps = stepsOfChart(model, chart);
  /** @type {Scope} */
  const scope = { key: typeof of === "string" ? of : "loop", loop, steps, rows: [], lines: linesOfChart(chart),
    start: steps[0]?.start ?? 0, end: steps.at(-1)?.end ?? 0 };
  listRows(scope);
  scopes.set(of, scope);
  return scope;
}

/** @param {Loop} loop @param {Instruction} instruction */
function isOnPath(loop, { id }) {
  return !loop.problem && loop.path.some((run) => run.first <= id && id <= run.last);
}

/** The innermost loop whose timed path runs through an instruction. @param {Instruction} instruction */
function loopThrough(instruction) {
  return highest(instruction.routine.loops.filter((loop) => isOnPath(loop, instruction)), (loop) => -loop.instruction_count);
}

/** The cycles to rank a loop by. @param {Loop} loop */
function loopCycles(loop) {
  return loop.run?.cycles ?? loop.estimated_cycles;
}

/** The cycles to rank a function by. @param {Routine} routine */
function selfCycles(routine) {
  return routine.run?.self ?? routine.estimate?.total_self ?? routine.cycles;
}

/** @param {Causes} causes @returns {Cause | undefined} */
function worstStall(causes) {
  return highest(REPORT.causes.filter(({ key, when }) => when !== "issue" && causes[key]), ({ key }) => causes[key]);
}

/** @param {Model} model @param {Placed} placed */
function placeOf(model, { source, line, address }) {
  return source ? `${source.file}:${source.line}` : line ? `${model.raw.path}:${line}` : hex(address);
}

/** @param {Model} model @param {Loop} loop */
function placeOfLoop(model, loop) {
  const { line } = model.instructions[loop.header];
  return shortPlace(line.number ? line.place : placeOf(model, loop));
}

/** Without its folders. @param {string} place */
function shortPlace(place) {
  return place.slice(place.lastIndexOf("/") + 1);
}
