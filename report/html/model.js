// Turns the embedded rows into objects that refer to each other. Every cycle comes from the data.

/** @type {RawReport} */
const REPORT = JSON.parse(byId("data").textContent ?? "");

/** @param {SourceRow[]} rows @param {Partial<SourceRow>} row */
function addSourceRow(rows, row) {
  rows.push({ kind: "line", index: rows.length, place: "", number: 0, text: "", ...row });
  return rows[rows.length - 1];
}

/** @param {Model} model @returns {(raw: RawInstruction) => SourceRow | undefined} */
function listSourceFiles({ raw, source }) {
  /** @type {Map<number, SourceRow>[]} */
  const byFile = [];
  for (const { file, name, problem, lines } of raw.sources) {
    addSourceRow(source, { kind: "file", text: problem ? `${name} (${problem})` : name });
    byFile[file] = new Map();
    let previous = lines[0][0] - 1;
    let isComment = false;
    for (const [number, text, cost] of lines) {
      if (number !== previous + 1) {
        if (!problem) addSourceRow(source, { kind: "gap" });
        isComment = false;
      }
      const row = { place: `${name}:${number}`, number, text, isComment, cost: raw.source_lines[cost] };
      byFile[file].set(number, addSourceRow(source, row));
      isComment = endsInComment(text, isComment);
      previous = number;
    }
  }
  const cost = raw.source_lines.find((line) => !line.line);
  if (cost) addSourceRow(source, { kind: "file", text: "Instructions without a source line" });
  const rest = cost && addSourceRow(source, { place: "(no source line)", cost });
  return ([, , , file, line]) => (line ? byFile[file].get(line) : rest);
}

/** @param {Model} model @param {string} text @returns {(raw: RawInstruction) => SourceRow | undefined} */
function listInputLines({ raw, source }, text) {
  addSourceRow(source, { kind: "file", text: `${raw.path} (no line information; -g gives source lines)` });
  let isComment = false;
  text.replace(/\n$/, "").split(/\r?\n/).forEach((line, index) => {
    addSourceRow(source, { place: `${raw.path}:${index + 1}`, number: index + 1, text: line, isComment });
    isComment = endsInComment(line, isComment);
  });
  return ([, , line]) => (line ? source[line] : undefined);
}

/** @param {Model} model @returns {(raw: RawInstruction, id: number) => SourceRow | undefined} */
function listLabels({ raw, source }) {
  addSourceRow(source, { kind: "file", text: "Labels (no line information; -g gives source lines)" });
  /** @type {Map<number, SourceRow>} */
  const starts = new Map();
  for (const cost of raw.labels) {
    const place = `${cost.label}@${cost.first_instruction}`;
    starts.set(cost.first_instruction, addSourceRow(source, { place, text: cost.label, cost }));
  }
  /** @type {SourceRow | undefined} */
  let current;
  return (_, id) => (current = starts.get(id) ?? current);
}

/** Gives each line of assembly the sums of its instructions. @param {Scope} pass */
function sumInputLines(pass) {
  for (const { instruction, stalls, producer, start, end, paired } of pass.steps) {
    if (!instruction.line) continue;
    const cost = (instruction.line.cost ??= { first_instruction: instruction.id, cycles: 0, waited: 0, made_wait: 0 });
    const waited = stalls.find(({ cause }) => cause.key === "dependency")?.cycles ?? 0;
    cost.cycles += end - start - Number(paired && instruction.pipe === 1);
    cost.waited += waited;
    if (!REPORT.classic) cost.estimated_cycles = (cost.estimated_cycles ?? 0) + instruction.estimated;
    if (producer?.instruction.line?.cost) producer.instruction.line.cost.made_wait += waited;
  }
}

