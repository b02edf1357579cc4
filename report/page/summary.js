// What stands below the verdict: the shares of the results, what the run was made on, and remarks.

/** @import { Data, Entry } from "./data.js" */

import { duration, make, nodes } from "./dom.js";
import { STATES } from "./entry.js";

/** @param {Entry[]} entries */
function shares(entries) {
  const parts = Object.keys(STATES).map((state) => {
    const number = entries.filter((entry) => entry.state === state).length;
    const part = make("span", state);
    part.style.flexGrow = String(number);
    return number > 0 && part;
  });
  return make("div", "shares", ...parts);
}

/** @param {Data} data */
function runFacts({ run, entries }) {
  const ms = entries.reduce((sum, entry) => sum + entry.ms, 0);
  const pin = run?.engine.pinned ? "pinned" : "unpinned";
  const facts = {
    Engine: run?.engine.version && `Godot ${run.engine.version}, ${pin}`,
    Renderer: run?.renderer,
    "Time in tests": ms > 0 && duration(ms),
    Seed: run && String(run.seed),
    Shuffle: run?.shuffle != null && String(run.shuffle),
    gdextest: run?.runtime,
  };
  const rows = Object.entries(facts).map(
    ([name, value]) => value && make("div", "", make("dt", "", name), make("dd", "", value)),
  );
  return make("dl", "", ...rows);
}

/** @param {Data} data */
export function runSummary(data) {
  const leftOut = data.left_out.length > 0 && `Not in this page: ${data.left_out.join(", ")}.`;
  const remarks = [...data.remarks, leftOut].map((text) => text && make("p", "remark", text));
  return nodes([shares(data.entries), runFacts(data), ...remarks]);
}
