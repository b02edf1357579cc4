/** @import * as api from "../types/index.js" */
/** @import { Action, Confirmation } from "./wire.js" */

import { gameDriver } from "./driver.js";
import { fieldsOf } from "./published.js";
import { gameReader } from "./reader.js";

const TIMEOUT_MS = 5000;

/** @type {(holds: unknown, message: string) => asserts holds} */
const demand = (holds, message) => {
  if (!holds) throw new TypeError(message);
};

/** @type {(value: unknown) => boolean} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(name: string, value: number) => number} */
function duration(name, value) {
  demand(Number.isFinite(value) && value >= 0, `${name} must be a non-negative number`);
  return value;
}

/** @type {(name: string, options: api.EventOptions) => Confirmation} */
function confirmation(name, { filters = {}, timeoutMs = TIMEOUT_MS }) {
  demand(typeof name === "string" && name.trim(), "eventName must be a non-empty string");
  demand(isRecord(filters), "filters must be an object");
  return {
    query: { name, filters: fieldsOf(filters) },
    timeoutMs: duration("timeoutMs", timeoutMs),
  };
}

/** @type {(confirm: api.ActionOptions["confirm"]) => Confirmation | null} */
function readConfirm(confirm) {
  if (confirm === undefined || confirm === null || confirm === false) return null;
  if (typeof confirm === "string") return confirmation(confirm, {});
  demand(isRecord(confirm), "confirm must be an event name or { eventName, filters, timeoutMs }");
  return confirmation(confirm.eventName, confirm);
}

/** @type {(key: string, options: api.ActionOptions) => Action} */
function action(
  key,
  { force = false, timeoutMs = TIMEOUT_MS, confirm, retries = 0, retryDelayMs = 0 },
) {
  demand(Number.isInteger(retries) && retries >= 0, "retries must be a non-negative integer");
  return {
    key,
    force,
    retries,
    retryDelayMs: duration("retryDelayMs", retryDelayMs),
    timeoutMs: duration("timeoutMs", timeoutMs),
    confirm: readConfirm(confirm),
  };
}

/** @type {typeof api.resolveElement} */
export const resolveElement = async (page, key, { force = false, timeoutMs = TIMEOUT_MS } = {}) =>
  gameDriver(page, gameReader).resolve(
    key,
    force ? "any" : "actionable",
    duration("timeoutMs", timeoutMs),
  );

/** @type {typeof api.waitForGodotEvent} */
export const waitForGodotEvent = async (page, name, options = {}) =>
  gameDriver(page, gameReader).nextEvent(confirmation(name, options));

/** @type {typeof api.clickElement} */
export const clickElement = async (page, key, options = {}) => {
  const { element, event } = await gameDriver(page, gameReader).act(action(key, options));
  return { element, event };
};

/** @type {typeof api.dragElement} */
export const dragElement = async (page, key, options = {}) => {
  const { to, toKey, steps = 10 } = options;
  demand((to === undefined) !== (toKey === undefined), "Provide exactly one of toKey or to");
  const isPoint = Number.isFinite(to?.x) && Number.isFinite(to?.y);
  demand(to === undefined || isPoint, "to must contain finite x and y page coordinates");
  demand(Number.isInteger(steps) && steps > 0, "steps must be a positive integer");
  const drag = { to, toKey, steps };
  const done = await gameDriver(page, gameReader).act({ ...action(key, options), drag });
  return { from: done.element, to: /** @type {api.Point} */ (done.to), event: done.event };
};
