// The two pipes, cycle by cycle. Only the cycles in view are in the document.

const CYCLE_WIDTH = { least: 3, usual: 22, most: 110, labelled: 13, upright: 50 };
const MINIMAP_BARS = 240;

/** A nop beside a real instruction still looks like one. @param {Step} step */
function lookOf({ instruction, issueCause }) {
  return (instruction.flags & ROW_NOP && REPORT.causes.find(({ key }) => key === "nop")) || issueCause;
}

/** Lays a step's stalls side by side, before and after the cycle in which it issues. @param {Step} step */
function stallSpans({ stalls, start, issue }) {
  const next = { before: start, issue, after: issue + 1 };
  return stalls.map(({ cause, cycles }) => ({ cause, cycles, from: (next[cause.when] += cycles) - cycles }));
}

/** @param {(cause: Cause) => unknown} isShown */
function showLegend(isShown) {
  fill(byId("legend"), tag("ul.legend", REPORT.causes.filter(isShown).map((cause) => tag("li", swatch(cause), cause.name))));
}

class Pipes {
  /** @param {(step: Step) => void} onSelect */
  constructor(onSelect) {
    this.track = byId("track");
    this.minimap = byId("minimap");
    this.thumb = tag("div.thumb");
    /** @type {Focus | undefined} */
    this.focus = undefined;
    this.axis = new Axis(this.track, "zoom", { inset: 0, ...CYCLE_WIDTH, draw: () => this.draw(), click: ({ target }) => {
      const index = /** @type {HTMLElement} */ (target).closest("[data-step]")?.getAttribute("data-step");
      if (index && this.focus) onSelect(this.focus.scope.steps[Number(index)]);
    } });
    fill(byId("zoom"), this.axis.buttons);
    const jump = (/** @type {PointerEvent} */ { buttons, clientX }) => {
      const { axis } = this;
      const { left, width } = this.minimap.getBoundingClientRect();
      if (buttons === 1) axis.move(axis.start + ((clientX - left) / width) * (axis.end - axis.start) - axis.span / 2, axis.span);
    };
    this.minimap.addEventListener("pointerdown", jump);
    this.minimap.addEventListener("pointermove", jump);
  }

  /** @param {Focus} focus @param {Route} route @param {Step | undefined} wanted a step to bring into view */
  show(focus, route, wanted) {
    const { axis } = this;
    const { scope } = focus;
    const isFirst = !this.focus;
    const isNew = scope !== this.focus?.scope;
    this.focus = focus;
    byId("pipes").hidden = byId("zoom").hidden = scope.key === "run";
    if (scope.key === "run") return;
    if (isNew) {
      [axis.start, axis.end] = [scope.start, scope.end];
      this.drawMinimap(scope);
      if (!isFirst) record({ zoom: "" });
      const fits = axis.width / (scope.end - scope.start) >= CYCLE_WIDTH.labelled;
      axis.restore(isFirst ? route : {}, fits ? Infinity : axis.width / CYCLE_WIDTH.usual);
    }
    const isHidden = wanted && !(isFirst && route.zoom) && (wanted.issue < axis.first || wanted.issue + 1 > axis.first + axis.span);
    axis.set(isHidden ? wanted.issue - axis.span / 3 : axis.first, axis.span);
    if (isHidden && currentRoute().zoom) axis.save();
  }

