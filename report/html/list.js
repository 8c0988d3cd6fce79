// A list of any length with only the rows near the view in the document. A row stays the same element for as long
// as it is there, so that scrolling and selected text are left alone.

class VirtualList {
  static ROW_HEIGHT = 22;
  static TITLE_HEIGHT = 33;
  static SPARE_ROWS = 40;
  /** The most rows to hold for printing, or while text is selected. */
  static MOST_ROWS = 3000;

  /** @param {HTMLElement} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    this.titles = tag("div.row.titles");
    this.window = tag("div.window");
    this.extent = tag("div.extent");
    this.spacer = tag("div.extent", this.window);
    /** @type {ListContent} */
    this.content = { count: 0, widest: 0, titles: [], render: () => tag("div") };
    /** @type {(index: number) => string[]} */
    this.marksOf = () => [];
    this.first = 0;
    this.spare = VirtualList.SPARE_ROWS;
    viewport.append(fill(this.extent, this.titles, this.spacer));
    viewport.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(viewport);
    addEventListener("beforeprint", () => this.draw((this.spare = VirtualList.MOST_ROWS / 2)));
    addEventListener("afterprint", () => this.draw((this.spare = VirtualList.SPARE_ROWS)));
  }

  /** @param {ListContent} content */
  load(content) {
    this.content = content;
    fill(this.titles, content.titles);
    fill(this.window);
    this.window.style.setProperty("--widest", `${content.widest}ch`);
    this.spacer.style.padding = `0 0 ${content.count * VirtualList.ROW_HEIGHT}px`;
  }

  /** @param {(index: number) => string[]} marksOf classes for a row @param {number | undefined} wanted a row to bring into view */
  show(marksOf, wanted) {
    const { viewport } = this;
    const { ROW_HEIGHT, TITLE_HEIGHT } = VirtualList;
    this.marksOf = marksOf;
    const room = viewport.clientHeight - TITLE_HEIGHT;
    const top = (wanted ?? NaN) * ROW_HEIGHT - viewport.scrollTop;
    if (top < 0 || top + ROW_HEIGHT > room) viewport.scrollTop += top - Math.floor(room / 3 / ROW_HEIGHT) * ROW_HEIGHT;
    this.draw();
  }

  /** @param {number} spare how many rows to hold above and below the view */
  draw(spare = this.spare) {
    const { viewport, window, content: { count, render } } = this;
    const { ROW_HEIGHT, MOST_ROWS } = VirtualList;
    let first = clamp(Math.floor(viewport.scrollTop / ROW_HEIGHT) - spare, 0, count);
    let end = Math.min(count, Math.ceil((viewport.scrollTop + viewport.clientHeight) / ROW_HEIGHT) + spare);
    const selection = getSelection();
    const [low, high] = [Math.min(first, this.first), Math.max(end, this.first + window.childElementCount)];
    if (selection && !selection.isCollapsed && window.contains(selection.anchorNode) && high - low <= MOST_ROWS) [first, end] = [low, high];

    for (; window.firstChild && this.first < first; this.first++) window.firstChild.remove();
    while (window.lastChild && this.first + window.childElementCount > end) window.lastChild.remove();
    if (!window.firstChild) this.first = first;
    while (this.first > first) window.prepend(render(--this.first));
    for (let i = first + window.childElementCount; i < end; i++) window.append(render(i));
    this.spacer.style.padding = `${first * ROW_HEIGHT}px 0 ${(count - end) * ROW_HEIGHT}px`;
    this.markRows();
  }

  markRows() {
    const { viewport } = this;
    viewport.removeAttribute("aria-activedescendant");
    for (const [i, row] of /** @type {HTMLElement[]} */ ([...this.window.children]).entries()) {
      const marks = this.marksOf(this.first + i);
      row.className = [(row.dataset.kind ??= row.className), ...marks].join(" ");
      row.id = `${viewport.id}-${this.first + i}`;
      if (row.getAttribute("role") === "option") row.setAttribute("aria-selected", String(marks.includes("selected")));
      if (marks.includes("selected")) viewport.setAttribute("aria-activedescendant", row.id);
    }
  }
}
