// The flame graph. A click selects a frame and zooms in on it; pointing only tells a frame's figures.

const FLAME_DEPTH = 14;
const FLAME_OUTER_ROWS = 6;
const FLAME_LEAST_WIDTH = 0.006;

/** @param {Model} model @returns {Frame} */
function buildFrames(model) {
  const { raw } = model;
  /** @type {Frame[]} */
  const frames = [];
  for (const [parent, routineId, loopId, cycles, self, isFolded, basis, lower] of raw.flame) {
    const [routine, loop] = [model.routines[routineId], model.loops.get(loopId)];
    const name = parent < 0 ? (model.isFiltered ? "the selected functions" : "all")
      : loopId < 0 ? raw.function_names[routineId] : `loop ${raw.loop_names[loopId]}${loop ? ` · ${placeOfLoop(model, loop)}` : ""}`;
    frames.push({
      key: digest(name), name, cycles, self, isFolded: Boolean(isFolded), basis, isLoop: loopId >= 0, parent: frames[parent], children: [],
      lower: REPORT.lower.filter((_, bit) => (lower >> bit) & 1).map(({ key }) => key),
      route: routine && (() => (loop ? loopRoute(model, loop) : routineRoute(model, routine))),
    });
    frames[parent]?.children.push(frames[frames.length - 1]);
  }
  return frames[0];
}

/** From the root down. @param {Frame} frame */
function framesDownTo(frame) {
  const frames = [frame];
  for (let outer = frame.parent; outer; outer = outer.parent) frames.push(outer);
  return frames.reverse();
}

/** @param {Frame} frame @param {number} [spread] the rank, from 1, of the first child to spread over the full width @returns {Route} */
function frameRoute(frame, spread) {
  return { flame: framesDownTo(frame).slice(1).map(({ key }) => key).join("."), smaller: spread ? String(spread) : "" };
}

class FlameGraph {
  /** @param {Model} model */
  constructor(model) {
    this.root = buildFrames(model);
    this.caption = tag("p.caption");
    this.boxes = element("div.flame", { keydown: (event) => this.press(/** @type {KeyboardEvent} */ (event)) });
    this.pointed = tag("p.caption.note.pointed");
    this.inside = tag("div");
    this.node = tag("div", this.caption, this.boxes, this.pointed, this.inside);
    this.rows = 0;
    this.shown = "";
  }

  /** The graph is one tab stop, and the arrows move within it. @param {KeyboardEvent} event */
  press(event) {
    const boxes = /** @type {HTMLElement[]} */ ([...this.boxes.children]);
    const index = boxes.indexOf(/** @type {HTMLElement} */ (event.target));
    const [row, before, after] = [Number(boxes[index].dataset.row), boxes.slice(0, index).reverse(), boxes.slice(index + 1)];
    const toRow = (/** @type {HTMLElement[]} */ among, by = 0) => () => among.find((box) => Number(box.dataset.row) === row + by)?.focus();
    actOnKey(event, { ArrowLeft: toRow(before), ArrowRight: toRow(after), ArrowUp: toRow(before, -1), ArrowDown: toRow(after.slice(0, 1), 1) });
  }

  /** Says whether the route's frame is there. @param {Route} route */
  show({ flame = "", smaller = "" }) {
    const keys = flame.split(".").filter(Boolean);
    const found = keys.reduce((/** @type {Frame | undefined} */ frame, key) => frame?.children.find((child) => child.key === key), this.root);
    if (this.shown !== `${flame}/${smaller}`) this.draw(found ?? this.root, found?.children[Number(smaller) - 1] ? Number(smaller) : 0);
    this.shown = `${flame}/${smaller}`;
    return Boolean(found);
  }

