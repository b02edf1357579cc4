import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** @type {typeof import("../types/test.js").chromiumOptions} */
export function chromiumOptions() {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return {
    executablePath: process.env.GDEXTEST_CHROMIUM || candidates.find((path) => existsSync(path)),
    // Godot needs WebGL 2, and a CI machine has no GPU.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  };
}
