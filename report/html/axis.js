// An axis of cycles that the user pans and zooms: by dragging, with the wheel, with buttons and with keys.

const ZOOM_STEP = 1.6;
const DRAG_PIXELS = 4;
/** Browsers limit how often the address may change. */
const RECORD_DELAY = 200;

class Axis {
  /**
   * @param {HTMLElement} surface @param {"zoom" | "span"} routeKey
   * @param {{ draw: () => void, click: (event: MouseEvent) => void, inset: number, least: number, most: number }} owner
   *   `inset` is the pixels before the axis begins; `least` and `most` limit the pixels for a cycle
   */
  constructor(surface, routeKey, owner) {
    this.surface = surface;
    this.routeKey = routeKey;
    this.owner = owner;
    this.start = 0;
    this.end = 1;
    /** The cycle at the left edge, and how many are in view. */
    this.first = 0;
    this.span = 1;
    this.timer = 0;
    this.buttons = [
      element("button", { type: "button", "aria-label": "Zoom out", click: () => this.zoom(1 / ZOOM_STEP) }, "−"),
      element("button", { type: "button", "aria-label": "Zoom in", click: () => this.zoom(ZOOM_STEP) }, "+"),
    ];
    /** @type {Actions} */
    this.actions = { "+": () => this.zoom(ZOOM_STEP), "=": () => this.zoom(ZOOM_STEP), "-": () => this.zoom(1 / ZOOM_STEP) };
    this.listen();
  }

  listen() {
    const { surface, owner } = this;
    let [pressedAt, lastAt, isDragged] = [0, 0, false];
    new ResizeObserver(() => this.width > 0 && this.set(this.first, this.span)).observe(surface);
    surface.addEventListener("pointerdown", ({ clientX }) => ([pressedAt, lastAt, isDragged] = [clientX, clientX, false]));
    surface.addEventListener("pointermove", ({ buttons, clientX }) => {
      isDragged ||= buttons === 1 && Math.abs(clientX - pressedAt) > DRAG_PIXELS;
      if (buttons !== 1 || !isDragged) return;
      this.move(this.first + (lastAt - clientX) / this.scale, this.span);
      lastAt = clientX;
    });
    surface.addEventListener("click", (event) => isDragged || owner.click(event));
    surface.addEventListener("wheel", (event) => {
      const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
      if (!event.ctrlKey && !sideways) return;
      event.preventDefault();
      if (event.ctrlKey) this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, this.cycleAt(event));
      else this.move(this.first + sideways / this.scale, this.span);
    }, { passive: false });
  }

  get width() {
    return this.surface.clientWidth - this.owner.inset;
  }

  /** Pixels for a cycle. */
  get scale() {
    return this.width / this.span;
  }

  get isWhole() {
    return this.span + 0.01 >= this.end - this.start;
  }

  /** @param {MouseEvent} event */
  cycleAt({ clientX }) {
    return this.first + (clientX - this.surface.getBoundingClientRect().left - this.owner.inset) / this.scale;
  }

  /** @param {number} cycle */
  pixelOf(cycle) {
    return this.owner.inset + (cycle - this.first) * this.scale;
  }

  /** @param {number} span */
  limited(span) {
    return Math.max(this.width / this.owner.most, Math.min(span, this.end - this.start, this.width / this.owner.least));
  }

  /** @param {number} first @param {number} span */
  set(first, span) {
    this.span = this.limited(span);
    this.first = clamp(first, this.start, this.end - this.span);
    this.owner.draw();
  }

  /** Takes the view from the address, if that has one. @param {Route} route @param {number} usualSpan */
  restore(route, usualSpan) {
    clearTimeout(this.timer);
    const [first, span] = (route[this.routeKey] ?? "").split("_").map(Number);
    if (Number.isFinite(first) && span > 0) this.set(first, span);
    else this.set(this.start, usualSpan);
  }

  save() {
    clearTimeout(this.timer);
    record({ [this.routeKey]: `${Number(this.first.toFixed(3))}_${Number(this.span.toFixed(3))}` });
  }

  /** The user's own change, which the address keeps. @param {number} first @param {number} span */
  move(first, span) {
    this.set(first, span);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), RECORD_DELAY);
  }

  /** @param {number} factor @param {number} [pointed] the cycle that stays in its place; by default the middle one */
  zoom(factor, pointed) {
    const [fixed, span] = [pointed ?? this.first + this.span / 2, this.limited(this.span / factor)];
    this.move(fixed - ((fixed - this.first) * span) / this.span, span);
    if (pointed === undefined) this.save();
  }

  /** Round cycles in view, with room for their numbers. */
  ticks() {
    const room = (18 + 8 * figure(this.end).length) / this.scale;
    const power = 10 ** Math.max(0, Math.floor(Math.log10(room)));
    const every = power * ([1, 2, 5].find((factor) => factor * power >= room) ?? 10);
    const ticks = [];
    for (let cycle = Math.ceil(this.first / every) * every; cycle < Math.min(this.end, this.first + this.span); cycle += every) ticks.push(cycle);
    return ticks;
  }
}
