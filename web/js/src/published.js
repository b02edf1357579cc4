/** @import { Page } from "@playwright/test" */

import { gameDriver } from "./driver.js";
import { gameReader } from "./reader.js";

/**
 * All that the game has published, from whichever frame it is in.
 * @param {Page} page
 * @param {import("./wire.js").Query} query Selects the events.
 */
export async function published(page, query = { filters: [] }) {
  const { gameFrame, read } = gameDriver(page, gameReader);
  const frame = await gameFrame();
  const [isGame, events, rest] = await Promise.all([
    read(frame, "isGame"),
    read(frame, "events", query),
    read(frame, "published"),
  ]);
  return { isGame, events, ...rest };
}

/**
 * JSON would turn `undefined` and `NaN` into null on their way to the page, and null would match.
 * @type {(filters: Record<string, unknown>) => [string, unknown][]}
 */
export const fieldsOf = (filters) =>
  Object.entries(filters).map(([key, value]) => [
    key,
    typeof value === "object" ? value : String(value),
  ]);
