import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, beforeEach, describe, test } from "node:test";
import { clickElement, dragElement, resolveElement, waitForGodotEvent } from "@gdextest/web";
import { ORIGINAL_PAGE, launch, openLab } from "./rig/browser.js";
import { ROOT, assertFails, exportLab, scratch, serve, succeed } from "./rig/programs.js";

const SOON = { timeoutMs: 0 };
let browser, cli;

before(async () => ({ browser, cli } = await launch()));
after(() => browser?.close());

describe("in a real game", () => {
  let server, lab;
  before(async () => {
    server = await serve(["--dir", await exportLab()]);
    lab = await openLab(browser, server.url);
  });
  beforeEach(() => lab.stage("control"));
  after(async () => {
    server?.stop();
    await lab?.close();
  });

  const OBSTACLES = {
    panel: "covered",
    dialog: "covered",
    clip: "clipped",
    fade: "transparent",
    away: "off screen",
    disable: "disabled",
  };
  for (const [obstacle, reason] of Object.entries(OBSTACLES)) {
    test(`${obstacle} makes an element ${reason}, unless forced`, async () => {
      await lab.change("obstruct", obstacle);
      const message = `Godot element is not actionable: target (${reason})`;
      await assert.rejects(clickElement(lab.page, "target", SOON), { message });
      assertFails(await cli("get", "target"), 1, new RegExp(`"target" is ${reason} `));
      const hits = await lab.hits(() => clickElement(lab.page, "target", { force: true }));
      assert.equal(hits, obstacle === "fade" ? 1 : 0, "the engine agrees");
    });
  }

  for (const harmless of ["label", "background"]) {
    test(`a ${harmless} is no obstacle`, async () => {
      await lab.change("obstruct", harmless);
      assert.equal(await lab.hits(() => clickElement(lab.page, "target", SOON)), 1);
    });
  }

  test("a click waits until its element is shown, and then enabled", async () => {
    await lab.change("put", "visible", false);
    await lab.change("put", "disabled", true);
    await assert.rejects(resolveElement(lab.page, "target", SOON), {
      message: "Godot element is not visible: target",
    });
    const click = clickElement(lab.page, "target", { confirm: "hit", timeoutMs: 30_000 });
    for (const [property, value] of [
      ["visible", true],
      ["disabled", false],
    ]) {
      await lab.frames(5);
      await lab.change("put", property, value);
    }
    assert.equal((await click).event.event, "hit");
  });
});

describe("on a page that keeps to gd-playwright's contract", () => {
  let page;
  beforeEach(async () => {
    await page?.close();
    page = await browser.newPage();
    await page.setContent(ORIGINAL_PAGE);
    await page.evaluate(() => {
      window.buttons = [];
      window.onmousedown = window.onmouseup = ({ type, x }) => window.buttons.push(`${type} ${x}`);
    });
  });
  const buttons = () => page.evaluate(() => window.buttons);

  test("a click lands by the formula", async () => {
    const { element, event } = await clickElement(page, "start", { confirm: "clicked" });
    assert.deepEqual(element, { key: "start", x: 190, y: 420, w: 140, h: 36, visible: true });
    assert.deepEqual(event.data, { x: 190, y: 420 });
    assert.equal((await clickElement(page, "start")).event, null);
    assert.equal(await page.evaluate(() => window.__gdPlaywrightEventWaiters.size), 0);
  });

  test("each attempt finds the element anew, and the last error surfaces", async () => {
    await page.evaluate(() =>
      window.addEventListener("click", () => (window.godotElements.start.x += 20)),
    );
    const confirm = { eventName: "clicked", filters: { x: 0 }, timeoutMs: 50 };
    const message = "Timed out waiting for Godot event: clicked";
    await assert.rejects(clickElement(page, "start", { confirm, retries: 2 }), { message });
    assert.deepEqual(
      (await buttons()).filter((_, index) => index % 2),
      ["mouseup 190", "mouseup 200", "mouseup 210"],
    );
  });

  test("a drag releases the button, also when it fails", async () => {
    const to = { x: 50, y: 60 };
    assert.deepEqual((await dragElement(page, "start", { to })).to, to);
    await assert.rejects(dragElement(page, "start", { toKey: "none", ...SOON }), {
      message: "Godot element not found: none",
    });
    assert.deepEqual(await buttons(), [
      "mousedown 190",
      "mouseup 50",
      "mousedown 190",
      "mouseup 190",
    ]);
  });

  test("a wait ignores the buffer, and fields that are missing or only look alike", async () => {
    await page.evaluate(() => window.emit("moved", { to: { x: 1 }, id: 1 }));
    const coming = waitForGodotEvent(page, "moved", { filters: { to: { x: 1 }, id: "1" } });
    await page.evaluate(() =>
      [{ to: { x: 2 }, id: 1 }, { to: { x: 1 } }, { to: { x: 1 }, id: 1 }].forEach((data) =>
        window.emit("moved", data),
      ),
    );
    assert.equal((await coming).timestamp, 4);
  });

  test("what is wrong with the page is named", async () => {
    const refuses = (key, message) => assert.rejects(resolveElement(page, key, SOON), { message });
    await refuses("constructor", "Godot element not found: constructor");
    await page.evaluate(() => (window.godotElements.broken = { visible: true }));
    await refuses("broken", "Godot element has invalid coordinates: broken");
    await page.evaluate(() =>
      document.body.insertAdjacentHTML("beforeend", '<div style="position:fixed;inset:0">'),
    );
    await refuses("start", /not actionable: start \(covered by the page/);
    await page.evaluate(() => document.querySelector("canvas").remove());
    await refuses("start", "Godot canvas not found");
  });

  test("bad options are refused before any input", async () => {
    const to = { x: 1, y: 1 };
    for (const [options, message] of [
      [{}, "Provide exactly one of toKey or to"],
      [{ to, toKey: "start" }, "Provide exactly one of toKey or to"],
      [{ to: { x: NaN, y: 1 } }, "to must contain finite x and y page coordinates"],
      [{ to, steps: 0 }, "steps must be a positive integer"],
      [{ to, retries: 0.5 }, "retries must be a non-negative integer"],
      [{ to, retryDelayMs: -1 }, "retryDelayMs must be a non-negative number"],
      [
        { to, confirm: { eventName: "a", timeoutMs: "1" } },
        "timeoutMs must be a non-negative number",
      ],
      [{ to, confirm: { eventName: "a", filters: [] } }, "filters must be an object"],
      [{ to, confirm: "" }, "eventName must be a non-empty string"],
      [{ to, confirm: true }, "confirm must be an event name or { eventName, filters, timeoutMs }"],
    ]) {
      await assert.rejects(dragElement(page, "start", options), { name: "TypeError", message });
    }
    assert.deepEqual(await buttons(), []);
  });
});

test("the packed helpers install alone, and load with no Playwright", async () => {
  const cwd = scratch({ "package.json": "{}" });
  const tarball = (
    await succeed("npm", ["pack", "--silent", join(ROOT, "web/js")], { cwd })
  ).stdout.trim();
  await succeed("npm", ["install", "--offline", "--no-audit", `./${tarball}`], { cwd });
  assert.deepEqual(readdirSync(join(cwd, "node_modules/@gdextest/web/types")), [
    "index.d.ts",
    "test.d.ts",
  ]);
  const code =
    'import("@gdextest/web").then((helpers) => console.log(Object.keys(helpers).join()))';
  const { stdout } = await succeed("node", ["-e", code], { cwd });
  assert.equal(stdout, "clickElement,dragElement,resolveElement,waitForGodotEvent\n");
});
