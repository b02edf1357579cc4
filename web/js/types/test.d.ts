import type { Expect, LaunchOptions, Page, TestType, test as base } from "@playwright/test";
import type * as helpers from "./index.js";

type OnPage<Helper> = Helper extends (page: Page, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never;

/** The helpers, on a page where the game has started. */
export interface Game {
  page: Page;
  resolve: OnPage<typeof helpers.resolveElement>;
  click: OnPage<typeof helpers.clickElement>;
  drag: OnPage<typeof helpers.dragElement>;
  waitForEvent: OnPage<typeof helpers.waitForGodotEvent>;
  state(namespace: string): Promise<Record<string, unknown> | undefined>;
  events(): Promise<helpers.GodotEvent[]>;
}

export interface GodotFixtures {
  game: Game;
  /** The page that `game` opens, relative to `baseURL`. */
  gamePath: string;
  /** Let a test pass though a GDScript error or an uncaught exception came up. */
  allowGodotErrors: boolean;
}

type Matcher<Arguments extends unknown[]> = (
  page: Page,
  ...rest: [...Arguments, options?: { timeout?: number }]
) => Promise<{ pass: boolean; message: () => string }>;

export type GodotMatchers = {
  /** The namespace holds at least these fields, as with `toMatchObject`. */
  toHaveGodotState: Matcher<[namespace: string, fields?: Record<string, unknown>]>;
  /** The buffer holds such an event. */
  toHaveGodotEvent: Matcher<[name: string, filters?: Record<string, unknown>]>;
  /** The element is published and visible. */
  toShowGodotElement: Matcher<[key: string]>;
};

export const test: typeof base extends TestType<infer Test, infer Worker>
  ? TestType<Test & GodotFixtures, Worker>
  : never;

export const expect: Expect<GodotMatchers>;

/** For `use.launchOptions`: the system's Chromium, if there is one, with WebGL in software. */
export function chromiumOptions(): LaunchOptions & { args: string[] };