/** @param {RawInput} raw @returns {Model} */
function buildModel(raw) {
  const loops = new Map(raw.functions.flatMap((routine) => routine.loops).map((loop) => [loop.id, loop]));
  const routines = new Map(raw.functions.flatMap((routine) => [[routine.name, routine], [`#${routine.id}`, routine]]));
  /** @type {Model} */
  const model = { raw, whole: raw.estimate?.cycles ?? raw.cycles, instructions: [], loops, routines, source: [], scopes: new Map() };
  const lineOf = raw.source_lines.length ? listSourceFiles(model)
    : raw.text === undefined ? listLabels(model) : listInputLines(model, raw.text);
  const labels = new Map(raw.targets);
  let position = 0;
  for (const routine of raw.functions) {
    for (const end = position + routine.instruction_count; position < end; position++) {
      const row = raw.instructions[position];
      const [text, address, , , , pipe, latency, mayBlock, estimated] = row;
      const [id] = raw.pass[position];
      const [mnemonic] = text.split(/\s/, 1);
      model.instructions[id] = {
        id, mnemonic, operands: text.slice(mnemonic.length).trim().replace(/\s+/g, " "), address, pipe, latency,
        mayBlock: Boolean(mayBlock), estimated, routine, label: labels.get(id), line: lineOf(row, id),
      };
    }
  }
  if (raw.text !== undefined) sumInputLines(scopeOf(model, ""));
  return model;
}

/** @param {Model} model @param {RawStep} raw @param {number} index @param {Step | undefined} previous @returns {Step} */
function buildStep(model, [id, issue, paired, taken, awaited, , hint, ...causes], index, previous) {
  /** @type {Step} */
  const step = {
    index, instruction: model.instructions[id], issue, start: issue, end: issue + 1, paired: Boolean(paired),
    taken: Boolean(taken), awaited, hint, issueCause: previous?.issueCause ?? REPORT.causes[0],
    stalls: [], stallCycles: 0, row: 0,
  };
  for (let i = 0; i < causes.length; i += 2) {
    const [cause, cycles] = [REPORT.causes[causes[i]], causes[i + 1]];
    if (cause.when === "issue") {
      step.issueCause = cause;
      continue;
    }
    step.stalls.push({ cause, cycles });
    step.stallCycles += cycles;
    if (cause.when === "before") step.start -= cycles;
    else step.end += cycles;
  }
  return step;
}

/** In a loop, a producer that has not run yet is that of the time before. @param {Scope} scope @param {RawStep[]} rows */
function linkProducers({ steps, loop }, rows) {
  const latest = new Map(loop ? steps.map((step) => [step.instruction.id, step]) : []);
  for (const step of steps) {
    step.producer = latest.get(rows[step.index][5]);
    latest.set(step.instruction.id, step);
  }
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

/** @param {Model} model @param {string} key a loop's id or "stretch"; anything else gives the one pass @returns {Scope} */
function scopeOf(model, key) {
  const { raw, scopes } = model;
  const known = scopes.get(key);
  if (known) return known;
  const loop = key ? model.loops.get(Number(key)) : undefined;
  const rows = loop ? raw.schedules[loop.id] : key === "stretch" ? raw.stretch_schedule : key ? [] : raw.pass;
  if (key && (!rows.length || rows.some(([id]) => !model.instructions[id]))) return scopeOf(model, "");

  /** @type {Step[]} */
  const steps = [];
  for (const row of rows) steps.push(buildStep(model, row, steps.length, steps.at(-1)));
  const scope = { key, loop, steps, rows: [], start: steps[0]?.start ?? 0, end: steps.at(-1)?.end ?? 0 };
  linkProducers(scope, rows);
  listRows(scope);
  scopes.set(key, scope);
  return scope;
}

/** The stalls that lead to a step and those that follow from it, each waiting for the one before. @param {Scope} scope @param {Step} step */
function criticalChain(scope, step) {
  const chain = new Set([step]);
  for (let link = step.producer; link && !chain.has(link); link = link.producer) chain.add(link);
  const ordered = [...chain].reverse();
  for (const later of scope.steps.slice(step.index + 1)) {
    if (later.producer === ordered.at(-1) && !chain.has(later)) ordered.push(later);
  }
  return ordered.length > 1 ? ordered : [];
}

/** The innermost loop whose timed path runs through an instruction. @param {Instruction} instruction */
function loopThrough({ id, routine }) {
  const through = routine.loops.filter((loop) => !loop.problem && loop.path.some((run) => run.first <= id && id <= run.last));
  return highest(through, (loop) => -loop.instruction_count);
}

/** @param {Model} model @param {Placed} placed */
function placeOf(model, { source, line, address }) {
  return source ? `${source.file}:${source.line}` : line ? `${model.raw.path}:${line}` : hex(address);
}

/** Without its folders. @param {string} place */
function shortPlace(place) {
  return place.slice(place.lastIndexOf("/") + 1);
}
