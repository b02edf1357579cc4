/** @import { Globals, Outcome, Query } from "./wire.js" */
/** @import { GodotEvent } from "../types/index.js" */

/**
 * Runs in the page. The helpers, the generated scripts and the CLI all send this function's source
 * there, so it may use nothing from outside itself.
 */
export function gameReader() {
  const game = /** @type {Window & Globals} */ (window);

  const isGame = () => Boolean(game.godotElements || game.godotEvents || game.godotTestState);
  const canvas = () => game.__gdPlaywright?.canvas ?? document.querySelector("canvas");

  /** @type {(value: unknown) => string} */
  function spell(value) {
    if (value === null) return "<nil>";
    if (Array.isArray(value)) return `[${value.map(spell).join(" ")}]`;
    if (typeof value !== "object") return String(value);
    const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
    return `map[${fields.map(([key, field]) => `${key}:${spell(field)}`).join(" ")}]`;
  }

  /** @type {(record: GodotEvent, query: Query) => boolean} */
  function matches(record, { name, filters, since }) {
    const data = record.data ?? {};
    if ((name != null && record.event !== name) || record.timestamp <= (since ?? -1)) return false;
    return filters.every(([key, wanted]) => {
      if (!Object.hasOwn(data, key)) return false;
      // `String` makes all objects alike, so it is no evidence about them.
      const plain = String(data[key]);
      const isPlain = typeof data[key] === "string" || !plain.includes("[object Object]");
      return spell(data[key]) === spell(wanted) || (isPlain && plain === String(wanted));
    });
  }

  /**
   * An element in this frame's pixels, and what in the game or the page keeps a click from it.
   * @param {string} key
   * @param {{ width: number, height: number }} [assumed] The viewport, if none is published.
   */
  function locate(key, assumed) {
    // First, because the game brings its positions up to date as it answers.
    let obstacle = game.__gdPlaywright?.obstacle(key) ?? "";
    if (!game.godotElements || !Object.hasOwn(game.godotElements, key)) return null;
    const entry = game.godotElements[key];
    const view = game.godotElementsViewport ?? assumed;
    const rect = canvas()?.getBoundingClientRect();
    const isScaled = rect && view && view.width > 0 && view.height > 0;
    const [sx, sy] = isScaled ? [rect.width / view.width, rect.height / view.height] : [1, 1];
    const [x, y] = [(rect?.x ?? 0) + entry.x * sx, (rect?.y ?? 0) + entry.y * sy];
    const top = Number.isFinite(x + y) ? document.elementFromPoint(x, y) : null;
    if (rect && (x < rect.left || x >= rect.right || y < rect.top || y >= rect.bottom)) {
      obstacle ||= "off screen";
    }
    return {
      entry: { x, y, w: entry.w * sx, h: entry.h * sy, visible: entry.visible },
      obstacle,
      hasCanvas: Boolean(rect),
      isOnTop: top === canvas(),
    };
  }

  /** @type {(x: number, y: number) => void} */
  function scrollTo(x, y) {
    const target = canvas();
    if (!target) return;
    // Negative margins shrink the canvas to the point, for every scroller and frame around it.
    const { top, right, bottom, left } = target.getBoundingClientRect();
    const margin = target.style.scrollMargin;
    target.style.scrollMargin = `${top - y}px ${x - right}px ${y - bottom}px ${left - x}px`;
    target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    target.style.scrollMargin = margin;
  }

  /** @type {(id: string, query: Query, timeoutMs: number | null) => Promise<Outcome>} */
  function arm(id, query, timeoutMs) {
    /** @type {(outcome: Outcome) => void} */
    let settle;
    /** @type {Promise<Outcome>} */
    const outcome = new Promise((resolve) => (settle = resolve));
    const listen = (/** @type {Event} */ fired) => {
      const event = /** @type {CustomEvent<GodotEvent>} */ (fired).detail;
      if (matches(event, query)) settle({ event });
    };
    const expireIn = (/** @type {number} */ ms) => {
      const timer = setTimeout(() => settle({ failure: "timeout" }), Math.min(ms, 2 ** 31 - 1));
      void outcome.then(() => clearTimeout(timer));
    };
    game.addEventListener("godot-event", listen);
    void outcome.then(() => game.removeEventListener("godot-event", listen));
    if (timeoutMs !== null) expireIn(timeoutMs);
    const cancel = () => settle({ failure: "canceled" });
    (game.__gdPlaywrightEventWaiters ??= new Map()).set(id, { outcome, expireIn, cancel });
    return outcome;
  }

  return {
    game,
    isGame,
    matches,
    locate,
    scrollTo,
    arm: (/** @type {Parameters<typeof arm>} */ ...given) => void arm(...given),
    wait: arm,
    /** @type {(id: string, timeoutMs: number | null) => Promise<Outcome> | Outcome} */
    outcome(id, timeoutMs) {
      const waiter = game.__gdPlaywrightEventWaiters?.get(id);
      if (timeoutMs !== null) waiter?.expireIn(timeoutMs);
      return waiter?.outcome ?? { failure: "gone" };
    },
    disarm(/** @type {string} */ id) {
      game.__gdPlaywrightEventWaiters?.get(id)?.cancel();
      game.__gdPlaywrightEventWaiters?.delete(id);
    },
    events: (/** @type {Query} */ query) =>
      (game.godotEvents ?? []).filter((record) => matches(record, query)),
    published: () => ({
      elements: game.godotElements ?? {},
      viewport: game.godotElementsViewport ?? null,
      state: game.godotTestState ?? {},
    }),
  };
}
