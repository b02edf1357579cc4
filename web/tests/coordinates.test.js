// Each case counts only when the game's own target receives the click.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { clickElement, resolveElement } from "@gdextest/web";
import { host, launch, openLab } from "./rig/browser.js";
import { exportLab, serve, write } from "./rig/programs.js";

const MODES = ["disabled", "canvas_items", "viewport"];
const ASPECTS = ["ignore", "keep", "keep_width", "keep_height", "expand"];
const FRAME =
  'width="400" height="300" style="margin:900px 0 900px 70px;border:9px solid;padding:7px;scale:0.8"';

let browser, cli, server, lab;

before(async () => {
  const folder = await exportLab();
  const offset = readFileSync(join(folder, "index.html"), "utf8")
    .replace(
      '"canvasResizePolicy":2',
      '"canvasResizePolicy":0,"canvas":document.querySelector("#canvas")',
    )
    .replace("overflow: hidden", "")
    .replace(
      '<canvas id="canvas">',
      '<canvas></canvas><canvas id="canvas" width="500" height="900" style="margin:700px 90px;width:400px">',
    );
  write(folder, {
    "offset.html": offset,
    "framed.html": `<iframe src="index.html" ${FRAME}></iframe>`,
  });
  server = await serve(["--dir", folder]);
  ({ browser, cli } = await launch());
});

after(async () => {
  server?.stop();
  await browser?.close();
});

/** All that gd-playwright's readers do: stretch the published viewport over the canvas. */
const byFormula = () =>
  lab.frame.evaluate(() => {
    const [{ x, y }, view] = [window.godotElements.target, window.godotElementsViewport];
    const rect = document.querySelector("#canvas").getBoundingClientRect();
    return [rect.x + (x * rect.width) / view.width, rect.y + (y * rect.height) / view.height].map(
      Math.round,
    );
  });

const hitsAt = ([x, y]) => lab.hits(() => lab.page.mouse.click(x, y));

async function assertReadersLand() {
  assert.equal(await lab.hits(() => clickElement(lab.page, "target")), 1, "the helper's click");
  const { stdout, stderr } = await cli("get", "target");
  assert.equal(await hitsAt(stdout.split(" ").map(Number)), 1, `the CLI's ${stdout}${stderr}`);
}

async function assertAllLand() {
  // First, because our own readers make the game look again.
  assert.equal(await hitsAt(await byFormula()), 1, "a click by the formula");
  await assertReadersLand();
}

/** The element as a listener sees it, at the moment when the game announces a change. */
async function seenWithEvent(change) {
  await lab.frame.evaluate(() => {
    const look = ({ detail }) =>
      detail.event === "shown" && (window.seen = window.godotElements.target);
    window.seen = null;
    window.addEventListener("godot-event", look);
  });
  await change();
  await lab.frames();
  const [seen, settled] = await lab.frame.evaluate(() => [
    window.seen,
    window.godotElements.target,
  ]);
  assert.deepEqual(seen, settled);
  return seen;
}

