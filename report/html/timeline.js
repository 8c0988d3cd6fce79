// The two pipes, cycle by cycle. Only the cycles in view are in the document.

const CYCLE_WIDTH = { least: 3, usual: 22, most: 110, labelled: 13, upright: 50 };
const MINIMAP_BUCKETS = 240;

class Timeline {
  /** @param {(step: Step) => void} onSelect */
  constructor(onSelect) {
    this.track = byId("track");
    this.minimap = byId("minimap");
    this.thumb = tag("div.thumb");
    this.onSelect = onSelect;
    /** @type {Focus | undefined} */
    this.focus = undefined;
    this.first = 0; // the cycle at the left edge
    this.zoomed = 0; // the width of a cycle, if the user chose one
    this.listen();
  }

  listen() {
    const { track, minimap } = this;
    let dragged = 0;
    new ResizeObserver(() => this.draw()).observe(track);
    track.addEventListener("pointerdown", () => (dragged = 0));
    track.addEventListener("pointermove", ({ buttons, movementX }) => {
      if (buttons === 1 && (dragged += Math.abs(movementX)) > 4) this.pan(-movementX);
    });
    track.addEventListener("click", ({ target }) => {
      const index = /** @type {HTMLElement} */ (target).closest("[data-step]")?.getAttribute("data-step");
      if (index && this.focus && dragged <= 4) this.onSelect(this.focus.scope.steps[Number(index)]);
    });
    track.addEventListener("wheel", (event) => {
      if (minimap.hidden && !event.ctrlKey) return;
      event.preventDefault();
      if (event.ctrlKey) this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
      else this.pan(event.deltaX || event.deltaY);
    }, { passive: false });
    const jump = (/** @type {PointerEvent} */ { buttons, clientX }) => {
      if (buttons !== 1 || !this.focus) return;
      const { left, width } = minimap.getBoundingClientRect();
      const { start, end } = this.focus.scope;
      this.first = start + ((clientX - left) / width) * (end - start) - this.span / 2;
      this.draw();
    };
    minimap.addEventListener("pointerdown", jump);
    minimap.addEventListener("pointermove", jump);
  }

  get cycleWidth() {
    const { start = 0, end = 1 } = this.focus?.scope ?? {};
    const fitting = Math.min(this.track.clientWidth / (end - start), CYCLE_WIDTH.most);
    return Math.max(fitting, this.zoomed || (fitting >= CYCLE_WIDTH.labelled ? 0 : CYCLE_WIDTH.usual));
  }

  /** How many cycles are in view. */
  get span() {
    return this.track.clientWidth / this.cycleWidth;
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.first += pixels / this.cycleWidth;
    this.draw();
  }

  /** @param {number} factor */
  zoom(factor) {
    const middle = this.first + this.span / 2;
    this.zoomed = clamp(this.cycleWidth * factor, CYCLE_WIDTH.least, CYCLE_WIDTH.most);
    this.first = middle - this.span / 2;
    this.draw();
  }

  /** @param {Focus} focus @param {Step | undefined} wanted a step to bring into view */
  show(focus, wanted) {
    if (focus.scope !== this.focus?.scope) {
      this.drawMinimap(focus.scope);
      this.first = focus.scope.start;
      this.zoomed = 0;
    }
    this.focus = focus;
    if (wanted && (wanted.start < this.first || wanted.end > this.first + this.span)) this.first = wanted.issue - this.span / 3;
    this.draw();
  }

  /** Each bar is as high as the share of stalls in its cycles, and looks like the worst cause. @param {Scope} scope */
  drawMinimap({ steps, start, end }) {
    const size = Math.ceil((end - start) / MINIMAP_BUCKETS) || 1;
    const buckets = Array.from({ length: Math.ceil((end - start) / size) }, () => /** @type {Causes} */ ({}));
    /** @type {Set<Cause>} */
    const present = new Set();
    for (const step of steps) {
      present.add(lookOf(step));
      for (const { cause, cycles, from } of stallSpans(step)) {
        present.add(cause);
        for (let cycle = from; cycle < from + cycles; cycle++) {
          const bucket = buckets[clamp(Math.floor((cycle - start) / size), 0, buckets.length - 1)];
          bucket[cause.key] = (bucket[cause.key] ?? 0) + 1;
        }
      }
    }
    fill(this.minimap, buckets.map((bucket) => {
      const worst = highest(Object.keys(bucket), (key) => bucket[key]) ?? "nop";
      const stalled = Object.values(bucket).reduce((sum, cycles) => sum + cycles, 0);
      return element(`span.cause.${worst}`, { style: `height:${percent(stalled, size)}` });
    }), this.thumb);
    fill(byId("legend"), tag("ul.legend", REPORT.causes.map((cause) => present.has(cause) && tag("li", swatch(cause), cause.name))));
  }

