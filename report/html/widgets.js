// Small parts that both views use: badges, bars, coloured code and sortable tables.

const BASIS_HELP = {
  derived: "The trip counts were derived from constants in the code",
  given: "A trip count was given with --trips",
  assumed: "A trip count or the way of a branch is not known, and was guessed; --run counts the true ones",
};

/** @param {Basis} basis */
function basisBadge(basis) {
  return basis !== "none" && element(`span.badge.${basis}`, { title: BASIS_HELP[basis] }, basis);
}

/** @param {string[]} lower */
function lowerReason(lower) {
  return `A lower estimate, because of ${lower.map((key) => REPORT.lower.find((reason) => reason.key === key)?.name).join(", ")}`;
}

/** @param {number} cycles @param {string[]} lower */
function estimated(cycles, lower) {
  return tag("span", figure(cycles), lower.length > 0 && element("abbr", { title: lowerReason(lower) }, "+"));
}

/** Sets the options that a sentence names as code, which no line break divides. @param {string} sentence */
function withOptions(sentence) {
  return sentence.split(/(--[a-z-]+(?:=[\w.$]*\w)?)/).map((part, i) => (i % 2 ? tag("code.option", part) : part));
}

/** A large total of advice is shown whole, as in the text formats. @param {number} cycles */
function totalFigure(cycles) {
  return figure(cycles < 10 ? cycles : Math.round(cycles));
}

/** Each cure with what it saved when it was tried. @param {Advice} advice */
function cureLines({ cure, cures }) {
  if (cures.length === 0) return cure ? [tag("p.cure", withOptions(cure))] : [];
  return cures.map(({ text, gain, per, estimated_gain: total, is_of_source: isOfSource }, i) =>
    tag("p.cure", i > 0 ? "or " : "", withOptions(text), ": ",
      tag("b", `saves ${isOfSource ? "about " : ""}${counted(Math.round(gain * 10) / 10, "cycle")} ${per === "call" ? "a call" : "an iteration"}, ${totalFigure(total)} in all`)));
}

/** @param {string} id @param {string} title @param {Child} aside @param {...(Child | Child[])} children */
function card(id, title, aside, ...children) {
  return element("section.card", { id, tabindex: -1, "aria-label": title },
    tag("div.heading", tag("h2", title), typeof aside === "string" ? tag("span.note", aside) : aside), ...children);
}

/** @param {[string, Child | Child[]][]} facts those without a value are left out */
function factList(facts) {
  return tag("dl.facts", facts.flatMap(([name, value]) => (value ? [tag("dt", name), tag("dd", value)] : [])));
}

/** Where an instruction is, as a link if its function is on the page. @param {Model} model @param {Placed & { instruction: number }} placed */
function placeLink(model, placed) {
  const instruction = model.instructions[placed.instruction];
  const place = instruction?.line?.number ? instruction.line.place : placeOf(model, placed);
  return element("span", { title: place }, link(instruction && instructionRoute(model, instruction), shortPlace(place)));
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
  const MOST_COLOURED = 500;
  const text = line.slice(0, MOST_COLOURED);
  let at = !isComment ? 0 : text.includes("*/") ? text.indexOf("*/") + 2 : text.length;
  /** @type {Child[]} */
  const parts = [at > 0 && tag("span.comment", text.slice(0, at))];
  const offset = at;
  for (const match of text.slice(offset).matchAll(TOKEN)) {
    parts.push(text.slice(at, offset + match.index), tag(`span.${TOKEN_CLASSES[match.slice(1).findIndex(Boolean)]}`, match[0]));
    at = offset + match.index + match[0].length;
  }
  return [...parts, line.slice(at)];
}

/** @param {Instruction} instruction */
function statement({ mnemonic, operands }) {
  return tag("code.statement", tag("b", mnemonic), " ", highlighted(operands));
}

/** Shows the first items, and more on demand. @template Item */
class PagedList {
  /** @param {HTMLElement} list @param {number} shown @param {(item: Item) => HTMLElement} renderItem */
  constructor(list, shown, renderItem) {
    this.list = list;
    this.shown = shown;
    this.renderItem = renderItem;
    /** @type {Item[]} */
    this.items = [];
    this.button = element("button.more", { type: "button", click: () => this.showMore() });
  }

  /** @param {Item[]} items */
  show(items) {
    this.items = items;
    this.button.hidden = items.length <= this.shown;
    this.button.textContent = `Show more (${figure(items.length - this.shown)} left)`;
    fill(this.list, items.slice(0, this.shown).map((item) => this.renderItem(item)));
  }

  showMore() {
    const firstNew = this.shown;
    this.shown += clamp(3 * this.shown, 20, 500);
    this.show(this.items);
    const item = /** @type {HTMLElement} */ (this.list.children[firstNew]);
    item.tabIndex = -1;
    item.focus();
  }
}

/** @template Item @param {string} selector @param {Item[]} items @param {number} shown @param {(item: Item) => HTMLElement} renderItem */
function pagedList(selector, items, shown, renderItem) {
  const paged = new PagedList(tag(selector), shown, renderItem);
  paged.show(items);
  return tag("div", paged.list, paged.button);
}

const COLLATOR = new Intl.Collator("en-US", { numeric: true });

/** Text sorts upwards at first, and numbers downwards. The address keeps the order. @template Row */
class SortableTable {
  /** @param {SortKey} routeKey @param {Column<Row>[]} columns @param {Row[]} rows @param {number} shown */
  constructor(routeKey, columns, rows, shown) {
    this.routeKey = routeKey;
    this.columns = columns;
    this.rows = rows;
    /** A column's key, after "-" if it is reversed. */
    this.order = "";
    this.paged = new PagedList(tag("tbody"), shown, (/** @type {Row} */ row) =>
      tag("tr", columns.map(({ key, cell, isText }) => tag(`td.${key}-cell${isText ? ".text" : ""}`, cell(row)))));
    this.headers = columns.map(({ key, title, help, isText }) =>
      element(isText ? "th.text" : "th", { scope: "col" }, element("button", { type: "button", title: help,
        click: () => select({ [routeKey]: this.order === key ? `-${key}` : key }) }, title)));
    this.node = tag("div", tag("div.scroller", tag("table", tag("thead", tag("tr", this.headers)), this.paged.list)), this.paged.button);
  }

  /** @param {Route} route @param {Row[]} rows */
  show(route, rows = this.rows) {
    const { columns } = this;
    const order = route[this.routeKey] ?? columns[0].key;
    if (order === this.order && rows === this.rows) return;
    this.order = order;
    this.rows = rows;
    const column = columns.find(({ key }) => key === order.replace(/^-/, "")) ?? columns[0];
    const keyed = rows.map((row) => ({ row, value: column.value(row) }));
    const sign = (typeof keyed[0]?.value === "string") === order.startsWith("-") ? -1 : 1;
    keyed.sort(({ value: a }, { value: b }) => sign * (typeof a === "string" ? COLLATOR.compare(a, String(b)) : a - Number(b)));
    this.headers.forEach((header, i) =>
      header.setAttribute("aria-sort", columns[i] !== column ? "none" : sign > 0 ? "ascending" : "descending"));
    this.paged.show(keyed.map(({ row }) => row));
  }
}
