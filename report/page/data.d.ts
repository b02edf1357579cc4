// What report/src/html writes into the page.

export interface Data {
  run: Run | null;
  remarks: string[];
  left_out: string[];
  entries: Entry[];
  excerpts: Excerpt[];
}

export interface Run {
  engine: { version: string; pinned: boolean };
  runtime: string;
  renderer?: string;
  seed: number;
  shuffle: number | null;
}

export type State = "failed" | "flaky" | "warning" | "not_run" | "skipped" | "passed";

export interface Entry {
  id: string;
  state: State;
  ms: number;
  file: string;
  line: number;
  outside_tests?: boolean;
  crashed?: boolean;
  retries?: number;
  summary?: string;
  warned?: boolean;
  findings?: Finding[];
  findings_left_out?: number;
  output?: string;
  output_left_out?: boolean;
  attachments?: Attached[];
}

export interface Finding {
  is_warning: boolean;
  kind: string;
  message: string;
  place: Located;
  stack: Located[];
}

export interface Located {
  label: string;
  file: string;
  line: number;
  excerpt: number | null;
}

export interface Excerpt {
  first_line: number;
  lines: string[];
}

export interface Attached {
  name: string;
  role: "expected" | "actual" | "difference" | "other";
  path: string;
  picture?: { index: number; width: number; height: number };
  absent?: "missing" | "outside" | "unreadable" | "too_large" | "no_picture" | "no_room";
}