  /** @param {Frame} top @param {number} spread */
  draw(top, spread) {
    const hadFocus = this.node.contains(document.activeElement);
    this.rows = 0;
    fill(this.boxes);
    fill(this.pointed, spread ? "Only its small parts are shown, spread over the full width." : "Click a frame to select it and zoom in.");
    const outer = framesDownTo(top).slice(0, -1).filter((_, i, all) => i === 0 || i >= all.length - FLAME_OUTER_ROWS);
    outer.forEach((frame, row) => this.addFrame(frame, row, 0, 1).classList.add("outer"));
    const box = this.addFrame(top, outer.length, 0, 1);
    box.tabIndex = 0;
    box.setAttribute("aria-current", "true");
    this.addChildren(top, spread, outer.length + 1, outer.length + FLAME_DEPTH, 0, 1);
    this.boxes.style.setProperty("--rows", String(this.rows));
    fill(this.caption, this.describe(top), top.route && link(top.route(), "Open the code"),
      top.isFolded && tag("span.note", "What it calls is too small a part of this program to be unfolded here; its code lists that."));
    fill(this.inside, top.children.length > 1 && pagedList("ul.inline", top.children, 6, (child) =>
      tag("li", link(frameRoute(child), child.name), " ", tag("span.note", percent(child.cycles, this.root.cycles)))));
    if (hadFocus) box.focus();
  }

  /** @param {Frame} frame @returns {Child[]} */
  describe({ name, cycles, self, lower, basis, parent, route }) {
    return [tag("b", name), tag("span", estimated(cycles, lower), ` cycle${cycles === 1 ? "" : "s"}, ${percent(cycles, this.root.cycles)}`),
      parent && tag("span", route ? `${figure(self)} of its own` : "not selected, so its own cycles are left out"), basisBadge(basis)];
  }

  /** @param {string} selector @param {Route} route @param {string} name @param {number} row @param {number} left @param {number} width */
  addBox(selector, route, name, row, left, width) {
    this.rows = Math.max(this.rows, row + 1);
    return this.boxes.appendChild(element(selector, { ...linkAttributes(route), tabindex: -1, title: name, "aria-label": name, "data-row": row,
      style: `left:${100 * left}%;width:${100 * width}%;--row:${row};--shade:${parseInt(digest(name), 36) % 30}` }, width >= 0.02 && tag("span", name)));
  }

  /** @param {Frame} frame @param {number} row @param {number} left @param {number} width */
  addFrame(frame, row, left, width) {
    const box = this.addBox(`a.box${frame.isLoop ? ".loop" : ""}${frame.parent && !frame.route ? ".unselected" : ""}`, frameRoute(frame), frame.name, row, left, width);
    for (const type of ["mouseenter", "focus"]) box.addEventListener(type, () => fill(this.pointed, this.describe(frame)));
    return box;
  }

  /**
   * What is too narrow or too deep to draw gets one box that leads to it.
   * @param {Frame} frame @param {number} spread @param {number} row @param {number} lastRow @param {number} start @param {number} room
   */
  addChildren(frame, spread, row, lastRow, start, room) {
    const children = frame.children.slice(spread && spread - 1);
    const weightOf = (/** @type {Frame[]} */ frames) => frames.reduce((sum, { cycles }) => sum + cycles, 0);
    const scale = room / (spread ? weightOf(children) : frame.cycles);
    let left = start;
    for (const [index, child] of children.entries()) {
      const width = child.cycles * scale;
      const isForced = room === 1 && spread > 0 && index < 100;
      if (row > lastRow || (width < FLAME_LEAST_WIDTH && !isForced)) {
        const rest = Math.max(weightOf(children.slice(index)) * scale, FLAME_LEAST_WIDTH);
        const route = frameRoute(frame, row > lastRow ? 0 : (spread || 1) + index);
        this.addBox("a.box.rest", route, `${figure(children.length - index)} more`, row, Math.min(left, start + room - rest), rest);
        return;
      }
      this.addFrame(child, row, left, width);
      if (width >= FLAME_LEAST_WIDTH) this.addChildren(child, 0, row + 1, lastRow, left, width);
      left += width;
    }
  }
}
