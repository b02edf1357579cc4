/** @import { Query } from "../../js/src/wire.js" */
/** @import { GodotEvent } from "../../js/types/index.js" */

/**
 * What the CLI asks of a page. It sets no global and changes nothing that the game can see.
 * @param {ReturnType<typeof import("../../js/src/reader.js").gameReader>} reader
 */
export function queries(reader) {
  const { game } = reader;
  const ASSUMED_VIEWPORT = { width: 720, height: 1280 };

  return {
    presence() {
      if (reader.isGame()) return "game";
      if ("Engine" in game || document.readyState !== "complete") return "loading";
      return document.querySelector("iframe, frame") ? "frames" : "other";
    },

    locate: (/** @type {string[]} */ keys) => ({
      found: keys.map((key) => reader.locate(key, ASSUMED_VIEWPORT)),
      available: keys.every((key) => Object.hasOwn(game.godotElements ?? {}, key))
        ? []
        : Object.keys(game.godotElements ?? {}),
      frame: [game.innerWidth, game.innerHeight],
    }),

    elements: () => reader.published().elements,

    events: (/** @type {{ query: Query, last: number }} */ { query, last }) =>
      reader.events(query).slice(-last),

    state() {
      const { elements, viewport, state } = reader.published();
      const entries = Object.values(elements);
      const events = game.godotEvents ?? [];
      return {
        elements: {
          total: entries.length,
          visible: entries.filter((entry) => entry.visible).length,
        },
        viewport,
        event_count: events.length,
        test_state: state,
        latest_events: Object.fromEntries(events.map((record) => [record.event, record])),
      };
    },

    /**
     * Gives a function that waits for events and hands them over. They queue up between its calls,
     * apart from the game's buffer, so a trim loses none.
     * @param {{ query: Query, past: "none" | "all" | "input" }} request
     */
    subscribe({ query, past }) {
      const afterInput = game.__gdPlaywright?.seqAtInput;
      if (past === "input" && afterInput === undefined && reader.isGame()) {
        throw new Error("--after-input needs the gdextest addon; use --include-past with --since");
      }
      const isWanted = (/** @type {GodotEvent} */ { seq = 0 }) =>
        past === "all" || (past === "input" && seq > (afterInput ?? 0));
      const queue = { records: reader.events(query).filter(isWanted), wake() {} };
      listen(new WeakRef(queue), query);
      return async (/** @type {number} */ patienceMs) => {
        if (queue.records.length === 0) {
          let timer;
          await new Promise((wake) => {
            queue.wake = () => wake(null);
            timer = setTimeout(wake, patienceMs);
          });
          clearTimeout(timer);
        }
        return queue.records.splice(0);
      };
    },
  };

  /**
   * Only the connection holds the queue, so the listener goes soon after the CLI does.
   * @param {WeakRef<{ records: GodotEvent[], wake(): void }>} held
   * @param {Query} query
   */
  function listen(held, query) {
    game.addEventListener("godot-event", function add(fired) {
      const queue = held.deref();
      const record = /** @type {CustomEvent<GodotEvent>} */ (fired).detail;
      if (!queue) {
        game.removeEventListener("godot-event", add);
      } else if (reader.matches(record, query)) {
        queue.records.push(record);
        queue.wake();
      }
    });
  }
}
