// Tests the page in headless Chromium. Every test also fails on a console message or a network request.
import assert from "node:assert/strict";
import { largeProgram, launch, makePage, run, write } from "./support.js";

const SAXPY = makePage(["saxpy.s"]);
const PROGRAM = ["--source-dir=.", "../../tests/fixtures/program.elf"];
const MARKUP = "<img src=x onerror=alert(1)>";

const texts = async (page, selector) => (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, " ").trim());
const selected = async (page) => (await texts(page, "#assembly .selected .statement")).join();
const names = (page) => texts(page, "#functions .name-cell a");
const sourceLine = (page, place) => page.locator(`#source [data-place="${place}"]`);

/** A link changes the address at once, and the page only with the event that follows. */
async function follow(page, act) {
  await page.evaluate(() => {
    window.changed = new Promise((resolve) => addEventListener("hashchange", () => resolve(), { once: true }));
  });
  await act();
  await page.evaluate(() => window.changed);
}

function isInView(row) {
  const [own, list] = [row, row.closest(".list")].map((node) => node.getBoundingClientRect());
  return own.top >= list.top && own.bottom <= list.bottom;
}

const tests = {
  async "the overview has the totals of the JSON report"(page) {
    const [input] = JSON.parse(run(["--format=json", ...PROGRAM])).inputs;
    await page.goto(makePage(PROGRAM));
    const tiles = (await texts(page, ".tile .value")).map((text) => text.replaceAll(",", ""));
    assert.deepEqual(tiles.slice(0, 2), [`${input.estimate.cycles}+`, String(input.cycles)]);
    assert.deepEqual((await texts(page, "#totals .legend b")).map(Number), Object.values(input.causes));
    assert.deepEqual(await texts(page, "#caveats li"), [...input.assumptions, ...input.not_counted]);
  },

  async "the overview sorts and filters, and its order is a link"(page) {
    await page.goto(SAXPY);
    assert.deepEqual(await names(page), ["saxpy4", "saxpy"]);
    await page.getByRole("button", { name: "CPI" }).click();
    assert.deepEqual(await names(page), ["saxpy", "saxpy4"]);
    await page.reload();
    assert.deepEqual(await names(page), ["saxpy", "saxpy4"]);
    await page.keyboard.press("/");
    await page.keyboard.type("Y4");
    assert.deepEqual(await names(page), ["saxpy4"]);
  },

  async "selecting a source line marks its instructions"(page) {
    await page.goto(`${SAXPY}#view=code&function=saxpy`);
    await sourceLine(page, "saxpy.c:8").click();
    const mnemonics = ["lqx", "lqx", "fma", "stqx", "ai"];
    assert.deepEqual(await texts(page, "#assembly .marked .statement b"), mnemonics);
    assert.deepEqual(await texts(page, "#track .marked"), mnemonics);
    assert.deepEqual(await texts(page, "#source .selected .figure"), ["16", "11", "11"]);
  },

  async "selecting an instruction selects its source line"(page) {
    await page.goto(`${SAXPY}#view=code&function=saxpy`);
    await page.locator("#assembly .row", { hasText: "shufb" }).first().click();
    assert.equal(await page.locator("#source .selected").getAttribute("data-place"), "saxpy.c:6");
  },

  async "selecting a stall shows its producer and the critical chain, and is a link"(page) {
    await page.goto(`${SAXPY}#view=code&loop=0`);
    await page.locator('#track .stall[title*="stqx"]').click();
    await page.reload();
    assert.equal(await selected(page), "stqx $14,$6,$15");
    assert.deepEqual(await texts(page, "#assembly .producer .statement"), ["fma $14,$4,$12,$13"]);
    assert.deepEqual(await texts(page, "#chain .statement b"), ["lqx", "fma", "stqx"]);
    assert.deepEqual(await texts(page, "#track .tie"), ["$13", "$14"]);
  },

  async "a loop's steady state stands beside its bounds"(page) {
    await page.goto(SAXPY);
    await follow(page, () => page.getByRole("link", { name: ".L3 in saxpy" }).click());
    assert.deepEqual(await texts(page, "#bounds > :nth-child(3n)"), ["19", "3", "4", "2"]);
    assert.deepEqual(await texts(page, "#track .stall b"), ["5", "5", "1", "1"]);
    await follow(page, () => page.goBack());
    assert.ok(await page.locator("#overview").isVisible());
  },

  async "the keys reach stalls, producers, lines and views"(page) {
    await page.goto(`${SAXPY}#view=code&at=0`);
    const after = async (key) => (await page.keyboard.press(key), selected(page));
    assert.equal(await after("n"), "cgti $10,$9,0");
    assert.equal(await after("p"), "rotmai $9,$3,-2");
    assert.equal(await after("k"), "shufb $4,$4,$4,$2");
    await page.locator("#source").focus();
    await page.keyboard.press("ArrowDown");
    assert.equal(await page.locator("#source .selected").getAttribute("data-place"), "saxpy.c:7");
    await follow(page, () => page.keyboard.press("1"));
    assert.ok(await page.locator("#overview").isVisible());
    await page.keyboard.press("?");
    assert.ok(await page.locator("#help").isVisible());
  },

  async "the flame graph is as wide as the inclusive cost, and zooms"(page) {
    const [input] = JSON.parse(run(["--format=json", ...PROGRAM])).inputs;
    const share = input.functions.find(({ name }) => name === "main").estimate.total_inclusive / input.estimate.cycles;
    await page.goto(makePage(PROGRAM));
    const box = (name) => page.locator(`.box[title^="${name}:"]`);
    const whole = (await box("all").boundingBox()).width;
    assert.ok(Math.abs((await box("main").boundingBox()).width - share * whole) < 1);
    await follow(page, () => box("main").click());
    assert.deepEqual(await texts(page, ".trail"), ["all › _start › main"]);
    assert.ok((await box("scale").boundingBox()).width > 0.99 * whole);
  },

  async "the theme follows the system, and a key switches it"(page) {
    const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    await page.emulateMedia({ colorScheme: "dark" });
    await page.goto(SAXPY);
    assert.ok((await brightness()) < 50);
    await page.keyboard.press("t");
    assert.ok((await brightness()) > 200);
  },

  async "every cause has a pattern of its own"(page) {
    await page.goto(SAXPY);
    const patterns = await page.evaluate(() => JSON.parse(document.getElementById("data").textContent).causes.map(({ key }) => {
      const swatch = Object.assign(document.body.appendChild(document.createElement("span")), { className: `cause ${key}` });
      return getComputedStyle(swatch).backgroundImage;
    }));
    assert.equal(new Set(patterns).size, 10);
  },

  async "markup in a file name, a symbol, a comment or the source stays text"(page) {
    const comment = `/* </script><!-- ${MARKUP} */`;
    const code = `.type "${MARKUP}",@function\n"${MARKUP}":\n1: ai $3,$3,-1 ${comment}\nbrnz $3,1b\nbi $lr\n`;
    write(`${MARKUP}.c`, Buffer.concat([Buffer.from(comment), Buffer.from([0xff])]));
    for (const [lines, shown] of [["", comment], [`.file 1 "${MARKUP}.c"\n.loc 1 1\n`, `${comment}\ufffd`]]) {
      await page.goto(makePage([write(`${MARKUP}.s`, lines + code)]));
      assert.ok((await page.title()).includes(`${MARKUP}.s`));
      assert.deepEqual(await names(page), [MARKUP]);
      await follow(page, () => page.locator("#functions .name-cell a").click());
      assert.ok((await page.locator("#source").textContent()).includes(shown));
      assert.equal(await page.locator("img").count(), 0);
    }
  },

  async "the lines of assembly add up to the total"(page) {
    await page.goto(`${makePage(["../project/sum.s"])}#view=code`);
    const cycles = await texts(page, "#source .row > :nth-child(2)");
    assert.equal(cycles.reduce((sum, text) => sum + (Number(text) || 0), 0), JSON.parse(run(["--format=json", "../project/sum.s"])).inputs[0].cycles);
  },

  async "skipped code and a missing source are announced"(page) {
    const code = '.file 1 "gone.c"\n.type good,@function\ngood: .loc 1 7\nbi $lr\n.type bad,@function\nbad: frob $3\nbi $lr\n';
    await page.goto(`${makePage(["--keep-going", write("partial.s", code)], 1)}#view=code`);
    assert.match(await page.locator("#incomplete").innerText(), /leave out bad\b/);
    assert.match(await page.locator("#source .file").innerText(), /gone\.c \(source not found/);
    assert.equal(await sourceLine(page, "gone.c:7").count(), 1);
  },

  async "each member of an archive has its own views"(page) {
    await page.goto(makePage(["../../tests/fixtures/library.a"]));
    await follow(page, () => page.locator("#inputs").selectOption({ index: 1 }));
    assert.deepEqual(await names(page), ["scale", "main", "wait_for"]);
    await follow(page, () => page.locator("#tab-code").click());
    assert.deepEqual(await texts(page, "#assembly .file"), ["scale"]);
  },

  async "every link of every kind of result leads to code"(page) {
    const stretch = ["--from=saxpy.c:7", "--to=saxpy.c:9", "saxpy.s"];
    const stripped = ["../../tests/fixtures/stripped.elf"];
    for (const options of [PROGRAM, stripped, stretch, ["--classic", "dot.s"], ["--function=main", "stream.s"], ["transform.s"]]) {
      await page.goto(makePage(options));
      const links = await page.locator('#overview a[href*="view=code"]').evaluateAll((all) => all.map((a) => a.hash));
      assert.ok(links.length > 3);
      for (const hash of new Set(links)) {
        await follow(page, () => page.evaluate((to) => (location.hash = to), hash));
        assert.ok((await page.locator("#track .block").count()) > 0, `${options} ${hash}`);
      }
    }
  },

  async "an empty input and a stale link do no harm"(page) {
    await page.goto(`${makePage([write("empty.s", "")])}#view=code`);
    assert.equal(await page.locator("#assembly .row").count(), 0);
    await page.goto(`${SAXPY}#view=code&input=9&loop=77&at=1e9&line=x&function=y&turn=-1`);
    assert.ok((await page.locator("#assembly .row").count()) > 10);
  },

  async "the selection is in view in a small window"(page) {
    await page.setViewportSize({ width: 1024, height: 800 });
    await page.goto(`${makePage(["dot.s"])}#view=code`);
    for (const pane of ["#source", "#assembly"]) assert.ok(await page.locator(`${pane} .selected`).evaluate(isInView), pane);
  },

  // A small document is what keeps it responsive, and unlike a time it is the same on every machine.
  async "with 65,536 instructions, only what is in view is drawn"(page) {
    const isSmall = async () => assert.ok((await page.locator("*").count()) < 5000);
    await page.goto(makePage([largeProgram()]));
    assert.match(await page.locator("#totals").innerText(), /65,536 instructions/);
    await isSmall();
    await page.locator("#filter").fill("stage1023");
    await follow(page, () => page.locator("#functions .name-cell a").click());
    await page.keyboard.press("n");
    assert.ok(Number(await page.locator("#assembly .selected").getAttribute("data-id")) >= 1023 * 64);
    assert.ok(await page.locator("#assembly .selected").evaluate(isInView));
    for (let i = 0; i < 8; i++) await page.keyboard.press("-");
    await isSmall();
  },
};

const browser = await launch();
let failed = 0;
for (const [name, test] of Object.entries(tests)) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const noise = [];
  page.on("console", (message) => noise.push(message.text()));
  page.on("pageerror", (error) => noise.push(error.stack));
  page.on("dialog", (dialog) => (noise.push("a dialog opened"), dialog.dismiss()));
  page.on("request", (request) => request.isNavigationRequest() && request.url().startsWith("file:") || noise.push(request.url()));
  try {
    await test(page);
    assert.deepEqual(noise, []);
    console.log(`ok   ${name}`);
  } catch (error) {
    failed++;
    console.log(`FAIL ${name}\n${error.stack}\n${noise.join("\n")}`);
  }
  await page.close();
}
await browser.close();
console.log(`${Object.keys(tests).length - failed} passed, ${failed} failed`);
process.exitCode = failed ? 1 : 0;
