// Tests the page in a headless browser: run.js chromium|firefox [WORD]...
// Every test also fails on a console message, a dialog or a request for anything but the page.
import assert from "node:assert/strict";
import codeTests from "./code.js";
import overviewTests from "./overview.js";
import { Reader } from "./reader.js";
import runTests from "./runs.js";
import { launch, resize } from "./support.js";

const [browserName, ...words] = process.argv.slice(2);
const tests = Object.entries({ ...overviewTests, ...codeTests, ...runTests })
  .filter(([name]) => !words.length || words.some((word) => name.includes(word)));
const browser = await launch(browserName);
const page = await browser.newPage();
const noise = [];
page.on("console", (message) => noise.push(message.text()));
page.on("pageerror", (error) => noise.push(error.stack));
page.on("dialog", (dialog) => (noise.push("a dialog opened"), dialog.dismiss()));
page.on("request", (request) => /^(file|data|about):/.test(request.url()) || noise.push(request.url()));

let failed = 0;
for (const [name, test] of tests) {
  noise.length = 0;
  try {
    if (await page.evaluate(() => innerWidth) !== 1280) await resize(page, 1280, 800);
    await page.mouse.move(0, 0);
    await test(new Reader(page));
    assert.deepEqual(noise, []);
    console.log(`ok   ${name}`);
  } catch (error) {
    failed++;
    console.log(`FAIL ${name}\n${error.stack}\n${noise.join("\n")}`);
  }
}
await browser.close();
console.log(`${browserName}: ${tests.length - failed} passed, ${failed} failed`);
process.exitCode = failed ? 1 : 0;
