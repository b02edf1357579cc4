// Lays the page out: the search, and below it either its matches or the whole run, failures first.

/** @import { Data, Entry } from "./data.js" */

import { button, make, nodes, paged } from "./dom.js";
import { STATES, entryBlock } from "./entry.js";
import { runSummary } from "./summary.js";

const OPEN_FAILURES = 10;
const FIRST_ROWS = 50;
const SLOWEST = 10;

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {(entry: Entry, state: string) => boolean} */
const isIn = (entry, state) => (state === "warning" ? !!entry.warned : entry.state === state);

/** @type {(title: string, entries: Entry[], open?: number, first?: number) => HTMLElement | false} */
function section(title, entries, open = 0, first = FIRST_ROWS) {
  const heading = make("h2", "", title, " ", make("span", "faint", String(entries.length)));
  const list = paged(entries, first, (it, index) => entryBlock(it, data.excerpts, index < open));
  return entries.length > 0 && make("section", "", heading, list);
}

function slowest() {
  const timed = data.entries.filter((entry) => entry.ms > 0).sort((a, b) => b.ms - a.ms);
  const rows = timed.slice(0, SLOWEST).map((entry) => {
    const row = entryBlock(entry, data.excerpts);
    row.style.setProperty("--share", `${(100 * entry.ms) / timed[0].ms}%`);
    return row;
  });
  const list = make("div", "list", ...rows);
  return rows.length > 0 && make("section", "slowest", make("h2", "", "Slowest tests"), list);
}

function overview() {
  const those = (/** @type {string} */ state) => data.entries.filter((it) => isIn(it, state));
  const warned = those("warning").filter((entry) => entry.state !== "failed");
  const sections = [
    section("Failures", those("failed"), OPEN_FAILURES),
    section("Flaky", those("flaky"), 0, SLOWEST),
    section("Warnings", warned, 0, SLOWEST),
    slowest(),
    section("Not run", those("not_run"), 0, SLOWEST),
    section("Skipped", those("skipped"), 0, SLOWEST),
    section("Passed", those("passed"), 0, SLOWEST),
  ];
  return make("div", "", ...sections);
}

/** @type {Map<Entry, string>} */
const searchTexts = new Map();

/** @param {Entry} entry */
function searchText(entry) {
  let text = searchTexts.get(entry);
  if (text === undefined) {
    const findings = (entry.findings ?? []).flatMap((it) => [it.message, it.place.file]);
    const attached = (entry.attachments ?? []).map((file) => file.name);
    const parts = [entry.id, entry.file, entry.summary, entry.output, ...findings, ...attached];
    text = parts.join("\n").toLowerCase();
    searchTexts.set(entry, text);
  }
  return text;
}

/** @type {(words: string[], state: string) => HTMLElement} */
function matches(words, state) {
  const found = data.entries.filter(
    (entry) =>
      (!state || isIn(entry, state)) && words.every((word) => searchText(entry).includes(word)),
  );
  const open = found.length === 1 ? 1 : 0;
  return section("Matches", found, open) || make("p", "nothing", "No test matches.");
}

function showPage() {
  // The address holds the search, so that a link can lead to one test.
  const linked = new URLSearchParams(location.hash.slice(1));
  let state = linked.get("state") ?? "";
  const input = make("input", "");
  Object.assign(input, { type: "search", value: linked.get("search") ?? "", ariaLabel: "Search" });
  input.placeholder = "Search names, files, messages and output";
  const filters = Object.entries(STATES).flatMap(([name, label]) => {
    const number = data.entries.filter((entry) => isIn(entry, name)).length;
    const filter = button(() => search(name === state ? "" : name), `${label} ${number}`);
    filter.className = filter.value = name;
    return number > 0 ? [filter] : [];
  });
  const [whole, found] = [overview(), make("div", "")];

  function showMatches() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isSearch = words.length > 0 || state !== "";
    filters.forEach((filter) => (filter.ariaPressed = `${filter.value === state}`));
    whole.hidden = isSearch;
    found.replaceChildren(...nodes([isSearch && matches(words, state)]));
  }

  /** @param {string} chosen */
  function search(chosen) {
    state = chosen;
    showMatches();
    scrollTo(0, Math.min(scrollY, document.querySelector("main")?.offsetTop ?? 0));
    const given = Object.entries({ search: input.value, state }).filter(([, value]) => value);
    history.replaceState(null, "", `#${new URLSearchParams(given)}`);
  }

  input.addEventListener("input", () => search(state));
  addEventListener("hashchange", () => location.reload());
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.select();
  });
  showMatches();
  document.querySelector("header")?.append(...runSummary(data));
  const bar = make("nav", "", input, ...filters);
  document.querySelector("main")?.replaceChildren(bar, whole, found);
}

showPage();
