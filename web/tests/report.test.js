// The page of `--html`, in Chromium. cli/tests/e2e/html.rs tests what goes into it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { crc32, deflateSync } from "node:zlib";
import { chromium, expect } from "@playwright/test";
import { launchOptions } from "./rig/browser.js";
import { GDEXTEST, run, scratch } from "./rig/programs.js";

const browser = await chromium.launch(launchOptions());
after(() => browser.close());

/** A grey picture. */
function png(width, height, greyAt) {
  const chunk = (type, bytes) => {
    const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), bytes, Buffer.alloc(4)]);
    whole.writeUInt32BE(bytes.length);
    whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
    return whole;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const row = (_, y) => [0, ...Array.from({ length: width }, (_, x) => greyAt(x, y))];
  const pixels = deflateSync(Buffer.from(Array.from({ length: height }, row).flat()));
  const chunks = [chunk("IHDR", header), chunk("IDAT", pixels), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...chunks]);
}

const result = (name, status, more) => ({ suite: "s", name, status, ...more });
const picture = (name, role, path) => ({ name, role, path, content_type: "image/png" });

/** Opens the page of these results. The test fails if that makes a request or an error. */
async function open(t, results, { files, about, ...options } = {}) {
  const ids = results.filter((it) => it.suite !== "(run)").map((it) => `${it.suite}.${it.name}`);
  const digest = createHash("sha256").update(ids.sort().join("\n")).digest("hex");
  const stored = {
    totals: { pass: 0, fail: 0, skip: 0, crashed: 0 },
    results,
    run: {
      engine: { version: "4.5.0.stable", pinned: true },
      plan: { tests: ids.length, digest },
      ...{ runtime: "0.1.0", fixture_digest: "", seed: 0, complete: true, ...about },
    },
  };
  const cwd = scratch({ "r.json": JSON.stringify(stored), ...files });
  await run(GDEXTEST, ["report", "r.json", "--json", "all.json", "--html", "r.html"], { cwd });
  const url = pathToFileURL(join(cwd, "r.html")).href;
  const page = await browser.newPage(options);
  const faults = [];
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(url);
  return page;
}

test("failures come first, and nothing doubtful is hidden", async (t) => {
  const stack = [{ function: "jump", file: "a.rs", line: 9 }];
  const failures = [{ file: "a.rs", line: 2, message: "too low", kind: "check", stack }];
  const results = [
    result("quick", "pass", { duration_ms: 1 }),
    result("slow", "pass", { duration_ms: 2500, warnings: [{ message: "a leak" }] }),
    result("wobbles", "pass", { flaky: true, retries: 1 }),
    result("later", "skipped", { reason: "not today" }),
    result("unreached", "skipped", { not_run: true }),
    result("jumps", "fail", { failures, output: "\x1b[31mfalling\x1b[0m" }),
    { suite: "(run)", name: "shutdown", status: "fail", failures: [{ message: "it hung" }] },
  ];
  const files = { "a.rs": "1\ncheck();\n3\n4\n5\n6\n7\n8\ncall();\n" };
  const about = { renderer: "llvmpipe", warnings: [{ message: "no audio" }] };
  const page = await open(t, results, { files, about });
  await expect(page.locator("header")).toContainText(
    /Failed.*1 failed outside the tests, 1 not run, 1 flaky.*4\.5\.0.*llvmpipe.*stopped early/,
  );
  await expect(page.locator("section")).toHaveText([
    /^Failures 2.*shutdown.*it hung.*s\.jumps.*too low.*Outputfalling$/,
    /^Flaky 1.*wobbles/,
    /^Warnings 2.*no audio.*a leak/,
    /^Slowest.*s\.slow.*2\.5 s.*s\.quick/,
    /^Not run 1.*unreached/,
    /^Skipped 1.*not today/,
    /^Passed 2/,
  ]);
  await page.locator(".call > summary").click();
  await expect(page.locator("mark")).toHaveText(["check();", "call();"]);
});

test("the verdict shows with scripts switched off", async (t) => {
  const page = await open(t, [result("a", "crashed")], { javaScriptEnabled: false });
  await expect(page.locator("header")).toHaveText("Failed exit code 11 failed");
  await expect(page.locator("main")).toContainText("download this file");
});

