import type { GodotEvent } from "../types/index.js";

export interface Entry {
  x: number;
  y: number;
  w: number;
  h: number;
  visible: boolean;
}

export interface Query {
  name?: string | null;
  filters: [string, unknown][];
  since?: number | null;
}

export type Outcome = { event: GodotEvent } | { failure: "timeout" | "canceled" | "gone" };

export interface Waiter {
  outcome: Promise<Outcome>;
  expireIn(ms: number): void;
  cancel(): void;
}

/** What an addon publishes. Each part exists only once there is something in it. */
export interface Globals {
  godotElements?: Record<string, Entry>;
  godotElementsViewport?: { width: number; height: number };
  godotEvents?: GodotEvent[];
  godotTestState?: Record<string, Record<string, unknown>>;
  __gdPlaywrightEventWaiters?: Map<string, Waiter>;
  /** Only the gdextest addon has this. */
  __gdPlaywright?: {
    canvas: HTMLCanvasElement | null;
    seqAtInput: number;
    obstacle(key: string): string;
  };
}

export interface Confirmation {
  query: Query & { name: string };
  timeoutMs: number;
  /** Whether the time counts from the release of the button, and not from before the press. */
  afterRelease?: boolean;
}

export interface Action {
  key: string;
  force: boolean;
  timeoutMs: number;
  confirm: Confirmation | null;
  retries: number;
  retryDelayMs: number;
  drag?: { to?: { x: number; y: number }; toKey?: string; steps: number };
}
