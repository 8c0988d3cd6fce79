// Someone who reads a page, with a pointer and a keyboard.
import { until } from "./support.js";

let loads = 0;

export class Reader {
  constructor(page) {
    this.page = page;
  }

  /** Loads the page anew, even if only the part after "#" differs. */
  open(address) {
    return this.page.goto(address.replace(/\.html(\?\d+)?/, `.html?${loads++}`));
  }

  /** Opens what the address bar holds, as someone who was sent the link; or that place in another page. */
  async reopen(other) {
    const { href, hash } = await this.page.evaluate(() => ({ href: location.href, hash: location.hash }));
    await this.open(other ? other + hash : href);
  }

  texts(selector) {
    return this.page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent.replace(/\s+/g, " ").trim()));
  }

  async text(selector) {
    return (await this.texts(selector)).join("|");
  }

  async numbers(selector) {
    return (await this.texts(selector)).map((text) => Number(text.replaceAll(",", "")));
  }

  selected() {
    return this.text("#assembly .selected .statement");
  }

  /** Where the first such element with that text is, once it has been scrolled to. */
  box(selector, text = "") {
    return this.page.evaluate((wanted, part) => {
      const node = [...document.querySelectorAll(wanted)].find(({ textContent }) => textContent.includes(part));
      if (!node) throw new Error(`no ${wanted} with "${part}"`);
      node.scrollIntoView({ block: "nearest" });
      const { left, top, width, height } = node.getClientRects()[0];
      return { left, top, width, height, x: Math.round(left + Math.min(width / 2, 40)), y: Math.round(top + height / 2) };
    }, selector, text);
  }

  /** The pointer passes over what lies on its way. */
  async click(selector, text) {
    const { x, y } = await this.box(selector, text);
    await this.page.mouse.move(x, y, { steps: 4 });
    await this.page.mouse.click(x, y);
  }

  async drag({ x, y }, right, down = 0) {
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + right, y + down, { steps: 3 });
    await this.page.mouse.up();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Whether it is in the window, with nothing over it. */
  sees(selector) {
    return this.page.$eval(selector, (node) => {
      const { left, top, height } = node.getBoundingClientRect();
      return height > 0 && node.contains(document.elementFromPoint(left + 6, top + height / 2));
    });
  }

  hasFocusIn(selector) {
    return this.page.evaluate((wanted) => Boolean(document.activeElement.closest(wanted)), selector);
  }

  until(condition) {
    return until(this.page, condition);
  }
}
