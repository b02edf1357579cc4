// Makes elements. A string only ever becomes a text node, so users' text stays text.

/** @typedef {Node | string | false | null | undefined} Child */

/** Control characters, and those that turn the text around them. */
const UNSEEN = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const CONTROL_PICTURES = 0x2400;

/** @param {string} text */
function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 32 ? String.fromCharCode(CONTROL_PICTURES + code) : `\\u{${code.toString(16)}}`;
  });
}

/** @param {Child[]} children */
export function nodes(children) {
  return children.flatMap((child) =>
    child ? [typeof child === "string" ? visible(child) : child] : [],
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...nodes(children));
  return element;
}

/** @type {(onClick: () => void, ...children: Child[]) => HTMLButtonElement} */
export function button(onClick, ...children) {
  const element = make("button", "", ...children);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * A `details` element, whose content is made only when it first opens.
 * @type {(className: string, heading: Child[], content: () => Child[], open?: boolean) => HTMLElement}
 */
export function foldable(className, heading, content, open = false) {
  const details = make("details", className, make("summary", "", ...heading));
  const fill = () => details.append(make("div", "content", ...content()));
  details.open = open;
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * Makes the first items, and more on request: thousands at once would take seconds.
 * @template Item
 * @param {Item[]} items
 * @param {number} first
 * @param {(item: Item, index: number) => Node} show
 */
export function paged(items, first, show) {
  const STEP = 200;
  let shown = 0;
  const more = button(() => add(STEP));
  const list = make("div", "list", more);
  more.className = "more";
  /** @param {number} number */
  function add(number) {
    for (const item of items.slice(shown, shown + number)) more.before(show(item, shown++));
    const left = items.length - shown;
    more.textContent = left > STEP ? `Show ${STEP} more of ${left}` : `Show ${left} more`;
    if (left === 0) more.remove();
  }
  add(first);
  return list;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}
