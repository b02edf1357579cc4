import assert from "node:assert/strict";
import { launch, openLab } from "./tests/rig/browser.js";
import { exportLab, serve } from "./tests/rig/programs.js";

const RUNS = 50;
const FRAMES = 200;

const server = await serve(["--dir", await exportLab()]);
const { browser, cli, startCli } = await launch();
const lab = await openLab(browser, server.url, { viewport: { width: 320, height: 240 } });

function row(what, samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const [median, high] = [0.5, 0.9].map((part) => sorted[Math.floor(part * sorted.length)]);
  console.log(`| ${what} | ${median.toFixed(2)} | ${high.toFixed(2)} |`);
}

async function sample(count, measure) {
  const samples = [];
  while (samples.length < count) samples.push(await measure());
  return samples;
}

async function query(...args) {
  const started = performance.now();
  assert.equal((await cli(...args)).code, 0);
  return performance.now() - started;
}

/** By the system's clock, which the page and this process share. */
async function waitDelay() {
  const waiting = startCli("wait", "note");
  await lab.page.waitForTimeout(200);
  const ended = waiting.done.then(({ code }) => (assert.equal(code, 0), Date.now()));
  const emitted = await lab.frame.evaluate(() => {
    const now = Date.now();
    window.lab("burst", "[1]");
    return now;
  });
  return (await ended) - emitted;
}

console.log("| Milliseconds | Median | 90th percentile |\n|---|---|---|");
for (const args of [["get", "target"], ["list"], ["status"]]) {
  row(`\`${args[0]}\`, whole process`, await sample(RUNS, () => query(...args)));
}
row("From an event to the end of `wait`", await sample(RUNS, waitDelay));

await lab.stage("crowded");
const batches = await sample(10, () => lab.call("bench", FRAMES));
const perFrame = (micros) => batches.map((batch) => micros(batch) / 1000);
row(
  "1,000 tags: a frame in which one moves",
  perFrame(({ change }) => change),
);
row(
  "1,000 tags: the whole map to JSON text",
  perFrame(({ stringify }) => stringify),
);
row(
  "1,000 tags: that, and parsed in the page",
  perFrame(({ stringify, parse }) => stringify + parse),
);

await lab.close();
await browser.close();
server.stop();