test("users' text stays text", async (t) => {
  const markup = `</script><!--<script></title><img src=x onerror="throw 1">&amp;'\${1}`;
  const [text, shown] = [`${markup}\0\x1b\u202e`, `${markup}␀␛\\u{202e}`];
  const stack = [{ function: text, file: text, line: 1 }];
  const failed = result(text, "fail", {
    file: text,
    output: text,
    failures: [{ file: "a.rs", line: 1, message: text, stack }],
    attachments: [picture(text, "other", "a.png"), picture(text, "other", text)],
  });
  const files = { "a.rs": text, "a.png": png(1, 1, () => 0) };
  const page = await open(t, [failed], { files, about: { renderer: text } });
  const places = [".id", ".message", ".output", "mark", ".call", "h3", ".files b", ".files code"];
  for (const place of [...places, "dl"]) {
    assert.ok((await page.locator(place).textContent()).includes(shown), place);
  }
  await expect(page.locator("img")).toHaveCount(1);
  await expect(page).toHaveTitle("Failed: 1 failed - gdextest");
});

test("the pictures of a comparison zoom together, flip, and lead to their difference", async (t) => {
  const isChanged = (x, y) => x >= 300 && x < 306 && y >= 200 && y < 206;
  const files = {
    "e.png": png(640, 360, () => 0x10),
    "a.png": png(640, 360, (x, y) => (isChanged(x, y) ? 0xf0 : 0x11)),
    "cut.png": png(8, 8, () => 0).subarray(0, 30),
  };
  const attachments = [
    picture("menu", "actual", "a.png"),
    picture("menu", "difference", "gone.png"),
    picture("menu", "expected", "e.png"),
    picture("last frame", "other", "cut.png"),
  ];
  const page = await open(t, [result("a", "fail", { attachments })], { files });
  await expect(page.locator("figure")).toHaveText([
    /^Expected640 × 360/,
    /^Actual/,
    /^Difference.*missing/,
    /damaged/,
  ]);
  const viewer = page.locator(".viewer").first();
  const press = (name) => viewer.getByRole("button", { name, exact: true }).click();
  const [expected, actual] = [viewer.locator("img").first(), viewer.locator("img").last()];
  const [left, right] = [await expected.boundingBox(), await actual.boundingBox()];
  assert.ok(left.y === right.y && left.x + left.width < right.x);

  await press("Find the difference");
  await expect(viewer.locator(".readout")).toHaveText("300, 200 expected #101010actual #f0f0f0");
  await expect(actual).toHaveCSS("width", `${640 * 8}px`);
  await expect(actual).toHaveCSS("image-rendering", "pixelated");
  await viewer.locator(".actual .frame").hover();
  await expect(viewer.locator(".readout")).toHaveText(/^(299|300), (199|200) /);
  await viewer.locator(".actual .frame").evaluate((frame) => frame.scrollTo(123, 0));
  await expect(viewer.locator(".expected .frame")).toHaveJSProperty("scrollLeft", 123);

  await press("Flip");
  await expect(viewer.locator("figure:visible")).toHaveText([/^Actual/]);
  const place = await actual.boundingBox();
  await press("Flip");
  await expect(viewer.locator("figure:visible")).toHaveText([/^Expected/]);
  assert.deepEqual(await expected.boundingBox(), place);
  await press("Side by side");
  await expect(viewer.locator("figure:visible")).toHaveCount(3);

  await page.setViewportSize({ width: 360, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("of 20,000 tests only a few are laid out, and the search reaches them all", async (t) => {
  const results = Array.from({ length: 20_000 }, (_, index) =>
    index % 4
      ? result(`t${index}`, "pass", { output: `printed-${index}.` })
      : result(`t${index}`, "fail", { failures: [{ message: `Wrong-${index}.` }] }),
  );
  const page = await open(t, results);
  const ids = page.locator(".id:visible");
  await expect(ids).toHaveCount(60);
  await page.getByRole("button", { name: "Show 200 more of 4950" }).click();
  await expect(ids).toHaveCount(260);

  await page.keyboard.press("/");
  await page.keyboard.type("wrong-19996. S.T");
  await expect(ids).toHaveText(["s.t19996"]);
  await page.getByRole("searchbox").fill("printed-19999.");
  await page.reload();
  await expect(page.locator(".output:visible")).toHaveText("printed-19999.");
  await page.getByRole("button", { name: "Failed 5000" }).click();
  await expect(page.getByText("No test matches.")).toBeVisible();
});
