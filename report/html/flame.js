// The flame graph of estimated inclusive cycles. It is unfolded from the call graph only as far as it is drawn,
// so its size has a bound however many paths there are.

const FLAME_DEPTH = 14;
const FLAME_LEAST_WIDTH = 0.004;

/**
 * Hangs a function's loops and callees under its frame.
 * @param {Model} model @param {Routine} routine @param {Frame} frame @param {(call: Call) => Frame} calleeOf
 */
function fillFrame(model, routine, frame, calleeOf) {
  /** @type {Map<number | null, Frame>} */
  const loops = new Map(routine.loops.map((loop) => [loop.id, {
    key: `l${loop.id}`, name: `loop ${loop.name} · ${shortPlace(placeOf(model, loop))}`, cycles: loop.estimated_cycles,
    basis: loop.estimate_basis, lower: [], route: loopRoute(loop), children: [],
  }]));
  const ownerOf = (/** @type {number | null} */ loop) => loops.get(loop) ?? frame;
  /** @type {Map<string, Branch>} */
  const branches = new Map();
  for (const call of routine.calls.filter(({ total_cycles: cycles }) => cycles > 0)) {
    const key = `${call.loop} ${call.callee}`;
    const branch = branches.get(key) ?? { frame: calleeOf(call), cycles: 0 };
    if (!branches.has(key)) ownerOf(call.loop).children.push(branch);
    branches.set(key, branch);
    branch.cycles += call.total_cycles;
  }
  // A loop's own estimate leaves out its callees. Inner loops follow outer ones, so this sums from the inside out.
  /** @type {Map<Frame, number>} */
  const innerCallees = new Map();
  for (const loop of [...routine.loops].reverse()) {
    const [own, outer] = [ownerOf(loop.id), ownerOf(loop.parent)];
    const callees = own.children.reduce((sum, child) => sum + (child.frame.key.startsWith("f") ? child.cycles : 0), innerCallees.get(own) ?? 0);
    own.cycles += callees;
    if (callees > 0) own.basis = frame.basis;
    if (loop.has_calls || loop.may_block) own.lower = frame.lower;
    innerCallees.set(outer, (innerCallees.get(outer) ?? 0) + callees);
    outer.children.push({ frame: own, cycles: own.cycles });
  }
  for (const { children } of [frame, ...loops.values()]) children.sort((a, b) => b.cycles - a.cycles);
}

/** @param {Model} model @returns {Frame} */
function buildFrames(model) {
  const { functions, estimate } = model.raw;
  /** @type {Map<number | null, Frame>} */
  const frames = new Map();
  /** What no function of the page accounts for hangs under the root. @type {Map<number | null, Branch>} */
  const roots = new Map();
  for (const routine of functions) {
    const { total_inclusive: cycles, total_basis: basis, lower } = /** @type {Estimate} */ (routine.estimate);
    const frame = { key: `f${routine.id}`, name: routine.display_name, cycles, basis, lower, route: routineRoute(model, routine), children: [] };
    frames.set(routine.id, frame);
    roots.set(routine.id, { frame, cycles });
  }
  for (const routine of functions) {
    const frame = /** @type {Frame} */ (frames.get(routine.id));
    // A function that --function left out has a cost but no insides.
    fillFrame(model, routine, frame, ({ callee, name, total_cycles: cycles }) =>
      frames.get(callee) ?? { key: `f${callee}`, name: name ?? "", cycles, basis: frame.basis, lower: [], children: [] });
    for (const call of routine.calls) {
      const root = roots.get(call.callee);
      if (root) root.cycles -= call.total_cycles;
    }
  }
  const children = [...roots.values()].filter(({ frame, cycles }) => cycles > 1e-9 * frame.cycles).sort((a, b) => b.cycles - a.cycles);
  const cycles = children.reduce((sum, child) => sum + child.cycles, 0);
  return { key: "", name: "all", cycles, basis: estimate?.basis ?? "none", lower: estimate?.lower ?? [], children };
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
