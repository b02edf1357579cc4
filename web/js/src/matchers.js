/** @import { ExpectMatcherState, Page } from "@playwright/test" */
/** @typedef {Awaited<ReturnType<typeof published>>} Published */

import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "@playwright/test";
import { fieldsOf, published } from "./published.js";

const POLL_MS = 25;

/**
 * Looks until the claim holds or, under `.not`, no longer does.
 * @param {ExpectMatcherState} state
 * @param {{ timeout?: number }} options
 * @param {string} claim
 * @param {() => Promise<Published>} look
 * @param {(seen: Published) => { pass: boolean, actual: unknown }} judge
 */
async function settle(state, { timeout = state.timeout }, claim, look, judge) {
  const deadline = timeout > 0 ? Date.now() + timeout : Infinity;
  for (;;) {
    const seen = await look();
    // A page with no game has no element or event either, and must not pass a `.not` for it.
    const { pass, actual } = seen.isGame ? judge(seen) : { pass: state.isNot, actual: undefined };
    if (pass !== state.isNot || Date.now() >= deadline) {
      const found = seen.isGame ? state.utils.printReceived(actual) : "a page with no game";
      const message = () =>
        `Expected the game ${state.isNot ? "not " : ""}to ${claim}\nReceived: ${found}`;
      return { pass, message };
    }
    await sleep(POLL_MS);
  }
}

/** @type {(actual: unknown, fields: Record<string, unknown>) => boolean} */
function holds(actual, fields) {
  try {
    expect(actual).toMatchObject(fields);
    return true;
  } catch {
    return false;
  }
}

export const matchers = {
  /** @this {ExpectMatcherState} @param {Page} page @param {string} namespace */
  toHaveGodotState(page, namespace, fields = {}, options = {}) {
    const claim = `have the state "${namespace}" with ${this.utils.printExpected(fields)}`;
    return settle(
      this,
      options,
      claim,
      () => published(page),
      ({ state }) => {
        const actual = Object.hasOwn(state, namespace) ? state[namespace] : undefined;
        return { pass: holds(actual, fields), actual };
      },
    );
  },

  /** @this {ExpectMatcherState} @param {Page} page @param {string} name */
  toHaveGodotEvent(page, name, filters = {}, options = {}) {
    const claim = `have emitted "${name}" with ${this.utils.printExpected(filters)}`;
    const look = () => published(page, { name, filters: fieldsOf(filters) });
    return settle(this, options, claim, look, ({ events }) => ({
      pass: events.length > 0,
      actual: events,
    }));
  },

  /** @this {ExpectMatcherState} @param {Page} page @param {string} key */
  toShowGodotElement(page, key, options = {}) {
    return settle(
      this,
      options,
      `show the element "${key}"`,
      () => published(page),
      ({ elements }) => ({
        pass: elements[key]?.visible === true,
        actual: elements[key],
      }),
    );
  },
};
