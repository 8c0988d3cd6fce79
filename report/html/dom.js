// Builds elements and words numbers. The user's text only ever becomes a text node or an attribute's value.

/**
 * @param {string} selector a tag, then classes: "span.badge.given"
 * @param {Attributes} attributes a function listens for the event that its key names
 * @param {...(Child | Child[])} children
 */
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (value !== undefined) node.setAttribute(key, String(value));
  }
  return fill(node, ...children);
}

/** @param {HTMLElement} node @param {...(Child | Child[])} children */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** @param {string} selector @param {...(Child | Child[])} children */
function tag(selector, ...children) {
  return element(selector, {}, ...children);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const FINE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

/** @param {number} value */
function figure(value) {
  return value >= 1e15 ? value.toExponential(3) : FINE.format(value >= 1000 ? Math.round(value) : value);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} part @param {number} whole */
function percent(part, whole, decimals = 1) {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(decimals)}%`;
}

/** @param {number} address */
function hex(address) {
  return `0x${address.toString(16)}`;
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * The first of the items with the highest value.
 * @template T @param {T[]} items @param {(item: T) => number} valueOf @returns {T | undefined}
 */
function highest(items, valueOf) {
  return items.reduce((best, item) => (valueOf(item) > valueOf(best) ? item : best), items[0]);
}

/** A list of any length with only the rows in view in the document. */
class VirtualList {
  static ROW_HEIGHT = 22;
  static SPARE_ROWS = 8;

  /** @param {HTMLElement} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    this.window = tag("div.window");
    this.extent = tag("div.extent", this.window);
    this.count = 0;
    /** @type {(index: number) => HTMLElement} */
    this.renderRow = () => tag("div");
    viewport.append(this.extent);
    viewport.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(viewport);
  }

  /**
   * @param {number} count @param {(index: number) => HTMLElement} renderRow
   * @param {number | undefined} wanted a row to bring into view
   */
  show(count, renderRow, wanted) {
    const { viewport } = this;
    this.count = count;
    this.renderRow = renderRow;
    this.extent.style.height = `${count * VirtualList.ROW_HEIGHT}px`;
    this.window.replaceChildren();
    if (wanted !== undefined) {
      const top = wanted * VirtualList.ROW_HEIGHT - viewport.scrollTop;
      if (top < VirtualList.ROW_HEIGHT || top + 3 * VirtualList.ROW_HEIGHT > viewport.clientHeight) {
        viewport.scrollTop = (wanted - Math.floor(viewport.clientHeight / 3 / VirtualList.ROW_HEIGHT)) * VirtualList.ROW_HEIGHT;
      }
    }
    this.draw();
  }

  draw() {
    const { viewport } = this;
    const top = viewport.scrollTop / VirtualList.ROW_HEIGHT;
    const bottom = top + viewport.clientHeight / VirtualList.ROW_HEIGHT;
    const first = clamp(Math.floor(top) - VirtualList.SPARE_ROWS, 0, this.count);
    const end = Math.min(this.count, Math.ceil(bottom) + VirtualList.SPARE_ROWS);
    this.window.style.top = `${first * VirtualList.ROW_HEIGHT}px`;
    fill(this.window, Array.from({ length: end - first }, (_, i) => this.renderRow(first + i)));
    const selected = this.window.querySelector("[aria-selected=true]");
    if (selected) selected.id = `${viewport.id}-selected`;
    viewport.setAttribute("aria-activedescendant", selected?.id ?? "");
  }
}
