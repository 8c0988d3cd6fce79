// Small parts that both views use: badges, bars, coloured code and sortable tables.

const BASIS_HELP = {
  derived: "The trip counts were derived from constants in the code",
  given: "A trip count was given with --trips",
  assumed: "A trip count is unknown, so the default was assumed; --trips gives the true one",
};

/** @param {Basis} basis */
function basisBadge(basis) {
  return basis !== "none" && element(`span.badge.${basis}`, { title: BASIS_HELP[basis] }, basis);
}

/** @param {string[]} lower */
function lowerReason(lower) {
  return `A lower estimate, because of ${lower.map((key) => REPORT.lower[key]).join(", ")}`;
}

/** @param {number} cycles @param {string[]} lower */
function estimated(cycles, lower) {
  return tag("span", figure(cycles), lower.length > 0 && element("abbr", { title: lowerReason(lower) }, "+"));
}

/** Sets the options that a sentence names as code, which no line break divides. @param {string} sentence */
function withOptions(sentence) {
  return sentence.split(/(--[a-z-]+)/).map((part, i) => (i % 2 ? tag("code.option", part) : part));
}

/** @param {Route} route @param {...(Child | Child[])} children */
function link(route, ...children) {
  return element("a", { href: addressOf(route) }, ...children);
}

/** @param {Cause} cause */
function swatch(cause) {
  return tag(`span.swatch.cause.${cause.key}`);
}

/** @param {Causes} causes */
function causeBar(causes) {
  const present = REPORT.causes.filter(({ key }) => causes[key]);
  const words = present.map(({ key, name }) => `${name} ${figure(causes[key])}`);
  return element("div.bar", { role: "img", "aria-label": words.join(", ") }, present.map(({ key }, i) =>
    element(`span.cause.${key}`, { style: `flex-grow:${causes[key] * 1000}`, title: words[i] })));
}

/** @param {Causes} causes @param {number} whole */
function causeLegend(causes, whole) {
  return tag("ul.legend", REPORT.causes.filter(({ key }) => causes[key]).map((cause) =>
    tag("li", swatch(cause), tag("span", cause.name), tag("b", figure(causes[cause.key])),
      tag("span.note", percent(causes[cause.key], whole, 0)))));
}

/** @param {number} part @param {number} whole */
function shareMeter(part, whole) {
  const share = percent(part, whole);
  return element("span.meter", { style: `--share:${share}` }, share);
}

/** @param {string} text @param {boolean} isComment whether the line starts inside a block comment */
function endsInComment(text, isComment) {
  const [opened, closed] = [text.lastIndexOf("/*"), text.lastIndexOf("*/")];
  return opened === closed ? isComment : opened > closed;
}

const TOKEN_CLASSES = ["comment", "literal", "keyword", "register"];
const TOKEN = new RegExp([
  /(\/\/.*|\/\*.*?(?:\*\/|$)|(?<=\S\s*)#.*|#\s.*)/,
  /("(?:\\.|[^"\\])*"|(?<![\w.$])\d[\w.]*)/,
  /(#\w+|\b(?:break|case|char|class|const|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long|namespace|restrict|return|short|signed|sizeof|static|struct|switch|template|typedef|typename|union|unsigned|vec_\w+|vector|void|volatile|while)\b)/,
  /(\$\w+)/,
].map((part) => part.source).join("|"), "g");

/** Colours a line of C or assembly. @param {string} line @param {boolean} [isComment] @returns {Child[]} */
function highlighted(line, isComment) {
  const LONGEST = 500;
  const text = line.length > LONGEST ? `${line.slice(0, LONGEST)}…` : line;
  let at = !isComment ? 0 : text.includes("*/") ? text.indexOf("*/") + 2 : text.length;
  /** @type {Child[]} */
  const parts = [at > 0 && tag("span.comment", text.slice(0, at))];
  const offset = at;
  for (const match of text.slice(offset).matchAll(TOKEN)) {
    parts.push(text.slice(at, offset + match.index), tag(`span.${TOKEN_CLASSES[match.slice(1).findIndex(Boolean)]}`, match[0]));
    at = offset + match.index + match[0].length;
  }
  return [...parts, text.slice(at)];
}

/** @param {Instruction} instruction */
function statement({ mnemonic, operands }) {
  return tag("code.statement", tag("b", mnemonic), " ", highlighted(operands));
}

/** Shows the first items, and more on demand. */
class Pager {
  /** @param {number} shown @param {() => void} redraw */
  constructor(shown, redraw) {
    this.shown = shown;
    this.button = element("button.more", { type: "button", click: () => {
      this.shown += clamp(3 * this.shown, 20, 500);
      redraw();
    } });
  }

  /** @template T @param {T[]} items */
  cut(items) {
    this.button.hidden = items.length <= this.shown;
    this.button.textContent = `Show more (${figure(items.length - this.shown)} left)`;
    return items.slice(0, this.shown);
  }
}

/** @template Row */
class SortableTable {
  /**
   * @param {Column<Row>[]} columns @param {Row[]} rows @param {number} shown
   * @param {(order: string) => void} [onSort] an order is a column's key, after "-" if it is reversed
   */
  constructor(columns, rows, shown, onSort) {
    this.columns = columns;
    this.rows = rows;
    this.order = columns[0].key;
    this.body = tag("tbody");
    this.pager = new Pager(shown, () => this.draw());
    this.headers = columns.map(({ key, title, help, isText }) =>
      element(isText ? "th.text" : "th", { scope: "col" }, element("button", { type: "button", title: help, click: () => {
        this.order = this.order === key ? `-${key}` : key;
        onSort?.(this.order);
        this.draw();
      } }, title)));
    this.node = tag("div", tag("div.scroller", tag("table", tag("thead", tag("tr", this.headers)), this.body)), this.pager.button);
    this.draw();
  }

  draw() {
    const { columns } = this;
    const column = columns.find(({ key }) => key === this.order.replace(/^-/, "")) ?? columns[0];
    const keyed = this.rows.map((row) => ({ row, value: column.value(row) }));
    const rises = (typeof keyed[0]?.value === "string") !== this.order.startsWith("-");
    keyed.sort((a, b) => (a.value === b.value ? 0 : a.value < b.value === rises ? -1 : 1));
    this.headers.forEach((header, i) =>
      header.setAttribute("aria-sort", columns[i] !== column ? "none" : rises ? "ascending" : "descending"));
    fill(this.body, this.pager.cut(keyed).map(({ row }) =>
      tag("tr", columns.map(({ key, cell, isText }) => tag(`td.${key}-cell${isText ? ".text" : ""}`, cell(row))))));
  }
}

/** @param {Advice} advice @param {Child} place */
function adviceItem(advice, place) {
  return tag("li",
    tag("div.stake", advice.estimated_cycles > 0 ? [tag("b", figure(advice.estimated_cycles)), "cycles", basisBadge(advice.basis)] : tag("b", "!")),
    tag("div", tag("p", place, place && " ", advice.problem), tag("p.cure", withOptions(advice.cure))));
}