describe("a canvas that fills the page", () => {
  before(async () => (lab = await openLab(browser, server.url)));
  after(() => lab.close());

  test("a click beside the target does not count", async () => {
    const [x, y] = await byFormula();
    assert.equal(await hitsAt([x + 8, y]), 0);
  });

  for (const viewport of [
    { width: 640, height: 400 },
    { width: 280, height: 610 },
  ]) {
    for (const [mode, modeName] of MODES.entries()) {
      for (const [aspect, aspectName] of ASPECTS.entries()) {
        test(`${modeName}, ${aspectName}, ${viewport.width}x${viewport.height}`, async () => {
          await lab.page.setViewportSize(viewport);
          await lab.stage("control", mode, aspect);
          assert.equal(await hitsAt(await byFormula()), 1);
        });
      }
    }
  }

  test("whole-number scaling, and a scale factor", async () => {
    await lab.page.setViewportSize({ width: 500, height: 600 });
    for (const settings of [
      [2, 1, 1, 1],
      [1, 1, 0, 2.5],
      [0, 1, 0, 1.5],
    ]) {
      await lab.stage("control", ...settings);
      await assertAllLand();
    }
  });

  test("without bars the numbers are the root viewport's own", async () => {
    await lab.page.setViewportSize({ width: 214, height: 321 });
    await lab.stage("control");
    assert.deepEqual(
      await lab.frame.evaluate(() => [window.godotElements, window.godotElementsViewport]),
      [{ target: { x: 44, y: 74, w: 8, h: 8, visible: true } }, { width: 320, height: 480 }],
    );
  });

  test("a resize that moves nothing in the game", async () => {
    await lab.page.setViewportSize({ width: 640, height: 400 });
    await lab.frames();
    await assertAllLand();
  });

  const SCENES = `sprite camera_2d canvas_layer rotated_control sub_viewport camera_in_sub_viewport
    window node_3d node_3d_in_sub_viewport`;
  for (const scene of SCENES.split(/\s+/)) {
    test(`${scene}, between black bars`, async () => {
      await lab.stage(scene);
      await assertAllLand();
      assert.ok((await resolveElement(lab.page, "target")).w >= 4, "it has a size");
    });
  }

  test("an element that is registered by hand, between black bars", async () => {
    await lab.stage("control");
    await lab.change("register_by_hand");
    await lab.frames();
    await assertAllLand();
  });

  for (const change of ["move_while_paused", "reparent_target"]) {
    test(change, async () => {
      await lab.stage("control");
      const old = await byFormula();
      await lab.change(change);
      await lab.frames();
      assert.equal(await hitsAt(old), 0);
      await assertAllLand();
    });
  }

  for (const [scene, ...change] of [
    ["control", "move", 200, 50],
    ["camera_2d", "move_camera"],
    ["node_3d", "move_camera"],
  ]) {
    test(`the event after ${change[0]} in ${scene} finds the new position`, async () => {
      await lab.stage(scene);
      const old = await lab.frame.evaluate(() => window.godotElements.target);
      assert.notDeepEqual(await seenWithEvent(() => lab.change(...change)), old);
      await assertAllLand();
    });
  }

  test("the event that announces a new menu finds it laid out, and keeps its order", async () => {
    await seenWithEvent(() => lab.call("stage", "menu"));
    const names = await lab.frame.evaluate(() =>
      window.godotEvents.slice(-2).map(({ event }) => event),
    );
    assert.deepEqual(names, ["shown", "note"]);
    await assertAllLand();
  });
});

test("a device pixel ratio of 1.75", async () => {
  lab = await openLab(browser, server.url, { deviceScaleFactor: 1.75 });
  assert.equal(await lab.frame.evaluate(() => document.querySelector("canvas").width), 1120);
  for (const mode of MODES.keys()) {
    await lab.stage("control", mode);
    await assertAllLand();
  }
  await lab.close();
});

test("an offset, scaled canvas that is scrolled out of view and is not the page's first", async () => {
  lab = await openLab(browser, `${server.url}offset.html`);
  await lab.change("move", 200, 460);
  await assertReadersLand();
  assert.ok((await lab.page.evaluate(() => scrollY)) > 700);
  await assertAllLand();
  await lab.close();
});

for (const origin of ["the same origin", "127.0.0.1", "localhost"]) {
  test(`a scaled, scrolled iframe in a page from ${origin}`, async () => {
    const { port } = await host({ "/": `<iframe src="${server.url}" ${FRAME}></iframe>` });
    lab = await openLab(
      browser,
      origin.includes(" ") ? `${server.url}framed.html` : `http://${origin}:${port}/`,
    );
    await assertReadersLand();
    const { event } = await clickElement(lab.page, "target", { confirm: "hit" });
    assert.deepEqual(JSON.parse((await cli("wait", "hit", "--after-input")).stdout), event);
    await lab.close();
  });
}
