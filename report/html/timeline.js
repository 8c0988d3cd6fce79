// The timeline of a run that transfers: the SPU's lane, by function and with its waits, over a lane for each tag.
// It is drawn on a canvas, with at most one bar for each pixel of a lane.

const LANES = { inset: 64, ruler: 22, height: 30, gap: 6 };
/** The pixels left free above and below a bar. A wait leaves its function in sight, and a get a put of the same tag. */
const BAR_INSETS = { function: [0, 0], wait: [15, 0], get: [0, 15], put: [15, 0], other: [7, 7] };
const ATOMIC_LANE = 32;
const BAR_COLORS = { function: ["#7fb2f0", "#a9c8f5", "#c3dff5", "#6fc6e4"], get: "#3ec29a", put: "#f5a83c", other: "#aab2c2", wait: "#e8589f", channel: "#8d93e8" };

/** The bars, by lane: the SPU's functions, its waits, and then the tags. @param {Model} model @param {Transfers} dma @param {RawTimeline} raw */
function buildBars(model, { commands }, raw) {
  const tags = [...new Set(raw.transfers.events.map((event) => event[5]))].sort((a, b) => a - b);
  /** @type {Bar[]} */
  const spans = raw.spans.events.map(([start, length, count, amount, id], index) => ({ key: `s${index}`, start, length, count, amount, lane: 0, inset: BAR_INSETS.function,
    routine: model.routines[id], name: model.raw.function_names[id] ?? "", color: BAR_COLORS.function[id % BAR_COLORS.function.length] }));
  /** @type {Bar[]} */
  const waits = raw.waits.events.map(([start, length, count, amount, subject, tag, number, instruction], index) => ({
    key: `w${index}`, start, length, count, amount, lane: 0, command: commands[subject ?? -1], tag, number, waiter: instruction,
    name: "wait", inset: BAR_INSETS.wait, color: subject === null ? BAR_COLORS.channel : BAR_COLORS.wait }));
  /** @type {Bar[]} */
  const transfers = raw.transfers.events.map(([start, length, count, amount, subject, tag, number], index) => {
    const command = commands[subject];
    const way = command.command.startsWith("get") ? "get" : command.command.startsWith("put") ? "put" : "other";
    return { key: `t${index}`, start, length, count, amount, lane: 1 + tags.indexOf(tag), command, tag, number, name: command.command,
      inset: BAR_INSETS[way], color: BAR_COLORS[way] };
  });
  return { spans, waits, transfers, names: ["SPU", ...tags.map((tag) => (tag === ATOMIC_LANE ? "atomic" : `tag ${tag}`))] };
}

/** @param {Model} model @param {Transfers} dma @returns {SortableTable<Command>} */
function commandTable(model, dma) {
  /** @type {Column<Command>[]} */
  const columns = [
    figureColumn("waited", "Waited", "Cycles that the SPU waited for it", (c) => c.waited),
    { key: "name", title: "Command", isText: true, value: (c) => `${c.command} ${placeOf(model, c)}`,
      cell: (c) => [tag("b", c.command), " at ", placeLink(model, c), c.waiter && tag("span.note", ", awaited at ", placeLink(model, c.waiter))] },
    { key: "tags", title: "Tags", isText: true, value: (c) => c.tags.join(), cell: (c) => c.tags.join(", ") },
    figureColumn("count", "Count", "How often it was given", (c) => c.count),
    figureColumn("bytes", "Bytes", "In all", (c) => c.bytes),
    figureColumn("rate", "Bytes a cycle", "While it was under way", (c) => c.bytes_per_cycle),
    { key: "hidden", title: "Hidden", help: "The share of its time that passed behind computing", value: (c) => c.hidden_share, cell: (c) => percent(c.hidden_share, 1, 0) },
  ];
  return new SortableTable("commands", columns, dma.commands, 12);
}

