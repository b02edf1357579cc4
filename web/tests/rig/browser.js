// A Chromium of the test's own, and the lab game in it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { chromiumOptions } from "@gdextest/web/test";
import { chromium } from "@playwright/test";
import { CLI, run, start } from "./programs.js";

export function launchOptions(...more) {
  const { executablePath, args } = chromiumOptions();
  assert.ok(executablePath, "Chromium is missing: run web/test");
  const loopbackOnly =
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";
  return {
    executablePath,
    args: [...args, loopbackOnly, "--no-proxy-server", "--site-per-process", ...more],
  };
}

/** Serves `pages[path]` on loopback. */
export async function host(pages) {
  const server = createServer((request, response) => {
    response.setHeader("content-type", "text/html").end(pages[request.url] ?? "");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { port: server.address().port, close: () => once(server.close(), "close") };
}

export async function freePort() {
  const server = await host({});
  await server.close();
  return server.port;
}

export async function launch() {
  const port = await freePort();
  const browser = await chromium.launch(launchOptions(`--remote-debugging-port=${port}`));
  const env = { GDPW_PORT: String(port) };
  return {
    browser,
    port,
    cli: (...args) => run(CLI, args, { env }),
    startCli: (...args) => start(CLI, args, { env }),
  };
}

/** Opens a page that holds the lab game, in any frame. */
export async function openLab(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 640, height: 400 }, ...options });
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  // The engine asks for its service worker at every start, which a frame from another site is denied.
  page.on(
    "pageerror",
    (error) => /ServiceWorker/.test(error) || logged.push(`SCRIPT ERROR: ${error}`),
  );
  await page.goto(url);
  const frame = page.frames().at(-1);
  await frame
    .waitForFunction(() => window.lab, null, { timeout: 60_000 })
    .catch((error) => {
      throw new Error(`${error.message}\n${logged.join("\n")}`);
    });
  const frames = (count = 3) =>
    frame.evaluate(async (left) => {
      while (left--) await new Promise(requestAnimationFrame);
    }, count);
  const call = (method, ...values) =>
    frame.evaluate(
      ([name, json]) => (window.lab(name, json), JSON.parse(window.labAnswer)),
      [method, JSON.stringify(values)],
    );
  return {
    page,
    frame,
    logged,
    frames,
    call,
    stage: (...values) => call("stage", ...values).then(() => frames()),
    change: (method, ...values) => call("change", method, values),
    service: (method, ...values) => call("service", method, values),
    /** How many clicks the game's own target got from `act`. */
    async hits(act) {
      await frame.evaluate(() => (window.labHits = 0));
      await act();
      await frames(2);
      return frame.evaluate(() => window.labHits);
    },
    close() {
      assert.deepEqual(
        logged.filter((line) => /^(SCRIPT )?ERROR/.test(line)),
        [],
      );
      return page.close();
    },
  };
}

/**
 * A page that publishes what gd-playwright's addon is documented to, and none of our additions.
 * A click on the canvas emits `clicked`.
 */
export const ORIGINAL_PAGE = `<!DOCTYPE html><body style="margin:0">
<canvas style="position:absolute;left:10px;top:20px;width:360px;height:640px"></canvas>
<script>
  godotElementsViewport = { width: 720, height: 1280 };
  godotElements = {
    start: { x: 360, y: 800, w: 280, h: 72, visible: true },
    hidden: { x: 100, y: 100, w: 10, h: 10, visible: false },
  };
  godotTestState = { menu: { route: "home" } };
  godotEvents = [];
  let clock = 0;
  function emit(event, data = {}) {
    if (godotEvents.length >= 1000) godotEvents = godotEvents.slice(-500);
    const detail = { event, timestamp: ++clock, data };
    godotEvents.push(detail);
    dispatchEvent(new CustomEvent("godot-event", { detail }));
  }
  document.querySelector("canvas").onclick = ({ x, y }) => emit("clicked", { x, y });
</script>`;
