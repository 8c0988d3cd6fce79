// The page of a run: its profile, its end, its trace and its transfers.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { makePage, run, streaming, write } from "./support.js";

// main calls step ten times from a loop, and nothing calls unused.
const CALLS = write("calls.s", `
.type main,@function
main: ori $81,$lr,0
il $80,10
again: brsl $lr,step
ai $80,$80,-1
brnz $80,again
bi $81
.type step,@function
step: a $3,$3,$3
bi $lr
.type unused,@function
unused: bi $lr
`);

const facts = async (reader, section) => {
  const values = await reader.texts(`${section} .facts dd`);
  return Object.fromEntries((await reader.texts(`${section} .facts dt`)).map((name, i) => [name, values[i]]));
};

export default {
  async "a run's headline, functions and flame graph have its cycles"(reader) {
    await reader.open(makePage(["--run", "../programs/sort.s"]));
    assert.deepEqual((await reader.texts(".tile .value")).slice(0, 2), ["379,053", "141,616"]);
    assert.equal((await reader.numbers("#functions .self-cell")).reduce((a, b) => a + b), 379053);
    assert.deepEqual((await reader.texts(".box")).slice(0, 4), ["all", "main", "sort", "sort"]);
    assert.match(await reader.text("#flame .caption"), /379,053 cycles/);
    assert.doesNotMatch(await reader.text("#overview"), /measured/i);
  },

  async "a run shows true trips, branches, callers, callees and code that never ran"(reader) {
    const { inclusive } = JSON.parse(run(["--run", "--format=json", CALLS])).inputs[0].functions[1].run;
    await reader.open(makePage(["--run", CALLS]));
    assert.equal(await reader.text("#loops .trips-cell"), "10");
    assert.equal((await reader.texts("#functions .name-cell")).at(-1), "unused never ran");
    await reader.click("#loops .name-cell a");
    assert.match(await reader.text("#source .remark"), new RegExp(`step: ${inclusive} cycles in 10 calls$`));
    assert.match(await reader.text("#source .idle"), /unused: bi \$lrnever ran/);
    await reader.click("#assembly .row", "brnz");
    const { Ran, Taken, Missed } = await facts(reader, "#inspector > :first-child");
    assert.deepEqual([Ran, Taken, Missed], ["10 times", "9", "9"]);
    await reader.click(".callees a", "step");
    assert.equal(await reader.text(".callers li"), `main${inclusive} cycles in 10 calls`);
  },

  async "a bad end has its backtrace and registers, and leads to its code"(reader) {
    const code = ".type main,@function\nmain: il $7,5\nbrsl $lr,check\nbi $lr\n.type check,@function\ncheck: heqi $7,5\nbi $lr\n";
    await reader.open(makePage(["--run", write("halt.s", code)], 1));
    assert.ok(await reader.sees("#end h2"));
    assert.deepEqual(await reader.texts("#end .backtrace a"), ["halt.s:6", "halt.s:3"]);
    assert.equal((await facts(reader, "#end")).$7, "00000005 00000005 00000005 00000005");
    await reader.click("#end a");
    assert.equal(await reader.selected(), "heqi $7,5");
  },

  async "what the program prints stays text"(reader) {
    // newlib's puts: a stop, then a word with the operation and the address of its arguments.
    const code = `main: sync\nstop 0x2100\n.long (25 << 24) + arguments\nbi $lr
      .data\n.align 4\narguments: .long text,0,0,0\ntext: .asciz "</script><img src=x>"\n`;
    await reader.open(makePage(["--run", write("print.s", code)]));
    assert.equal(await reader.text("#output pre"), "</script><img src=x>");
  },

  async "the trace charts the instructions as they ran"(reader) {
    await reader.open(makePage(["--run", "--trace", CALLS]));
    await reader.click("#totals a", "trace");
    assert.deepEqual((await reader.texts("#assembly .statement b")).slice(0, 8), ["ori", "il", "brsl", "a", "bi", "ai", "brnz", "brsl"]);
    assert.deepEqual((await reader.texts("#assembly .file")).slice(0, 3), ["main", "step", "main"]);
  },

  async "a wait in the timeline leads to its command and to both lines"(reader) {
    await reader.open(makePage(streaming("one_buffer")));
    assert.match(await reader.text(".verdict"), /bound by/);
    await reader.click("#totals a", "timeline");
    assert.deepEqual(await reader.texts("#commands .count-cell"), ["16", "16"]);
    // The first get takes some 1,100 cycles of 100,000: the first dozen pixels of the SPU's lane.
    const { left, top } = await reader.box("#lanes");
    await reader.page.mouse.click(Math.round(left + 64 + 6), Math.round(top + 22 + 22));
    assert.deepEqual(await reader.texts("#event a"), ["a get with tag 0", "dma.c:19", "dma.c:25"]);
    await reader.press("+", "+", "n");
    await reader.reopen();
    assert.match(await reader.text("#event"), /a put with tag 0.*inlined at dma\.c:29.*dma\.c:28/);
    await reader.click("#event a", "a put");
    assert.match(await reader.text("#event"), /^put of 4,096 bytes/);
    await reader.click("#event a", "dma.c:28");
    assert.match(await reader.selected(), /^wrch \$ch21/);
  },

  async "a missing wait names both places"(reader) {
    await reader.open(makePage(streaming("wrong_mask")));
    assert.match(await reader.text("#findings"), /dma\.c:13 Missing wait.*began at dma\.c:64/);
    await reader.click("#findings a");
    assert.match(await reader.selected(), /^(lq|stq|wrch)/);
  },

  async "very many transfers make a page of bounded size, which says that they are merged"(reader) {
    const code = `main: ila $5,100000\nila $6,0x8000\nil $7,0\nil $8,128\nil $9,0x40\nil $10,1\nil $11,2\nrotqbyi $4,$3,4
      1: wrch $ch16,$6\nwrch $ch17,$3\nwrch $ch18,$4\nwrch $ch19,$8\nwrch $ch20,$7\nwrch $ch21,$9
      wrch $ch22,$10\nwrch $ch23,$11\nrdch $2,$ch24\nai $5,$5,-1\nbrnz $5,1b\nbi $lr\n`;
    const address = makePage(["--run", "--main-buffer=data=128", "--arg=data", write("many.s", code)]);
    assert.ok(statSync(new URL(address)).size < 6e6);
    await reader.open(`${address}#view=timeline`);
    assert.equal(await reader.text("#commands .count-cell"), "100,000");
    await reader.press("N");
    assert.match(await reader.text("#event"), /merged events/);
    assert.match(await reader.text("#merged"), /merged into one bar/);
  },
};
