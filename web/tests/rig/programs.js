// The real binaries, the real engine, and scratch folders for them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const EXAMPLE = join(ROOT, "examples/web-game");
const BINARIES = resolve(
  ROOT,
  process.env.CARGO_TARGET_DIR ?? "target",
  process.env.WEB_PROFILE ?? "debug",
);
export const GDEXTEST = join(BINARIES, "gdextest");
export const CLI = join(BINARIES, "gd-playwright-cli");
export const { GODOT, WEB_TEMPLATE } = process.env;
export const ENGINE = ["--godot", GODOT, "--template", WEB_TEMPLATE];

for (const [name, path] of Object.entries({ GODOT, WEB_TEMPLATE, GDEXTEST, CLI })) {
  assert.ok(path && existsSync(path), `${name} is missing: run web/test`);
}

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill()));

/** With no port allowed, discovery can never reach a browser that a test did not start. */
const ENVIRONMENT = {
  ...process.env,
  GDPW_CDP: "",
  GDPW_PORT: "",
  GDPW_ONLY_PORTS: "0",
  GITHUB_ACTIONS: "",
};

export function start(program, args, { env, input, ...options } = {}) {
  const child = spawn(program, args.map(String), { env: { ...ENVIRONMENT, ...env }, ...options });
  running.add(child);
  child.stdin.end(input);
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
  }
  const done = once(child, "close").then(([code]) => {
    running.delete(child);
    return { code, ...printed };
  });
  async function says(name, pattern) {
    while (!pattern.test(printed[name])) {
      const ended = await Promise.race([once(child[name], "data").then(() => null), done]);
      assert.ok(
        !ended || pattern.test(printed[name]),
        `it ended without ${pattern}: ${printed.stderr}`,
      );
    }
    return printed[name].match(pattern);
  }
  return { child, done, says };
}

export const run = (...given) => start(...given).done;

export async function succeed(...given) {
  const result = await run(...given);
  assert.equal(result.code, 0, result.stdout + result.stderr);
  return result;
}

export function assertFails({ code, stdout, stderr }, expected, pattern) {
  assert.match(stderr, pattern);
  assert.equal(code, expected, stdout + stderr);
}

/** Its name has a space and an accent, as users' folders do. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "gdextest wéb "));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  write(folder, files);
  return folder;
}

export function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Runs the engine with a home of its own, so that the editor's settings stay the developer's. */
export function godot(folder, ...args) {
  const home = scratch();
  const env = { HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home };
  return run(GODOT, ["--headless", "--path", folder, ...args], { env, timeout: 120_000 });
}

export async function serve(args, options) {
  const server = start(GDEXTEST, ["web", "serve", "--port", "0", ...args], options);
  const [url] = await server.says("stdout", /http:\S+\//);
  return { url, stop: () => server.child.kill() };
}

/** Exports the lab game. All test files share the project, and so its cached import and export. */
export async function exportLab(preset = "Web diagnostics") {
  const cwd = join(ROOT, "target/web-tests/lab");
  for (const path of ["addons", "project.godot"])
    rmSync(join(cwd, path), { recursive: true, force: true });
  cpSync(join(ROOT, "web/tests/lab"), cwd, { recursive: true });
  cpSync(join(EXAMPLE, "game/export_presets.cfg"), join(cwd, "export_presets.cfg"));
  write(cwd, { ".gdextest.toml": "[gdextest.web]\nrelease = true\n" });
  await succeed(GDEXTEST, ["web", "install"], { cwd });
  const out = scratch();
  await succeed(GDEXTEST, ["web", "export", "--preset", preset, "--out", out, ...ENGINE], { cwd });
  return out;
}
