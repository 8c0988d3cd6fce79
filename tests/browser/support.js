// What the page's tests and the screenshot share: making a page, and opening it in a browser.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = path.resolve(ROOT, process.env.SPU_TIMING_BUILD ?? "build", "spu-timing");
const FOLDER = mkdtempSync(path.join(tmpdir(), "spu-timing-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));
let pages = 0;

export function write(name, content) {
  const file = path.join(FOLDER, name);
  writeFileSync(file, content);
  return file;
}

/** Runs the program in samples/compiled, and gives its output. */
export function run(options, status = 0) {
  const result = spawnSync(PROGRAM, options, { cwd: path.join(ROOT, "samples/compiled"), maxBuffer: 1 << 30 });
  if (result.status !== status) throw new Error(`spu-timing gave status ${result.status}: ${result.stderr}`);
  return result.stdout;
}

/** The address of a new page. */
export function makePage(options, status = 0) {
  return pathToFileURL(write(`page${pages++}.html`, run(["--format=html", ...options], status))).href;
}

/** The options that run a function of the streaming sample over 16 blocks. */
export function streaming(name, work = 1) {
  return [`--run=${name}`, "--main-buffer=data=floats:65536", "--arg=data", "--arg=16", `--arg=${work}`, "../programs/dma.s"];
}

// On a busy machine, Chromium may drop an animated scroll that a key starts just after any page has loaded.
const BROWSERS = {
  chromium: { browser: "chrome", names: ["chromium", "chromium-browser", "google-chrome"],
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-smooth-scrolling",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])] },
  firefox: { browser: "firefox", names: ["firefox-esr", "firefox"], args: [] },
};

/** Starts chromium or firefox, from PATH or from the variable CHROMIUM or FIREFOX. */
export function launch(name) {
  const { browser, names, args } = BROWSERS[name];
  const candidates = names.flatMap((file) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, file)));
  const executablePath = process.env[name.toUpperCase()] ?? candidates.find(existsSync);
  if (!executablePath) throw new Error(`${name} is not on PATH; install it, or set ${name.toUpperCase()}`);
  return puppeteer.launch({ browser, executablePath, args, timeout: 120_000 });
}

/** Puppeteer's own wait needs eval, which the page's policy forbids in Firefox 140. */
export async function until(page, condition, ...values) {
  const deadline = Date.now() + 10_000;
  while (!(await page.evaluate(condition, ...values))) {
    if (Date.now() > deadline) throw new Error(`waited in vain for ${condition}`);
    await sleep(50);
  }
}

/** Puppeteer also asks for the screen's orientation, which Firefox 140 cannot set. The size is set all the same. */
export async function resize(page, width, height) {
  await page.setViewport({ width, height }).catch((error) => {
    if (!error.message.includes("unknown command emulation.setScreenOrientationOverride")) throw error;
  });
  await until(page, (w, h) => innerWidth === w && innerHeight === h, width, height);
}

/** A full local store: 1,024 functions of 64 instructions, each with a loop and two callees, and its source. */
export function largeProgram() {
  const FUNCTIONS = 1024;
  const assembly = ['.file 1 "large.c"', ".text", ".align 7"];
  const source = [];
  const line = (text) => assembly.push(`.loc 1 ${source.push(text)}`);
  for (let f = 0; f < FUNCTIONS; f++) {
    assembly.push(`.type stage${f}, @function`, `stage${f}:`);
    line(`void stage${f}(vec_float4 *v) {`);
    assembly.push(`il $3, ${2 + (f % 7)}`, f % 3 ? `hbrr .Lb${f}, .L${f}` : "lnop", `.L${f}:`);
    for (let i = 0; i < 14; i++) {
      const [a, b] = [10 + i, 30 + i];
      line(`    v[${i}] = spu_madd(v[${i}], gain, bias);`);
      const used = (f * 7 + i) % 5 ? b - 1 : a;
      assembly.push(`ai $${a + 40}, $4, ${i}`, `lqd $${a}, ${16 * i}($4)`, `fma $${b}, $${used}, $5, $6`, `stqd $${b - ((f + i) % 4)}, ${16 * i}($4)`);
    }
    line("    while (--n) ;");
    assembly.push("ai $3, $3, -1", `.Lb${f}: brnz $3, .L${f}`);
    line("    next_stages(v);");
    for (const callee of [2 * f + 1, 2 * f + 2]) assembly.push(callee < FUNCTIONS ? `brsl $lr, stage${callee}` : "lnop");
    line("}");
    assembly.push("nop", "bi $lr", `.size stage${f}, .-stage${f}`);
  }
  write("large.c", source.join("\n"));
  return write("large.s", `${assembly.join("\n")}\n`);
}
