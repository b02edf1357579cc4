/** @import { Frame, Page } from "@playwright/test" */
/** @import { GodotElement, GodotEvent } from "../types/index.js" */
/** @import { Action, Confirmation, Outcome } from "./wire.js" */
/** @typedef {ReturnType<typeof import("./reader.js").gameReader>} Reader */

/**
 * Finds elements and works the mouse. Generated scripts hold this function's source, and run where
 * there is nothing but `page`: it may use no import, and no timer of Node's.
 * @param {Page} page
 * @param {() => Reader} reader
 * @param {string} subject How error messages begin.
 */
export function gameDriver(page, reader, subject = "Godot") {
  const POLL_MS = 25;

  /**
   * @template {Exclude<keyof Reader, "game">} Name
   * @param {Frame} frame
   * @param {Name} name
   * @param {Parameters<Reader[Name]>} values
   * @returns {Promise<Awaited<ReturnType<Reader[Name]>>>}
   */
  function read(frame, name, ...values) {
    const json = JSON.stringify(JSON.stringify(values));
    return frame.evaluate(`(${reader})().${name}(...JSON.parse(${json}))`);
  }

  // A frame that has not begun to load would never answer.
  const frames = () => page.frames().filter((frame) => frame === page.mainFrame() || frame.url());

  async function gameFrame() {
    const all = frames();
    for (const frame of all.length > 1 ? all : []) {
      if (await read(frame, "isGame").catch(() => false)) return frame;
    }
    return page.mainFrame();
  }

  /** @type {(frame: Frame) => Promise<{ x: number, y: number, sx: number, sy: number } | null>} */
  async function originOf(frame) {
    if (frame === page.mainFrame()) return { x: 0, y: 0, sx: 1, sy: 1 };
    const holder = await frame.frameElement();
    const box = await holder.boundingBox();
    const own = await holder.evaluate((/** @type {HTMLElement} */ element) => ({
      left: element.clientLeft + parseFloat(getComputedStyle(element).paddingLeft),
      top: element.clientTop + parseFloat(getComputedStyle(element).paddingTop),
      width: element.offsetWidth,
      height: element.offsetHeight,
    }));
    await holder.dispose();
    if (!box) return null;
    const [sx, sy] = [box.width / own.width, box.height / own.height];
    return { x: box.x + own.left * sx, y: box.y + own.top * sy, sx, sy };
  }

  /** @type {(frame: Frame, point: { x: number, y: number }) => Promise<boolean>} */
  async function showsFrameAt(frame, point) {
    let outermost = frame;
    for (let up = frame.parentFrame(); up?.parentFrame(); up = up.parentFrame()) outermost = up;
    if (outermost === page.mainFrame()) return true;
    const holder = await outermost.frameElement();
    const isOnTop = await holder.evaluate(
      (element, { x, y }) =>
        /** @type {Document} */ (element.getRootNode()).elementFromPoint(x, y) === element,
      point,
    );
    await holder.dispose();
    return isOnTop;
  }

  /**
   * The element, or why it cannot be used yet.
   * @param {string} key
   * @param {"any" | "shown" | "actionable"} needed
   * @returns {Promise<GodotElement | string>}
   */
  async function look(key, needed) {
    const frame = await gameFrame();
    const origin = await originOf(frame);
    const found = await read(frame, "locate", key);
    if (!found) return `element not found: ${key}`;
    const { entry, obstacle } = found;
    if (!origin || (needed !== "any" && !entry.visible)) return `element is not visible: ${key}`;
    if (!found.hasCanvas) return "canvas not found";
    if (!Number.isFinite(entry.x + entry.y)) return `element has invalid coordinates: ${key}`;
    const element = {
      key,
      x: Math.round(origin.x + entry.x * origin.sx),
      y: Math.round(origin.y + entry.y * origin.sy),
      w: Math.round(entry.w * origin.sx),
      h: Math.round(entry.h * origin.sy),
      visible: entry.visible,
    };
    if (needed !== "actionable") return element;
    if (obstacle) return `element is not actionable: ${key} (${obstacle})`;
    if (found.isOnTop && (await showsFrameAt(frame, element))) return element;
    await read(frame, "scrollTo", entry.x, entry.y);
    return `element is not actionable: ${key} (covered by the page, or out of view)`;
  }

  /** @type {(key: string, needed: Parameters<typeof look>[1], timeoutMs: number) => Promise<GodotElement>} */
  async function resolve(key, needed, timeoutMs) {
    const deadline = Date.now() + timeoutMs;
    // Always twice, since the first look may only have scrolled.
    for (let looks = 1; ; looks++) {
      const found = await look(key, needed);
      if (typeof found !== "string") return found;
      if (looks > 1 && Date.now() >= deadline) throw new Error(`${subject} ${found}`);
      await page.waitForTimeout(POLL_MS);
    }
  }

  /** @type {(outcome: Outcome, name: string) => GodotEvent} */
  function eventOf(outcome, name) {
    if ("event" in outcome) return outcome.event;
    const messages = {
      timeout: `Timed out waiting for ${subject} event: ${name}`,
      canceled: `Canceled ${subject} event wait: ${name}`,
      gone: `${subject} event waiter is no longer available`,
    };
    throw new Error(messages[outcome.failure]);
  }

  const newId = () => Math.random().toString(36).slice(2);
  /** @type {(frame: Frame, id: string) => Promise<void>} */
  const disarm = (frame, id) => read(frame, "disarm", id).catch(() => {});

  /** @type {(confirmation: Confirmation) => Promise<GodotEvent>} */
  async function nextEvent({ query, timeoutMs }) {
    // In every frame at once: a search for the game's would let the caller's next action go first.
    const [id, all] = [newId(), frames()];
    const waits = all.map((frame) => read(frame, "wait", id, query, timeoutMs));
    try {
      return eventOf(await Promise.any(waits).catch(() => waits[0]), query.name);
    } finally {
      await Promise.all(all.map((frame) => disarm(frame, id)));
    }
  }

  /** @param {Action} action */
  async function stroke({ key, force, timeoutMs, drag }) {
    const element = await resolve(key, force ? "any" : "actionable", timeoutMs);
    let to = drag?.to;
    await page.mouse.move(element.x, element.y);
    try {
      await page.mouse.down();
      // Only now, because the destination may move too, or appear with the press.
      if (drag?.toKey !== undefined)
        to = await resolve(drag.toKey, force ? "any" : "shown", timeoutMs);
      if (to) await page.mouse.move(to.x, to.y, { steps: drag?.steps });
    } catch (error) {
      await page.mouse.up().catch(() => {});
      throw error;
    }
    await page.mouse.up();
    return { element, to };
  }

  /** @param {Action} action */
  async function attempt(action) {
    const { confirm } = action;
    if (!confirm) return { ...(await stroke(action)), event: null };
    // The wait for the element must not use up the confirmation's time, or confirm anything.
    await resolve(action.key, action.force ? "any" : "actionable", action.timeoutMs);
    const [id, frame] = [newId(), await gameFrame()];
    const { query, timeoutMs, afterRelease } = confirm;
    await read(frame, "arm", id, query, afterRelease ? null : timeoutMs);
    try {
      const done = await stroke(action);
      const outcome = await read(frame, "outcome", id, afterRelease ? timeoutMs : null);
      return { ...done, event: eventOf(outcome, query.name) };
    } finally {
      await disarm(frame, id);
    }
  }

  /** @param {Action} action */
  async function act(action) {
    for (let number = 1; ; number++) {
      try {
        return { ...(await attempt(action)), attempt: number };
      } catch (error) {
        if (number > action.retries) throw error;
      }
      await page.waitForTimeout(action.retryDelayMs);
    }
  }

  return { read, gameFrame, resolve, nextEvent, act };
}
