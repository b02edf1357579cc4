/** @import { Page, TestInfo } from "@playwright/test" */
/** @import * as api from "../types/test.js" */

import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { expect as baseExpect, test as base } from "@playwright/test";
import { clickElement, dragElement, resolveElement, waitForGodotEvent } from "./index.js";
import { matchers } from "./matchers.js";
import { published } from "./published.js";

export { chromiumOptions } from "./chromium.js";

const RECENT_EVENTS = 100;
/** A page whose game hangs answers nothing, and must not hold up the report. */
const EVIDENCE_MS = 5000;
const NOT_STARTED =
  "The game published nothing. It needs the addon, and a debug export or the feature gd_playwright_diagnostics.";

/** @type {(page: Page, info: TestInfo) => Promise<void>} */
async function attachEvidence(page, info) {
  const { elements, viewport, events, state } = await published(page);
  const files = { elements: { viewport, elements }, events: events.slice(-RECENT_EVENTS), state };
  for (const [name, content] of Object.entries(files)) {
    const path = info.outputPath(`godot-${name}.json`);
    await writeFile(path, JSON.stringify(content, null, 2));
    await info.attach(`godot-${name}`, { path });
  }
  const path = info.outputPath("godot-screenshot.png");
  await page.screenshot({ path });
  await info.attach("godot-screenshot", { path });
}

/** @type {typeof api.expect} */
export const expect = baseExpect.extend(matchers);

/** @type {typeof api.test} */
export const test = base.extend({
  gamePath: ["./", { option: true }],
  allowGodotErrors: [false, { option: true }],

  page: async ({ page, allowGodotErrors }, use, info) => {
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("console", (message) => {
      if (message.text().startsWith("SCRIPT ERROR")) errors.push(message.text());
    });
    await use(page);
    const hasErrors = errors.length > 0 && !allowGodotErrors;
    if (hasErrors || (info.status !== info.expectedStatus && info.status !== "skipped")) {
      // The test's own failure is the one to report, also when its page is gone.
      const evidence = attachEvidence(page, info).catch(() => {});
      await Promise.race([evidence, sleep(EVIDENCE_MS, null, { ref: false })]);
    }
    if (hasErrors) throw new Error(`The game raised errors:\n${[...new Set(errors)].join("\n")}`);
  },

  game: async ({ page, gamePath }, use, info) => {
    await page.goto(gamePath);
    // Short of the test's own limit, so that the failure says what it was waiting for.
    const wait = { message: NOT_STARTED, timeout: info.timeout * 0.8, intervals: [50] };
    await baseExpect.poll(async () => (await published(page)).isGame, wait).toBe(true);
    await use({
      page,
      resolve: (key, options) => resolveElement(page, key, options),
      click: (key, options) => clickElement(page, key, options),
      drag: (key, options) => dragElement(page, key, options),
      waitForEvent: (name, options) => waitForGodotEvent(page, name, options),
      state: async (namespace) => (await published(page)).state[namespace],
      events: async () => (await published(page)).events,
    });
  },
});
