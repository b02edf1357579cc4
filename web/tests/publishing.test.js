// What the addon puts into a real page, and what it does not.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { waitForGodotEvent } from "@gdextest/web";
import { launch, openLab } from "./rig/browser.js";
import { exportLab, serve } from "./rig/programs.js";

let browser, cli, server, lab;

before(async () => ({ browser, cli } = await launch()));
after(() => browser?.close());

function playing(preset) {
  before(async () => {
    server = await serve(["--dir", await exportLab(preset)]);
    lab = await openLab(browser, server.url);
    await lab.frames();
  });
  after(async () => {
    server?.stop();
    await lab?.close();
  });
}

const globals = () =>
  lab.frame.evaluate(() =>
    Object.keys(window)
      .filter((name) => /^godot[A-Z]|^__gdPl/.test(name))
      .sort(),
  );
const read = (name) => lab.frame.evaluate((global) => window[global], name);
const values = async () => (await read("godotEvents")).map(({ data }) => data.value);

/** Collects the details of a DOM event in `window.heard`. */
const listen = (name) =>
  lab.frame.evaluate((type) => {
    const heard = (window.heard = []);
    window.addEventListener(type, ({ detail }) => heard.push(detail));
  }, name);

describe("an ordinary release export, though enabled and in test mode", () => {
  playing("Web");

  test("runs, and creates no global", async () => {
    await lab.change("register_by_hand");
    assert.equal(await lab.hits(() => lab.page.mouse.click(223, 62)), 1);
    assert.deepEqual(await globals(), []);
    assert.deepEqual(
      lab.logged.filter((line) => /playwright/i.test(line)),
      [],
    );
    assert.equal((await cli("status")).stdout, "connected: true\ngd-playwright: not ready\n");
  });

  test("does no work per frame, with 1,000 tags", async () => {
    await lab.stage("crowded");
    assert.equal(await lab.call("frame_work"), 0);
  });
});

describe("a diagnostics export", () => {
  playing("Web diagnostics");

  test("publishes the four globals, across the origin isolation headers", async () => {
    const ours = ["__gdPlaywright", "__gdPlaywrightOwner"];
    assert.deepEqual(await globals(), [
      ...ours,
      "godotElements",
      "godotElementsViewport",
      "godotEvents",
      "godotTestState",
    ]);
    const [{ timestamp, ...record }] = await read("godotEvents");
    assert.deepEqual(record, { event: "note", data: { value: "ready" }, seq: 1 });
    assert.ok(Number.isInteger(timestamp) && timestamp > 0);
    assert.deepEqual(await read("godotTestState"), { lab: { value: "ready" } });
    assert.equal(await read("crossOriginIsolated"), true);
    assert.equal(await lab.call("frame_work"), 2);
  });

  test("drops what the policy denies, and logs why without the value", async () => {
    await lab.service("emit_event", "note", { auth_token: "hunter2" });
    await lab.service("emit_event", "note", { value: [{ sessionId: "hunter2" }] });
    await lab.service("emit_event", "unlisted", {});
    await lab.service("set_state", "lab", { other: "hunter2" });
    await lab.change("rename", "private_door");
    await lab.frames();
    assert.deepEqual(await values(), ["ready"]);
    assert.deepEqual(await read("godotTestState"), { lab: { value: "ready" } });
    assert.deepEqual(await read("godotElements"), {});
    const log = lab.logged.join("\n");
    for (const reason of [
      '"auth_token" looks like',
      '"sessionId" looks like',
      "no rule",
      'field "other"',
      '"private_door" is not',
    ]) {
      assert.ok(log.includes(reason), reason);
    }
    assert.doesNotMatch(log, /hunter2/);
  });

  test("keeps text as text", async () => {
    const text = "'\"`${x}</script>\\v\\\v\u0001\n\u2028é😀";
    await lab.change("rename", `open${text}`);
    const coming = waitForGodotEvent(lab.page, "note", { filters: { value: text } });
    await lab.service("emit_event", "note", { value: text });
    assert.equal((await coming).data.value, text);
    assert.deepEqual(Object.keys(await read("godotElements")), [`open${text}`]);
  });

  test("replaces and clears a namespace", async () => {
    await lab.service("set_state", " lab ", { value: [1.5, null] });
    assert.deepEqual(await read("godotTestState"), { lab: { value: [1.5, null] } });
    await lab.service("clear_state", "lab");
    assert.deepEqual(await read("godotTestState"), {});
  });

  test("trims the buffer before an append, and logs events when asked to", async () => {
    await lab.call("configure", true, 5, 2, true);
    await lab.call("burst", 7);
    assert.deepEqual(await values(), [4, 5, 6]);
    assert.equal(lab.logged.filter((line) => line.startsWith("[GD_PLAYWRIGHT_EVENT]")).length, 7);
  });

  test("sends only the one element of 1,000 that moved, and replaces the map whole", async () => {
    await lab.stage("crowded");
    await listen("godot-elements-updated");
    await lab.frame.evaluate(() => {
      const { receive } = window.__gdPlaywright;
      [window.sent, window.old] = [[], window.godotElements];
      window.__gdPlaywright.receive = (kind, text) => (
        window.sent.push(JSON.parse(text)),
        receive(kind, text)
      );
    });
    await lab.frames();
    assert.deepEqual(await read("sent"), [], "a frame with no change");
    await lab.change("put", "rotation", 3);
    await lab.frames();
    assert.deepEqual(
      (await read("sent")).map(({ changed }) => Object.keys(changed)),
      [["open999"]],
    );
    const [[detail], old, now] = [
      await read("heard"),
      await read("old"),
      await read("godotElements"),
    ];
    const { width, height } = await read("godotElementsViewport");
    assert.deepEqual(detail, { elements: now, viewport_width: width, viewport_height: height });
    assert.equal(Object.keys(now).length, 1000);
    assert.notDeepEqual(old.open999, now.open999);
  });

  test("cleans up when it is turned off, and brings its tags back when it is turned on", async () => {
    await lab.stage("control");
    await listen("gd-playwright-cleanup");
    const owner = await read("__gdPlaywrightOwner");
    const canceled = assert.rejects(waitForGodotEvent(lab.page, "never"), {
      message: "Canceled Godot event wait: never",
    });
    await lab.call("configure", false);
    await canceled;
    await lab.frames();
    assert.deepEqual(
      [await globals(), await read("heard"), await lab.call("frame_work")],
      [[], [{ owner }], 0],
    );
    await lab.call("configure", true);
    await lab.frames();
    assert.deepEqual(Object.keys(await read("godotElements")), ["target"]);
  });
});
