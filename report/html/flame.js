// The flame graph of estimated inclusive cycles. It is unfolded from the call graph only as far as it is drawn,
// so its size has a bound however many paths there are.

const FLAME_DEPTH = 14;
const FLAME_LEAST_WIDTH = 0.004;

/** @param {Model} model @param {Routine} routine @param {Estimate} estimate @returns {Frame} */
function frameWithLoops(model, routine, estimate) {
  /** @type {Frame} */
  const frame = {
    key: `f${routine.id}`, name: routine.display_name, cycles: estimate.total_inclusive, basis: estimate.total_basis,
    lower: estimate.lower, route: routineRoute(routine), children: [],
  };
  /** @type {Map<number | null, Frame>} */
  const loops = new Map(routine.loops.map((loop) => [loop.id, {
    key: `l${loop.id}`, name: `loop ${loop.name} · ${placeOf(model, loop)}`, cycles: loop.estimated_cycles,
    basis: loop.estimate_basis, lower: [], route: loopRoute(loop), children: [],
  }]));
  for (const { id, parent, estimated_cycles: cycles } of routine.loops) {
    (loops.get(parent) ?? frame).children.push({ frame: /** @type {Frame} */ (loops.get(id)), cycles });
  }
  for (const loop of loops.values()) loop.children.sort((a, b) => b.cycles - a.cycles);
  return frame;
}

/** @param {Model} model @returns {Frame} */
function buildFrames(model) {
  const { functions, estimate } = model.raw;
  const frames = new Map(functions.map((routine) =>
    [routine.id, frameWithLoops(model, routine, /** @type {Estimate} */ (routine.estimate))]));
  const callers = [...frames.values()];
  const uncalled = new Map(callers.map((frame) => [frame, frame.cycles]));
  functions.forEach((routine, i) => {
    /** @type {Map<Frame, number>} */
    const callees = new Map();
    for (const { callee, name, total_cycles: cycles } of routine.calls) {
      if (callee === null || !cycles) continue;
      // A function that --function left out has a cost but no insides.
      const frame = frames.get(callee) ?? { key: `f${callee}`, name: name ?? "", cycles, basis: callers[i].basis, lower: [], children: [] };
      frames.set(callee, frame);
      callees.set(frame, (callees.get(frame) ?? 0) + cycles);
      uncalled.set(frame, (uncalled.get(frame) ?? 0) - cycles);
    }
    for (const [frame, cycles] of callees) callers[i].children.push({ frame, cycles });
  });
  const children = [...uncalled].filter(([frame, cycles]) => cycles > 1e-9 * frame.cycles).map(([frame, cycles]) => ({ frame, cycles }));
  const cycles = children.reduce((sum, child) => sum + child.cycles, 0);
  const root = { key: "", name: "all", cycles, basis: estimate?.basis ?? "none", lower: estimate?.lower ?? [], children };
  for (const frame of [root, ...callers]) frame.children.sort((a, b) => b.cycles - a.cycles);
  return root;
}

class FlameGraph {
  /** @param {Model} model */
  constructor(model) {
    this.root = buildFrames(model);
    this.boxes = tag("div.flame");
    this.trail = tag("p.trail");
    this.caption = tag("p.caption");
    this.node = tag("div", this.trail, this.boxes, this.caption);
    this.depth = 0;
    /** @type {string | undefined} */
    this.path = undefined;
  }

  /** @param {string} path the keys of the frames down to the one to zoom in on, each after a dot */
  show(path) {
    if (path === this.path) return;
    const hadFocus = this.node.contains(document.activeElement);
    this.path = path;
    let [top, walked] = [{ frame: this.root, cycles: this.root.cycles }, ""];
    const trail = [];
    for (const key of path.split(".").slice(1)) {
      const next = top.frame.children.find(({ frame }) => frame.key === key);
      if (!next) break;
      trail.push(link({ flame: walked }, top.frame.name), " › ");
      top = { frame: next.frame, cycles: (next.cycles * top.cycles) / top.frame.cycles };
      walked += `.${key}`;
    }
    fill(this.trail, trail.length > 0 && [...trail, top.frame.name]);
    this.depth = 0;
    fill(this.boxes);
    this.addBox(top, walked, 0, 0, 1);
    this.boxes.style.setProperty("--rows", String(this.depth + 1));
    this.describe(top);
    if (hadFocus) this.boxes.querySelector("a")?.focus();
  }

  /** @param {Branch} branch */
  describe({ frame, cycles }) {
    fill(this.caption, tag("b", frame.name), tag("span", estimated(cycles, frame.lower), ` cycles, ${percent(cycles, this.root.cycles)}`),
      basisBadge(frame.basis), frame.route && link(frame.route, "Open the code"));
  }

  /** @param {Branch} branch @param {string} path @param {number} depth @param {number} left @param {number} width */
  addBox(branch, path, depth, left, width) {
    const { frame, cycles } = branch;
    const zooms = depth > 0 && (frame.children.length > 0 || width < 0.1);
    const isCut = depth === FLAME_DEPTH && frame.children.length > 0;
    const shade = [...frame.name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 997, 0) % 30;
    const describe = () => this.describe(branch);
    this.boxes.append(element(frame.key.startsWith("l") ? "a.box.loop" : "a.box", {
      href: addressOf(zooms ? { flame: path } : frame.route ?? { flame: path }),
      style: `left:${100 * left}%;width:${100 * width}%;--row:${depth};--shade:${shade}`,
      title: `${frame.name}: ${figure(cycles)} cycles`, tabindex: width < 0.02 ? -1 : undefined, mouseenter: describe, focus: describe,
    }, width >= 0.02 && tag("span", frame.name, isCut && " (click for more)")));
    this.depth = Math.max(this.depth, depth);
    if (!isCut) this.addChildren(branch, path, depth + 1, left, width);
  }

  /** @param {Branch} parent @param {string} path @param {number} depth @param {number} start @param {number} room */
  addChildren({ frame, cycles }, path, depth, start, room) {
    let left = start;
    for (const [index, child] of frame.children.entries()) {
      const share = frame.cycles > 0 ? child.cycles / frame.cycles : 0;
      const width = Math.min(share * room, start + room - left);
      if (width < FLAME_LEAST_WIDTH) {
        const rest = frame.children.slice(index).reduce((sum, small) => sum + small.cycles, 0) / frame.cycles;
        this.addRest(frame.children.length - index, depth, left, Math.min(rest * room, start + room - left));
        return;
      }
      this.addBox({ frame: child.frame, cycles: share * cycles }, `${path}.${child.frame.key}`, depth, left, width);
      left += width;
    }
  }

  /** @param {number} count @param {number} depth @param {number} left @param {number} width */
  addRest(count, depth, left, width) {
    if (!(width >= FLAME_LEAST_WIDTH)) return;
    const title = `${figure(count)} too small to draw`;
    this.boxes.append(element("span.box.rest", { style: `left:${100 * left}%;width:${100 * width}%;--row:${depth}`, title },
      width >= 0.02 && tag("span", title)));
    this.depth = Math.max(this.depth, depth);
  }
}
