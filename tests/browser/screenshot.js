// Takes the manual's pictures: screenshot.js FOLDER
import { launch, makePage, run, streaming, write } from "./support.js";

const browser = await launch("chromium");
const page = await browser.newPage();
const path = (name) => `${process.argv[2]}/${name}.png`;

await page.setViewport({ width: 1500, height: 720 });
await page.goto(`${makePage(["--run", "../programs/sort.s"])}#view=code`);
await page.evaluate(() => document.activeElement.blur());
await page.screenshot({ path: path("report") });

const optimized = write("saxpy.s", run(["--optimize", "--abi", "saxpy.s"]));
await page.setViewport({ width: 1300, height: 560 });
for (const [name, input] of [["loop", "saxpy.s"], ["loop-optimized", optimized]]) {
  await page.goto(makePage(["--function=saxpy", "--source-dir=.", input]));
  await page.click("#loops .name-cell a");
  await page.evaluate(() => document.activeElement.blur());
  await (await page.$("#chart")).screenshot({ path: path(name) });
}

await page.setViewport({ width: 960, height: 720 });
for (const name of ["one_buffer", "two_buffers"]) {
  await page.goto(`${makePage(streaming(name))}#view=timeline&span=0_24000`);
  await page.keyboard.press("n");
  await (await page.$("#lanes-card")).screenshot({ path: path(`dma-${name.replace("_", "-")}`) });
}
await browser.close();