  draw() {
    if (!this.focus || !this.track.clientWidth) return;
    const { steps, start, end } = this.focus.scope;
    const { span, cycleWidth } = this;
    this.first = clamp(this.first, start, end - span);
    this.minimap.hidden = span + 0.01 >= end - start;
    this.thumb.style.cssText = `left:${percent(this.first - start, end - start, 3)};width:${percent(span, end - start, 3)}`;
    this.track.className = cycleWidth >= CYCLE_WIDTH.upright ? "upright" : cycleWidth >= CYCLE_WIDTH.labelled ? "" : "dense";

    let [low, high] = [0, steps.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (steps[middle].end <= this.first) low = middle + 1;
      else high = middle;
    }
    const chain = new Set(this.focus.chain);
    const parts = this.ticks();
    for (let i = low; i < steps.length && steps[i].start < this.first + span; i++) {
      parts.push(...this.blocks(steps[i], marksOf(/** @type {Focus} */ (this.focus), chain, steps[i])));
      const { routine } = steps[i].instruction;
      if (i > 0 && routine !== steps[i - 1].instruction.routine) {
        parts.push(element("div.entry", { style: `left:${(steps[i].start - this.first) * cycleWidth}px` }, tag("span", routine.display_name)));
      }
    }
    fill(this.track, parts, this.focus.chain.map((step) => step.producer && chain.has(step.producer) && this.tie(step.producer, step)));
  }

  /** @param {number} from @param {number} cycles */
  extent(from, cycles) {
    const { cycleWidth } = this;
    return `left:${(from - this.first) * cycleWidth}px;width:${cycles * cycleWidth}px`;
  }

  ticks() {
    const { start = 0, end = 0 } = this.focus?.scope ?? {};
    const room = (16 + 8 * String(end).length) / this.cycleWidth;
    const every = [1, 2, 5, 10, 20].find((cycles) => cycles >= room) ?? 50;
    const ticks = [];
    for (let cycle = Math.floor(this.first / every) * every; cycle < Math.min(end, this.first + this.span); cycle += every) {
      if (cycle >= start) ticks.push(element("span.tick", { style: this.extent(cycle, every) }, String(cycle)));
    }
    return ticks;
  }

  /** @param {Step} step @param {string} marks */
  blocks(step, marks) {
    const { mnemonic, operands, pipe } = step.instruction;
    const isSelected = step === this.focus?.step;
    return [
      ...stallSpans(step).map(({ cause, cycles, from }) =>
        element(`div.stall.cause.${cause.key}${isSelected ? ".selected" : ""}`,
          { style: this.extent(from, cycles), "data-step": step.index, title: `${counted(cycles, "cycle")} of ${cause.name}: ${mnemonic} ${operands}` },
          tag("span", tag("b", String(cycles)), cycles * this.cycleWidth > 8 * cause.name.length + 12 && cause.name))),
      element(`div.block.pipe${pipe}.cause.${lookOf(step).key}${marks}`,
        { style: this.extent(step.issue, 1), "data-step": step.index, title: `Cycle ${step.issue}: ${mnemonic} ${operands}` }, tag("span", mnemonic)),
    ];
  }

  /** The line from a producer to the step that waits for it. @param {Step} producer @param {Step} step */
  tie(producer, step) {
    const from = Math.max(producer.index < step.index ? producer.issue : -Infinity, this.first - 2);
    const isInView = step.issue + 1 > this.first && from < this.first + this.span;
    return isInView && element("div.tie", { style: this.extent(from + 0.5, step.issue - from) }, tag("span", `$${step.awaited}`));
  }
}

/** A nop beside a real instruction still looks like one. @param {Step} step */
function lookOf({ instruction, issueCause }) {
  return (/^l?nop$/i.test(instruction.mnemonic) && REPORT.causes.find(({ key }) => key === "nop")) || issueCause;
}

/** @param {Step} step */
function stallSpans({ stalls, start, issue }) {
  const next = { before: start, issue, after: issue + 1 };
  return stalls.map(({ cause, cycles }) => ({ cause, cycles, from: (next[cause.when] += cycles) - cycles }));
}