class TimelineView {
  /** @param {Model} model @param {Transfers} dma @param {RawTimeline} raw */
  constructor(model, dma, raw) {
    this.model = model;
    this.bars = buildBars(model, dma, raw);
    const { spans, waits, transfers, names } = this.bars;
    /** In the order of drawing. */
    this.all = [...spans, ...waits, ...transfers];
    /** @type {Bar | undefined} */
    this.selected = undefined;
    /** The transfer that the selected wait is for. @type {Bar | undefined} */
    this.awaited = undefined;
    this.isNew = true;
    this.canvas = /** @type {HTMLCanvasElement} */ (element("canvas", { id: "lanes", tabindex: 0, role: "img",
      style: `height:${LANES.ruler + names.length * (LANES.height + LANES.gap)}px`, "aria-label": "The SPU and its transfers over time. The key n selects the next wait.",
      pointermove: (event) => (this.canvas.title = this.barAt(/** @type {MouseEvent} */ (event))?.name ?? "") }));
    this.axis = new Axis(this.canvas, "span", { inset: LANES.inset, least: 0, most: 8, draw: () => this.draw(), click: (event) => this.select(this.barAt(event)) });
    this.axis.start = this.all.reduce((least, bar) => Math.min(least, bar.start), this.all[0]?.start ?? 0);
    this.axis.end = this.all.reduce((most, bar) => Math.max(most, bar.start + bar.length), this.axis.start + 1);
    this.details = element("div", { id: "event", role: "status" });
    this.table = commandTable(model, dma);
    const merged = [raw.spans, raw.waits, raw.transfers].filter(({ grain }) => grain).map(({ merged_from: from = 0 }) => from);
    const legend = Object.entries({ computing: BAR_COLORS.function[0], "waiting for a transfer": BAR_COLORS.wait, get: BAR_COLORS.get, put: BAR_COLORS.put,
      ...(waits.some(({ command }) => !command) && { "waiting on another channel": BAR_COLORS.channel }) });
    fill(byId("timeline"),
      card("lanes-card", capital(dma.verdict), undefined,
        tag("div.toolbar", tag("ul.legend", legend.map(([name, color]) => tag("li", element("span.swatch", { style: `background:${color}` }), name))),
          tag("div", element("button", { type: "button", click: () => this.axis.zoom(1 / Infinity) }, "Whole run"), " ", this.axis.buttons)),
        this.canvas, this.details,
        merged.length > 0 && element("p.note", { id: "merged" }, `From cycle ${figure(Math.min(...merged))} on, like events that lie close together are merged into one bar. `,
          withOptions("--from and --to choose a stretch to see in full."))),
      card("commands", "Commands", "each as it stands in the source", this.table.node));
  }

  /** @param {Bar | undefined} bar */
  select(bar) {
    select({ event: bar ? `${bar.key}-${bar.start}` : "" });
  }

  /** The last that was drawn under the pointer. @param {MouseEvent} event */
  barAt(event) {
    const { axis } = this;
    const y = event.clientY - this.canvas.getBoundingClientRect().top - LANES.ruler;
    const [lane, within] = [Math.floor(y / (LANES.height + LANES.gap)), y % (LANES.height + LANES.gap)];
    const [cycle, slack] = [axis.cycleAt(event), 2 / axis.scale];
    return this.all.filter(({ start, length, lane: own, inset }) => own === lane && within >= inset[0] && within <= LANES.height - inset[1] &&
      start - slack <= cycle && cycle < start + length + slack).at(-1);
  }

  /** Gives why the route's place is gone, if it is. @param {Route} route */
  show(route) {
    const { axis } = this;
    const bar = (this.selected = route.event ? this.all.find(({ key, start }) => `${key}-${start}` === route.event) : undefined);
    this.awaited = bar?.waiter === undefined ? undefined
      : this.bars.transfers.filter(({ command, tag, number = 0 }) => command === bar.command && tag === bar.tag && number <= (bar.number ?? 0)).at(-1);
    if (this.isNew) axis.restore(route, Infinity);
    const isHidden = bar && !(this.isNew && route.span) && (bar.start + bar.length < axis.first || bar.start > axis.first + axis.span);
    axis.set(isHidden ? bar.start - axis.span / 3 : axis.first, axis.span);
    if (isHidden) axis.save();
    this.isNew = false;
    this.table.show(route);
    fill(this.details, bar ? this.describe(bar) : tag("p.note", "Click a wait to see which transfer it is for, or press n. Drag to pan; zoom with + and −, or Ctrl and the wheel."));
    return route.event && !bar ? "the timeline has no such event" : undefined;
  }

  /** @param {string} words @param {Instruction | undefined} instruction */
  sourceOf(words, instruction) {
    const { line } = instruction ?? {};
    return tag("p", words, " ", !instruction || !line ? "a function that is not selected"
      : [link(instructionRoute(this.model, instruction), line.number ? shortPlace(line.place) : hex(instruction.address)), " ",
        line.number > 0 && tag("code", highlighted(line.row?.text.trim() ?? "")), tag("span.note", ` ${instruction.inlining ?? ""}`)]);
  }

