// The overview without a run, and what all views share.
import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import { largeProgram, makePage, resize, run, write } from "./support.js";

const SAXPY = makePage(["saxpy.s"]);
const PROGRAM = ["--source-dir=.", "../../tests/fixtures/program.elf"];
const PROGRAM_PAGE = makePage(PROGRAM);
const MARKUP = "<img src=x onerror=alert(1)>";
const NAMES = "#functions .name-cell a";

/** A PDF may keep its objects in compressed streams. */
function countPages(pdf) {
  const text = Buffer.from(pdf).toString("latin1");
  const packed = [...text.matchAll(/\/ObjStm.*?stream\r?\n(.*?)endstream/gs)].map(([, bytes]) => inflateSync(Buffer.from(bytes, "latin1")).toString("latin1"));
  return [text, ...packed].join().match(/\/Type\s*\/Page\b/g).length;
}

export default {
  async "the overview has the totals of the JSON report"(reader) {
    const [input] = JSON.parse(run(["--format=json", ...PROGRAM])).inputs;
    await reader.open(PROGRAM_PAGE);
    const tiles = (await reader.texts(".tile .value")).map((text) => parseInt(text.replaceAll(",", "")));
    assert.deepEqual(tiles.slice(0, 2), [Math.round(input.estimate.cycles), input.cycles]);
    assert.deepEqual(await reader.numbers("#totals .legend b"), Object.values(input.causes));
    assert.deepEqual(await reader.texts("#caveats li"), [...input.notes, ...input.assumptions, ...input.not_counted]);
  },

  async "the headline says whether trip counts or only branches were guessed"(reader) {
    await reader.open(SAXPY);
    assert.equal((await reader.texts(".tile .note"))[0], "assumed trip counts");
    await reader.open(makePage(["../programs/adpcm.s"]));
    assert.equal((await reader.texts(".tile .note"))[0], "assumed branch probabilities");
  },

  async "with or without --function, the headline and the flame graph have one total"(reader) {
    for (const filter of [[], ["--function=_start", "--function=scale"]]) {
      await reader.open(makePage([...filter, ...PROGRAM]));
      const [total] = await reader.texts(".tile .value");
      assert.equal(await reader.text("#flame .caption:not(.pointed) > span > span"), total);
      assert.equal(/--function selects 2 of/.test(await reader.text("#filtered")), filter.length > 0);
    }
  },

  async "a selected frame stays selected while the pointer crosses others"(reader) {
    await reader.open(PROGRAM_PAGE);
    await reader.click(".box", "main");
    const { x, y } = await reader.box(".box", "scale");
    await reader.page.mouse.move(x, y);
    assert.equal(await reader.text(".pointed b"), "scale");
    await reader.reopen();
    await reader.page.mouse.move(x, y);
    await reader.click("#flame a", "Open the code");
    assert.equal(await reader.text("#routine h2"), "main");
  },

  async "a function too small to draw is reached from the flame graph"(reader) {
    const code = (name, body) => `.type ${name},@function\n${name}: ${body}\nbi $lr\n`;
    await reader.open(makePage([write("small.s", code("large", "il $3,30000\n1: ai $3,$3,-1\nbrnz $3,1b") + code("tiny", "nop"))]));
    await reader.click(".box.rest");
    await reader.click(".box", "tiny");
    assert.equal(await reader.text("#flame .caption:not(.pointed) b"), "tiny");
    await reader.press("ArrowUp", "Enter");
    assert.equal(await reader.text("#flame .caption:not(.pointed) b"), "all");
  },

  async "the arrow shows the order, loops sort by name, and the address keeps both"(reader) {
    const loop = (name, label) => `.type ${name},@function\n${name}: nop\n${label}: ai $3,$3,-1\nbrnz $3,${label}\nbi $lr\n`;
    await reader.open(makePage([write("order.s", loop("a", ".L10") + loop("b", ".L9"))]));
    await reader.click("#lines th button", "Line");
    await reader.click("#loops th button", "Loop");
    await reader.reopen();
    assert.deepEqual(await reader.texts("th[aria-sort=ascending]"), ["Loop", "Line"]);
    assert.deepEqual(await reader.texts("#loops .name-cell a"), [".L9 in b", ".L10 in a"]);
    assert.equal((await reader.texts("#lines .line-cell a"))[0], "order.s:2");
    await reader.click("#lines th button", "Line");
    assert.equal(await reader.text("#lines th[aria-sort=descending]"), "Line");
    assert.equal((await reader.texts("#lines .line-cell a"))[0], "order.s:10");
  },

  async "the filter is kept in the address, and says when nothing matches"(reader) {
    await reader.open(SAXPY);
    await reader.press("/", "y", "4");
    await reader.reopen();
    assert.deepEqual(await reader.texts(NAMES), ["saxpy4"]);
    await reader.press("/", "End", "q");
    assert.match(await reader.text("#no-match"), /No function has “y4q”/);
  },

  async "PageDown works at once, the advice is near, and focus follows a jump and its way back"(reader) {
    await reader.open(SAXPY);
    await reader.press("PageDown");
    await reader.until(() => scrollY > 300);
    await reader.open(SAXPY);
    await reader.press("Tab", "Tab", "Tab", "Tab", "Tab");
    assert.ok(await reader.hasFocusIn("#advice"));
    await reader.press("Enter");
    assert.ok(await reader.hasFocusIn("#assembly"));
    await reader.press("1");
    assert.ok(await reader.hasFocusIn("#advice"));
    await reader.press("?");
    assert.ok(await reader.sees("#help h2"));
  },

  async "advice names the C line and the assembly line, and what each cure saved"(reader) {
    await reader.open(SAXPY);
    const first = await reader.text("#advice li");
    assert.match(first, /saxpy\.c:8 \(saxpy\.s:40\) fma waits/);
    assert.match(first, /declare the pointers restrict: saves about [\d.]+ cycles an iteration/);
    await reader.click("#advice a");
    assert.match(await reader.text("#inspector .finding"), /^Advice: fma waits/);
    await reader.open(makePage(["stream.s"]));
    await reader.click("#advice button");
    assert.ok((await reader.numbers("#advice .stake b")).every((cycles) => cycles < 10 || Number.isInteger(cycles)));
  },

  async "in a narrow window, advice leads to an instruction in view, and no name is cut"(reader) {
    await resize(reader.page, 600, 600);
    await reader.open(makePage(["transform.s"]));
    await reader.until(() => innerHeight === 600);
    assert.ok(await reader.page.$$eval("h1, .name-cell, .line-cell, html", (all) => all.every((node) => node.scrollWidth <= node.clientWidth + 1)));
    await reader.click("#advice a");
    assert.ok(await reader.sees("#assembly .selected"));
  },

  async "a key switches the theme, and each cause has a pattern of its own"(reader) {
    const background = () => reader.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await reader.open(SAXPY);
    const before = await background();
    await reader.press("t");
    assert.notEqual(await background(), before);
    const patterns = await reader.page.evaluate(() => JSON.parse(document.getElementById("data").textContent).causes.map(({ key }) =>
      getComputedStyle(Object.assign(document.body.appendChild(document.createElement("span")), { className: `cause ${key}` })).backgroundImage));
    assert.equal(new Set(patterns).size, patterns.length);
  },

  async "markup in a file name, a symbol, a comment or the source stays text"(reader) {
    const comment = `/* </script><!-- ${MARKUP} */`;
    const code = `.type "${MARKUP}",@function\n"${MARKUP}":\n1: ai $3,$3,-1 ${comment}\nbrnz $3,1b\nbi $lr\n`;
    write(`${MARKUP}.c`, Buffer.concat([Buffer.from(comment), Buffer.from([0xff])]));
    for (const [lines, shown] of [["", comment], [`.file 1 "${MARKUP}.c"\n.loc 1 1\n`, `${comment}\ufffd`]]) {
      await reader.open(makePage([write(`${MARKUP}.s`, lines + code)]));
      assert.ok((await reader.page.title()).includes(`${MARKUP}.s`));
      assert.deepEqual(await reader.texts(NAMES), [MARKUP]);
      await reader.click(NAMES);
      assert.ok((await reader.text("#source")).includes(shown));
      assert.deepEqual(await reader.texts("img"), []);
    }
  },

  async "each member of an archive has its own views"(reader) {
    await reader.open(makePage(["../../tests/fixtures/library.a"]));
    await reader.page.focus("#inputs");
    await reader.press("ArrowDown");
    await reader.reopen();
    assert.deepEqual((await reader.texts(NAMES)).sort(), ["main", "scale", "wait_for"]);
  },

  async "every link of every kind of result leads to code"(reader) {
    const stretch = ["--from=saxpy.c:7", "--to=saxpy.c:9", "saxpy.s"];
    for (const options of [PROGRAM, ["../../tests/fixtures/stripped.elf"], stretch, ["--classic", "dot.s"], ["--function=main", "stream.s"],
      ["--run", "--function=sort", "../programs/sort.s"]]) {
      await reader.open(makePage(options));
      const results = await reader.page.$$eval('#overview a[href*="view=code"]', (links) => links.map((link) => {
        link.click();
        return document.querySelector("#assembly .row.costly") && document.getElementById("stale").hidden ? "" : link.hash;
      }));
      assert.ok(results.length > 3);
      assert.deepEqual(results.filter(Boolean), [], String(options));
    }
  },

  async "printing gives more than the first screen"(reader) {
    for (const address of [PROGRAM_PAGE, `${makePage(["../programs/sha256.s"])}#view=code&scope=pass`]) {
      await reader.open(address);
      assert.ok(countPages(await reader.page.pdf()) > 1);
    }
  },

  // A small document is what keeps it responsive, and unlike a time it is the same on every machine.
  async "with 65,536 instructions, only what is in view is drawn"(reader) {
    const isSmall = async () => assert.ok((await reader.page.$$eval("*", (all) => all.length)) < 7000);
    await reader.open(`${makePage([largeProgram()])}#find=stage1023`);
    assert.match(await reader.text("#totals"), /65,536 instructions/);
    await isSmall();
    await reader.click(NAMES);
    await reader.press("n", "-", "-", "-", "-", "-");
    assert.ok(await reader.sees("#assembly .selected"));
    assert.equal(await reader.text("#routine h2"), "stage1023");
    await isSmall();
  },
};
