// The code view without a run.
import assert from "node:assert/strict";
import { makePage, run, write } from "./support.js";

const SAXPY = makePage(["saxpy.s"]);
const DISTANCE = makePage(["distance.s"]);
const SOURCE_CYCLES = "#source .costly > :nth-child(2)";
// Its iterations take 10 cycles and 9 in turn.
const PERIOD_LOOP = "f: hbrr back,top\nnop\ntop: mpy $5,$3,$5\nlqx $3,$4,$3\nlqx $4,$4,$5\nback: brnz $9,top\nbi $0\n";
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export default {
  async "a source line marks its instructions, lists them, and a key goes through them"(reader) {
    await reader.open(`${SAXPY}#view=code&function=saxpy`);
    await reader.click('#source [data-place="saxpy.c:8"]');
    const mnemonics = ["lqx", "lqx", "fma", "stqx", "ai"];
    for (const selector of ["#assembly .marked .statement b", "#track .marked", "#line .statement b"]) assert.deepEqual(await reader.texts(selector), mnemonics);
    assert.deepEqual((await reader.texts("#source .selected .figure")).slice(1), ["16", "11", "11"]);
    await reader.press("i", "i", "i");
    assert.equal(await reader.selected(), "fma $14,$4,$12,$13");
  },

  async "a stall shows its producer, is a link, and stays selected from tab to tab"(reader) {
    await reader.open(SAXPY);
    await reader.click("#loops a", ".L3 in saxpy");
    assert.deepEqual(await reader.numbers("#bounds > :nth-child(3n)"), [19, 3, 4, 2]);
    assert.match(await reader.text("#bounds"), /held by latency/);
    assert.doesNotMatch(await reader.text("#bounds"), /binds/);
    assert.equal(sum(await reader.numbers(SOURCE_CYCLES)), 19);
    await reader.click('#track .stall[title*="stqx"]');
    await reader.reopen();
    assert.deepEqual(await reader.texts("#assembly .producer .statement"), ["fma $14,$4,$12,$13"]);
    for (const [selector, text] of [["#scopes a", "One pass"], ["#scopes a", "Loop"], ["#tab-overview"], ["#tab-code"]]) await reader.click(selector, text);
    assert.equal(await reader.selected(), "stqx $14,$6,$15");
    await reader.page.evaluate(() => history.back());
    await reader.until(() => !document.getElementById("overview").hidden);
  },

  async "the keys reach stalls, producers and lines"(reader) {
    await reader.open(`${SAXPY}#view=code&function=saxpy`);
    const after = async (key) => (await reader.press(key), reader.selected());
    assert.equal(await after("n"), "cgti $10,$9,0");
    assert.equal(await after("p"), "rotmai $9,$3,-2");
    assert.equal(await after("k"), "shufb $4,$4,$4,$2");
    await reader.page.focus("#source");
    await reader.press("ArrowDown");
    assert.equal(await reader.text("#source .selected .number"), "7");
  },

  async "the critical chain holds all the cycles of a loop"(reader) {
    await reader.open(`${DISTANCE}#view=code`);
    assert.equal(sum(await reader.numbers("#chain .note b")), 69);
    await reader.click("#assembly .row", "fnms");
    const followed = [];
    for (let i = 0; i < 4; i++) followed.push((await reader.press("c"), await reader.text("#assembly .selected .figure")));
    assert.deepEqual(followed, ["55", "61", "67", "68"]);
  },

  async "a steady state of several iterations has a row for each, and lines that add up to one"(reader) {
    const options = [write("period.s", PERIOD_LOOP)];
    const [loop] = JSON.parse(run(["--format=json", ...options])).inputs[0].functions[0].loops;
    assert.equal(loop.period, 2);
    await reader.open(`${makePage(options)}#view=code`);
    assert.deepEqual(await reader.texts("#assembly .file"), ["Iteration 1 of 2", "Iteration 2 of 2"]);
    assert.equal(sum(await reader.numbers(SOURCE_CYCLES)), loop.cycles_per_iteration);
    assert.equal(sum(await reader.numbers("#chain .note b")), 2 * loop.cycles_per_iteration);
    await reader.click("#assembly .row.costly:last-child");
    await reader.reopen();
    assert.deepEqual(await reader.numbers("#assembly .selected .figure"), [loop.schedule.at(-1).issue]);
  },

  async "the lines of assembly add up to the total, and registers have the user's names"(reader) {
    await reader.open(`${makePage([write("names.s", ".set total,5\nf: lqd total,0($3)\na $3,total,total\nbi $lr\n")])}#view=code`);
    assert.deepEqual(await reader.numbers(SOURCE_CYCLES), [1, 6, 18]);
    assert.match(await reader.text("#assembly .chip"), /5for total/);
  },

  async "the line of a call shows what the callee costs"(reader) {
    const code = ".align 3\n.type f,@function\nf: brsl $lr,g\nbi $lr\n.align 3\n.type g,@function\ng: .rept 50\nfa $3,$3,$3\n.endr\nbi $lr\n";
    await reader.open(`${makePage([write("call.s", code)])}#view=code&function=f`);
    assert.match(await reader.text("#source .remark"), /g: 313 cycles in 1 call, estimated/);
  },

  async "inlined code names its caller"(reader) {
    await reader.open(`${DISTANCE}#view=code`);
    await reader.click("#assembly .row", "frsqest");
    assert.match(await reader.text("#source .selected"), /spu_rsqrte.*inlined at distance\.c:14/);
  },

  async "a link outlives a new build of other code, and says so when its own place is gone"(reader) {
    const build = (before, inside) => makePage([write("build.s", `.type e,@function\ne: ${before}bi $lr\n.type f,@function\nf: ${inside}il $3,1\nil $4,2\nbi $lr\n`)]);
    await reader.open(`${build("", "")}#view=code&function=f`);
    await reader.click("#assembly .row", "$4,2");
    await reader.reopen(build("nop; ", ""));
    assert.equal(await reader.selected(), "il $4,2");
    await reader.reopen(build("", "il $5,3; "));
    for (const old of ["at=1", "loop=0", "function=g", "line=x.c:1", "input=9", "scope=trace", undefined]) {
      assert.equal(await reader.selected(), "");
      assert.ok(await reader.sees("#stale"));
      if (old) await reader.open(`${SAXPY}#view=code&${old}`);
    }
  },

  async "skipped code and a missing source are announced in view, and an empty input does no harm"(reader) {
    const lines = Array.from({ length: 80 }, (_, i) => `.loc 1 ${i + 1}\nnop`).join("\n");
    const code = `.file 1 "gone.c"\n.type good,@function\ngood: ${lines}\n1: brnz $3,1b\nbi $lr\n.type bad,@function\nbad: frob $3\nbi $lr\n`;
    await reader.open(`${makePage(["--keep-going", write("partial.s", code)], 1)}#view=code`);
    assert.match(await reader.text("#incomplete"), /leave out bad\b/);
    assert.match(await reader.text("#source-problem"), /gone\.c: source not found/);
    assert.ok(await reader.sees("#source-problem"));
    await reader.open(`${makePage([write("empty.s", "")])}#view=code`);
    assert.deepEqual(await reader.texts("#assembly .costly"), []);
  },

  async "the source is wide, has a splitter, keeps its scroll, and its text can be selected"(reader) {
    await reader.open(`${DISTANCE}#view=code`);
    const [pane, code] = [await reader.box("#source"), await reader.box("#source .row code", "spu_sub(a[i].x")];
    assert.ok((pane.left + pane.width - code.left) / 7.3 > 50);
    await reader.drag({ x: Math.round(code.left + 2), y: code.y }, 230);
    assert.match(await reader.page.evaluate(() => String(getSelection())), /vec_float4 dx/);
    await reader.drag(await reader.box("#split-source"), -200);
    assert.ok(Math.abs((await reader.box("#source")).width - (pane.width - 200)) < 3);
    await reader.page.mouse.move(pane.x, pane.y);
    await reader.page.mouse.wheel({ deltaX: 120 });
    await reader.until(() => document.getElementById("source").scrollLeft > 50);
    await reader.press("n", "n");
    assert.ok((await reader.page.$eval("#source", (node) => node.scrollLeft)) > 50);
  },

  async "the address keeps the zoom of the pipes"(reader) {
    await reader.open(`${DISTANCE}#view=code`);
    const whole = await reader.texts("#track .tick");
    await reader.click("#zoom button", "+");
    await reader.press("+");
    const zoomed = await reader.texts("#track .tick");
    assert.notDeepEqual(zoomed, whole);
    await reader.reopen();
    assert.deepEqual(await reader.texts("#track .tick"), zoomed);
  },
};
