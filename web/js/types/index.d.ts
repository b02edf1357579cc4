import type { Page } from "@playwright/test";

/** An element's centre and size, in page pixels. */
export interface GodotElement {
  key: string;
  x: number;
  y: number;
  w: number;
  h: number;
  visible: boolean;
}

export interface GodotEvent {
  event: string;
  /** Milliseconds since the engine started. */
  timestamp: number;
  data: Record<string, unknown>;
  /** Counts up from 1. The gd-playwright addon leaves it out. */
  seq?: number;
}

export interface ResolveOptions {
  /** Take the element as it is, though hidden, covered or disabled. */
  force?: boolean;
  /** How long to wait for the element to be actionable. 5000 by default. */
  timeoutMs?: number;
}

export interface EventOptions {
  /** Top-level fields of the event's data, compared as text. */
  filters?: Record<string, unknown>;
  /** 5000 by default. */
  timeoutMs?: number;
}

export interface ActionOptions extends ResolveOptions {
  /** The event that shows that the game took the action. */
  confirm?: string | ({ eventName: string } & EventOptions) | null | false;
  /** Further attempts. A late confirmation can make one repeat the action. */
  retries?: number;
  retryDelayMs?: number;
}

export interface Point {
  x: number;
  y: number;
}

export interface DragOptions extends ActionOptions {
  /** In page pixels. */
  to?: Point;
  toKey?: string;
  /** Mouse moves between the press and the release. 10 by default. */
  steps?: number;
}

export function resolveElement(
  page: Page,
  key: string,
  options?: ResolveOptions,
): Promise<GodotElement>;

/** The next matching event. Call it before the action, and await it after. */
export function waitForGodotEvent(
  page: Page,
  name: string,
  options?: EventOptions,
): Promise<GodotEvent>;

export function clickElement(
  page: Page,
  key: string,
  options?: ActionOptions,
): Promise<{ element: GodotElement; event: GodotEvent | null }>;

export function dragElement(
  page: Page,
  key: string,
  options: DragOptions,
): Promise<{ from: GodotElement; to: Point | GodotElement; event: GodotEvent | null }>;
