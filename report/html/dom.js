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
  return `${figure(count)} ${noun}${figure(count) === "1" ? "" : "s"}`;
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

/** A few letters that change with the text. @param {string} text */
function digest(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash.toString(36);
}

/** @param {string} sentence */
function capital(sentence) {
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

/** Calls the action of a key, and keeps the browser from acting on it too. @param {KeyboardEvent} event @param {Actions} actions */
function actOnKey(event, actions) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
