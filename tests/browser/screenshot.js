// Takes the picture for the README: screenshot.js FILE.png
import { launch, makePage } from "./support.js";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1520, height: 860 }, colorScheme: "dark" });
await page.goto(`${makePage(["saxpy.s"])}#view=code`);
await page.screenshot({ path: process.argv[2] });
await browser.close();
