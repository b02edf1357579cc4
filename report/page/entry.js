// One test: its line in a list, and all that is known of it below that line.

/** @import { Attached, Entry, Excerpt, Finding, Located } from "./data.js" */
/** @import { Child } from "./dom.js" */

import { duration, foldable, make, paged } from "./dom.js";
import { ABSENT, Viewer } from "./viewer.js";

export const STATES = {
  failed: "Failed",
  flaky: "Flaky",
  warning: "Warning",
  not_run: "Not run",
  skipped: "Skipped",
  passed: "Passed",
};
const FIRST_FINDINGS = 5;
const OPEN_FRAMES = 8;

/** @param {{ file: string, line: number }} place */
function placeText({ file, line }) {
  return line ? `${file}:${line}` : file;
}

/** @type {(place: Located, excerpts: Excerpt[]) => Child} */
function sourceLines({ excerpt, line }, excerpts) {
  if (excerpt === null) return false;
  const { first_line, lines } = excerpts[excerpt];
  const rows = lines.map((text, index) => {
    const number = first_line + index;
    const row = make(number === line ? "mark" : "span", "", text);
    row.dataset.line = String(number);
    return row;
  });
  return make("pre", "source", make("code", "", ...rows));
}

/** @type {(frame: Located, excerpts: Excerpt[]) => Node} */
function stackFrame(frame, excerpts) {
  const heading = [make("span", "", frame.label), " ", make("span", "faint", placeText(frame))];
  if (frame.excerpt === null) return make("div", "call", ...heading);
  return foldable("call", heading, () => [sourceLines(frame, excerpts)]);
}

/** Colours the lines of a diff. A message that only has a list with dashes is left alone. */
function messageLines(/** @type {string} */ message) {
  if (!/^\s*\+ /m.test(message) || !/^\s*- /m.test(message)) return [message];
  return message.split(/(?<=\n)/).map((line) => {
    const sign = /^\s*([+-]) /.exec(line)?.[1];
    return sign ? make("span", sign === "+" ? "added" : "removed", line) : line;
  });
}

/** @type {(finding: Finding, excerpts: Excerpt[]) => Node} */
function findingBlock({ is_warning, kind, message, place, stack }, excerpts) {
  const words = [is_warning && "warning", kind !== "unknown" && kind.replaceAll("_", " ")];
  const lacksSource = place.line > 0 && place.excerpt === null;
  return make(
    "div",
    is_warning ? "finding warning" : "finding failed",
    make(
      "p",
      "where",
      make("b", "", words.filter(Boolean).join(": ") || "failure"),
      make("code", "", placeText(place)),
      lacksSource && make("span", "faint", "source not available"),
    ),
    make("pre", "message", ...messageLines(message)),
    sourceLines(place, excerpts),
    stack.length > 0 &&
      foldable(
        "part",
        ["Stack"],
        () => [paged(stack, 50, (frame) => stackFrame(frame, excerpts))],
        stack.length <= OPEN_FRAMES,
      ),
  );
}

/** The files of a comparison go together. Two comparisons may have one name. */
function grouped(/** @type {Attached[]} */ files) {
  /** @type {Attached[][]} */
  const groups = [];
  for (const file of files) {
    const joins = (/** @type {Attached} */ other) =>
      other.name === file.name && other.role !== file.role && other.role !== "other";
    const group = file.role !== "other" && groups.findLast((group) => group.every(joins));
    if (group) group.push(file);
    else groups.push([file]);
  }
  return groups;
}

/** @param {Attached[]} files */
function attachmentBlocks(files) {
  const groups = grouped(files);
  const isShown = (/** @type {Attached[]} */ group) => group.some((file) => file.picture);
  const listed = groups.filter((group) => !isShown(group)).flat();
  const line = (/** @type {Attached} */ { name, role, path, absent }) =>
    make(
      "li",
      "",
      make("b", "", role === "other" ? name : `${name} (${role})`),
      make("code", "", path),
      absent && make("span", "absent", ABSENT[absent]),
    );
  return [
    groups.some(isShown) &&
      paged(groups.filter(isShown), FIRST_FINDINGS, (group) => new Viewer(group).element),
    listed.length > 0 && make("ul", "files", ...listed.map(line)),
  ];
}

/** @type {(entry: Entry, excerpts: Excerpt[]) => Child[]} */
function entryContent(entry, excerpts) {
  const { findings = [], findings_left_out, output, retries } = entry;
  const facts = [
    entry.outside_tests && "Outside any test",
    placeText(entry),
    retries && `${retries + 1} attempts, of which this is the last`,
  ].filter(Boolean);
  const isSkip = entry.state === "skipped" || entry.state === "not_run";
  const leftOut = (/** @type {string} */ what) =>
    make("p", "absent", `Left out, to keep this page small: ${what}.`);
  return [
    facts.length > 0 && make("p", "faint", facts.join(" · ")),
    entry.summary && (isSkip || findings.length === 0) && make("pre", "message", entry.summary),
    findings.length > 0 && paged(findings, FIRST_FINDINGS, (it) => findingBlock(it, excerpts)),
    !!findings_left_out && leftOut(`${findings_left_out} of its failures and warnings`),
    ...attachmentBlocks(entry.attachments ?? []),
    output && foldable("part", ["Output"], () => [make("pre", "output", output)], true),
    entry.output_left_out && leftOut("its output"),
  ];
}

/** @type {(entry: Entry, excerpts: Excerpt[], open?: boolean) => HTMLElement} */
export function entryBlock(entry, excerpts, open = false) {
  const heading = [
    make("span", "state", entry.crashed ? "Crashed" : STATES[entry.state]),
    make("span", "id", entry.id),
    entry.warned && entry.state !== "warning" && make("span", "state warning", "Warning"),
    make("span", "gist", entry.summary),
    entry.ms > 0 && make("span", "time", duration(entry.ms)),
  ];
  return foldable(`entry ${entry.state}`, heading, () => entryContent(entry, excerpts), open);
}