  /** Each bar is as high as the share of stalls in its cycles, and looks like its longest stall. @param {Scope} scope */
  drawMinimap({ steps, start, end }) {
    const size = Math.ceil((end - start) / MINIMAP_BARS) || 1;
    const bars = Array.from({ length: Math.ceil((end - start) / size) }, () => ({ filled: 0, longest: 0, key: "nop" }));
    /** @type {Set<Cause>} */
    const present = new Set();
    for (const step of steps) {
      present.add(lookOf(step));
      for (const { cause, cycles, from } of stallSpans(step)) {
        present.add(cause);
        for (let i = Math.floor((from - start) / size); bars[i] && start + i * size < from + cycles; i++) {
          const part = Math.min(from + cycles, start + (i + 1) * size) - Math.max(from, start + i * size);
          bars[i].filled += part;
          if (part > bars[i].longest) Object.assign(bars[i], { longest: part, key: cause.key });
        }
      }
    }
    fill(this.minimap, bars.map(({ filled, key }, i) => filled > 0 && element(`span.cause.${key}`,
      { style: `left:${percent(i, bars.length, 3)};width:${percent(1, bars.length, 3)};height:${percent(filled, size)}` })), this.thumb);
    showLegend((cause) => present.has(cause));
  }

  draw() {
    const { focus, axis } = this;
    if (!focus || !axis.width) return;
    const { steps, start, end } = focus.scope;
    const { first, span, scale } = axis;
    this.minimap.hidden = axis.isWhole;
    this.thumb.style.cssText = `left:${percent(first - start, end - start, 3)};width:${percent(span, end - start, 3)}`;
    this.track.className = scale >= CYCLE_WIDTH.upright ? "upright" : scale >= CYCLE_WIDTH.labelled ? "" : "dense";

    const parts = axis.ticks().map((cycle) => element("span.tick", { style: `left:${axis.pixelOf(cycle)}px` }, figure(cycle)));
    // A step a little past the right edge may be tied to one in view.
    for (const step of steps.filter((s) => s.end > first && s.start < first + span + 10)) {
      parts.push(...this.blocks(step, marksOf(focus, step).map((mark) => `.${mark}`).join("")));
      const { routine } = step.instruction;
      if (step.index > 0 && routine !== steps[step.index - 1].instruction.routine) {
        parts.push(element("div.entry", { style: `left:${axis.pixelOf(step.start)}px` }, tag("span", routine.display_name)));
      }
      const isTied = focus.step && (step === focus.step || (focus.step.chainCycles >= 0 && step.chainCycles >= 0));
      if (isTied && step.producer) parts.push(this.tie(step.producer, step));
    }
    fill(this.track, parts);
  }

  /** No more of it than is in view, so that a long wait keeps its label there. @param {number} from @param {number} to */
  extent(from, to) {
    const { axis } = this;
    const [left, right] = [from, to].map((cycle) => clamp(axis.pixelOf(cycle), -CYCLE_WIDTH.most, axis.width + CYCLE_WIDTH.most));
    return `left:${left}px;width:${right - left}px`;
  }

  /** @param {Step} step @param {string} marks */
  blocks(step, marks) {
    const { mnemonic, operands, pipe } = step.instruction;
    const hasRoom = (/** @type {number} */ cycles, /** @type {string} */ text) => cycles * this.axis.scale > 8 * text.length + 4;
    return [
      ...stallSpans(step).map(({ cause, cycles, from }) =>
        element(`div.stall.cause.${cause.key}${step === this.focus?.step ? ".selected" : ""}`,
          { style: this.extent(from, from + cycles), "data-step": step.index, title: `${counted(cycles, "cycle")} of ${cause.name}: ${mnemonic} ${operands}` },
          hasRoom(cycles, figure(cycles)) && tag("span", tag("b", figure(cycles)), hasRoom(cycles, `${cause.name} `) && cause.name))),
      element(`div.block.pipe${pipe}.cause.${lookOf(step).key}${marks}`,
        { style: this.extent(step.issue, step.issue + 1), "data-step": step.index, title: `Cycle ${step.issue}: ${mnemonic} ${operands}` }, tag("span", mnemonic)),
    ];
  }

  /** The line from a producer to the step that waits for it. @param {Step} producer @param {Step} step */
  tie(producer, step) {
    const from = producer.index < step.index ? producer.issue + 0.5 : this.axis.start - 1;
    return element("div.tie", { style: this.extent(from, step.issue + 0.5) }, tag("span", step.awaited));
  }
}