  /** @param {Bar} bar @returns {Child[]} */
  describe({ start, length, count, amount, command, tag: lane, waiter, routine, name }) {
    const { model, awaited } = this;
    const when = `from cycle ${figure(start)}${count > 1 ? `, in ${figure(count)} merged events` : ""}`;
    const tagged = lane === ATOMIC_LANE ? "" : ` with tag ${lane}`;
    const given = command && this.sourceOf(`The ${command.command} is given at`, model.instructions[command.instruction]);
    if (waiter !== undefined) {
      return [tag("p", tag("b", `The SPU waits ${counted(amount, "cycle")}`), ` ${when}, for `,
        command ? link(awaited && { view: "timeline", event: `${awaited.key}-${awaited.start}` }, `a ${command.command}${tagged}`) : "a channel", "."),
      this.sourceOf("It waits at", model.instructions[waiter]), given];
    }
    if (command) return [tag("p", tag("b", `${name} of ${counted(amount, "byte")}${tagged}`), `: ${counted(length, "cycle")} ${when}.`), given];
    return [tag("p", tag("b", link(routine && routineRoute(model, routine), name)), ` runs for ${counted(amount, "cycle")} ${when}.`)];
  }

  /** @param {Bar} bar @returns {[left: number, top: number, width: number, height: number]} */
  boxOf({ start, length, lane, inset }) {
    const { axis } = this;
    const [left, right] = [start, start + length].map((cycle) => clamp(axis.pixelOf(cycle), LANES.inset, this.canvas.clientWidth));
    return [left, LANES.ruler + lane * (LANES.height + LANES.gap) + inset[0], Math.max(right - left, 1), LANES.height - inset[0] - inset[1]];
  }

  draw() {
    const { canvas, axis } = this;
    const pen = canvas.getContext("2d");
    if (!pen || axis.width <= 0) return;
    const theme = getComputedStyle(canvas);
    const color = (/** @type {string} */ name) => theme.getPropertyValue(`--${name}`);
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${color("mono")}`;
    pen.textBaseline = "middle";
    this.bars.names.forEach((name, lane) => {
      const top = LANES.ruler + lane * (LANES.height + LANES.gap);
      pen.fillStyle = color("well");
      pen.fillRect(LANES.inset, top, axis.width, LANES.height);
      pen.fillStyle = color("faint");
      pen.fillText(name, 0, top + LANES.height / 2);
    });
    for (const cycle of axis.ticks()) {
      pen.fillRect(axis.pixelOf(cycle), 4, 1, 14);
      pen.fillText(figure(cycle), axis.pixelOf(cycle) + 4, 11);
    }
    const isInView = (/** @type {Bar} */ bar) => bar.start < axis.first + axis.span && bar.start + bar.length > axis.first;
    for (const bars of [this.bars.spans, this.bars.waits, this.bars.transfers]) this.drawBars(pen, bars.filter(isInView));
    pen.strokeStyle = color("ink");
    pen.lineWidth = 2;
    for (const bar of [this.selected, this.awaited]) if (bar && isInView(bar)) pen.strokeRect(...this.boxOf(bar));
  }

  /**
   * Bars narrower than a pixel share it, and it is as strong as they fill it: a run that seldom waits must not look as if it always did.
   * @param {CanvasRenderingContext2D} pen @param {Bar[]} bars by their starts
   */
  drawBars(pen, bars) {
    /** @type {Map<string, { bar: Bar, filled: number }>} */
    const pixels = new Map();
    for (const bar of bars) {
      const [left, top, width, height] = this.boxOf(bar);
      const density = bar.count > 1 && bar.lane === 0 ? bar.amount / bar.length : 1;
      if (width <= 1) {
        const key = `${bar.lane} ${Math.floor(left)} ${bar.color}`;
        pixels.set(key, { bar, filled: (pixels.get(key)?.filled ?? 0) + density * bar.length * this.axis.scale });
        continue;
      }
      pen.globalAlpha = density;
      pen.fillStyle = bar.color;
      pen.fillRect(left, top, width > 4 ? width - 0.5 : width, height);
      pen.globalAlpha = 1;
      pen.fillStyle = "#0d1626";
      if (width > 7.3 * bar.name.length + 6) pen.fillText(bar.name, left + 3, top + 8);
    }
    for (const { bar, filled } of pixels.values()) {
      const [left, top, , height] = this.boxOf(bar);
      pen.globalAlpha = clamp(filled, 0.15, 1);
      pen.fillStyle = bar.color;
      pen.fillRect(Math.floor(left), top, 1, height);
    }
    pen.globalAlpha = 1;
  }

  /** @returns {Actions} */
  get actions() {
    const { axis, selected, bars: { waits } } = this;
    const pan = (/** @type {number} */ by) => () => axis.move(axis.first + (by * axis.span) / 5, axis.span);
    return {
      n: () => this.select(waits.find(({ start }) => (selected ? start > selected.start : start >= axis.first)) ?? selected),
      N: () => this.select(waits.filter(({ start }) => start < (selected?.start ?? axis.first + axis.span)).at(-1) ?? selected),
      ArrowLeft: pan(-1), ArrowRight: pan(1), Escape: () => this.select(undefined), ...axis.actions,
    };
  }
}
