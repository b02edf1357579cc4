// `gdextest web export`, `serve` and `test`, on a copy of the example. Its tests build on each other.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  ENGINE,
  EXAMPLE,
  GDEXTEST,
  GODOT,
  ROOT,
  WEB_TEMPLATE,
  assertFails,
  run,
  scratch,
  serve,
  succeed,
  write,
} from "./rig/programs.js";

const cwd = scratch();
const web = (command, ...args) => run(GDEXTEST, ["web", command, ...ENGINE, ...args], { cwd });
const read = (path) => readFileSync(join(cwd, path), "utf8");
const usersFiles = () =>
  readdirSync(join(cwd, "game"), { recursive: true }).map((path) => [
    path,
    statSync(join(cwd, "game", path)).mtimeMs,
  ]);

function playwright(tests, ...args) {
  write(cwd, { "tests/a.spec.js": `import { expect, test } from "@gdextest/web/test";\n${tests}` });
  return web(
    "test",
    "--json",
    "out.json",
    "--junit",
    "out.xml",
    "--html",
    "out.html",
    "--",
    ...args,
  );
}

before(() => {
  for (const path of [".gdextest.toml", "package.json", "playwright.config.js", "game"]) {
    cpSync(join(EXAMPLE, path), join(cwd, path), {
      recursive: true,
      filter: (from) => !/addons|\.godot\/|\/\.godot$/.test(from),
    });
  }
  cpSync(join(ROOT, "web/addon"), join(cwd, "game/addons/gdextest_web"), { recursive: true });
  symlinkSync(join(ROOT, "web/node_modules"), join(cwd, "node_modules"));
  // As Notepad saves it.
  write(cwd, {
    "game/export_presets.cfg": `\uFEFF${read("game/export_presets.cfg").replaceAll("\n", "\r\n")}`,
  });
});

test("export leaves the user's tree alone, and runs again only after a change", async () => {
  const untouched = usersFiles();
  assert.match((await web("export")).stderr, /exporting the preset `Web diagnostics` for release/);
  assert.deepEqual(usersFiles(), untouched);
  write(cwd, { "game/menu.spec.js": "" });
  const { code, stdout, stderr } = await web("export");
  assert.deepEqual([code, stderr], [0, "gdextest: the export is up to date\n"]);
  // A native library may import some of the assets.
  write(cwd, { "game/bin/importer.so": "rebuilt" });
  assert.match((await web("export")).stderr, /exporting/);
  rmSync(join(stdout.trim(), "index.wasm"));
  assert.match((await web("export", "--out", "site")).stderr, /exporting/);
  assert.ok(existsSync(join(cwd, "site/index.wasm")));
  assertFails(
    await web("export", "--out", "game"),
    2,
    /holds files that gdextest did not put there/,
  );
});

test("serve gives the export and nothing else", async (t) => {
  symlinkSync(join(cwd, "package.json"), join(cwd, "site/link.json"));
  const server = await serve(["--dir", join(cwd, "site")]);
  t.after(server.stop);
  const ask = async (path, options) =>
    (await once(request(server.url, { path, ...options }).end(), "response"))[0].resume();
  const { headers } = await ask("/index.wasm?v=1", { method: "HEAD" });
  const names = ["content-type", "cross-origin-opener-policy", "cross-origin-embedder-policy"];
  assert.deepEqual(
    names.map((name) => headers[name]),
    ["application/wasm", "same-origin", "require-corp"],
  );
  assert.equal(await (await fetch(server.url)).text(), read("site/index.html"));
  for (const path of [
    "/../package.json",
    "/%2e%2e/package.json",
    "/..%5cpackage.json",
    `/${encodeURI(cwd)}/package.json`,
    "/link.json",
    "/.gitignore",
  ]) {
    assert.equal((await ask(path)).statusCode, 404, path);
  }
  assert.equal((await ask("/", { method: "POST" })).statusCode, 405);
  assert.equal((await ask("/", { headers: { host: "game.invalid" } })).statusCode, 403);
  assertFails(
    await web("serve", "--dir", "site", "--port", new URL(server.url).port),
    2,
    /cannot listen on port/,
  );
  assertFails(await web("serve", "--dir", "game"), 2, /holds no index.html/);
});

test("each way to fail is red in the console, JSON and JUnit, with its evidence", async () => {
  const { code, stdout, stderr } = await playwright(`
    test.describe("game", () => {
      test("wrong state", async ({ game, page }) => {
        await game.click("start_button", { confirm: "round_started" });
        await expect(page).toHaveGodotEvent("round_started");
        const soft = expect.configure({ soft: true, timeout: 100 });
        await soft(page).toHaveGodotState("round", { crates: 9 });
        await soft(page).toHaveGodotEvent("round_started", { level: 2 });
        await soft(page).toShowGodotElement("start_button");
      });
    });
    test("no game", ({ page }) => expect(page).not.toShowGodotElement("a", { timeout: 50 }));
    test("script error", ({ page }) => page.evaluate(() => console.error("SCRIPT ERROR: oops")));
    test("passes", () => expect(1).toBe(1));
    test("skips", () => test.skip(true, "not today"));
    test("should fail", () => test.fail());
    test.describe(() => {
      test.describe.configure({ retries: 1 });
      test("flaky", ({}, info) => expect(info.retry).toBe(1));
    });
    test("dies", () => process.exit(3));`);
  assert.equal(code, 1, stdout + stderr);
  assert.match(stdout, /\[ {2}FAILED {2}\] a\.spec\.js\.game > wrong state/);
  const { totals, results, run: about } = JSON.parse(read("out.json"));
  assert.deepEqual(totals, { pass: 2, fail: 5, skip: 1, crashed: 0 });
  assert.equal(about.complete, true);
  const named = Object.fromEntries(results.map((result) => [result.name, result]));
  assert.deepEqual([named.flaky.flaky, named.skips.reason], [true, "not today"]);
  assert.match(named["no game"].failures[0].message, /a page with no game/);
  assert.match(named["script error"].failures[0].message, /oops/);
  const { failures, output } = named["game > wrong state"];
  assert.deepEqual(
    failures.map(({ file, line }) => `${file}:${line}`),
    [8, 9, 10].map((line) => `tests/a.spec.js:${line}`),
  );
  const attached = (name) =>
    readFileSync(output.match(new RegExp(`ATTACHMENT\\|(.*godot-${name}.*)\\]\\]`))[1]);
  assert.equal(attached("screenshot").toString("latin1", 1, 4), "PNG");
  assert.equal(JSON.parse(attached("elements")).elements.crate.visible, true);
  assert.equal(JSON.parse(attached("events"))[0].event, "round_started");
  assert.match(read("out.xml"), /failures="5"/);
});

test("Playwright's pictures and traces become attachments, and the page holds the pictures", async () => {
  const tests = (color) => `
    test("looks", async ({ page }, info) => {
      await page.setContent('<body style="background: ${color}">');
      await info.attach("my-actual.png", { body: await page.screenshot(), contentType: "image/png" });
      await expect(page).toHaveScreenshot("menu.png", { timeout: 5000 });
    });`;
  assert.equal((await playwright(tests("red"), "--update-snapshots")).code, 0);
  const { code, stdout } = await playwright(tests("blue"), "--trace=on");
  assert.equal(code, 1);
  const { attachments } = JSON.parse(read("out.json")).results[0];
  const labels = attachments.map(({ name, role = "other" }) => `${name} ${role}`);
  const wanted = ["menu expected", "menu actual", "menu difference", "my-actual.png other"];
  for (const label of [...wanted, "godot-screenshot other", "trace other"]) {
    assert.ok(labels.includes(label), `${label} is not among ${labels}`);
  }
  const [xml, html] = [read("out.xml"), read("out.html")];
  for (const { path, content_type } of attachments) {
    const isHeld = html.includes(readFileSync(join(cwd, path)).toString("base64"));
    assert.equal(isHeld, content_type === "image/png", path);
    assert.equal(xml.split(`${path}]]`).length, 2, path);
    assert.ok(stdout.includes(`: ${path}\n`), path);
  }
  assert.doesNotMatch(stdout, /ATTACHMENT/);
});

test("a run with no verdict is an error, and leaves no earlier report", async () => {
  const passing = 'test("a", () => expect(1).toBe(1));';
  assert.equal((await playwright(passing)).code, 0);
  assertFails(await playwright("", "--pass-with-no-tests"), 2, /Playwright ran no test/);
  assert.equal(existsSync(join(cwd, "out.json")), false);
  assertFails(await playwright('test.skip("a", () => {});'), 2, /Playwright ran no test/);
  assertFails(await playwright("this is no JavaScript"), 2, /ran no test[^]*SyntaxError/);
  assertFails(
    await playwright(`${passing} process.exit(0);`),
    2,
    /exited with code 0, and left no report/,
  );
  assertFails(
    await playwright(`${passing} process.kill(process.pid, "SIGKILL");`),
    2,
    /crashed \(SIGKILL.*no report/,
  );
  const config = read(".gdextest.toml");
  write(cwd, { ".gdextest.toml": `${config}timeout_ms = 500\n` });
  assertFails(await playwright("for (;;);"), 2, /Playwright hung/);
  write(cwd, { ".gdextest.toml": config });
});

test("an error outside the tests fails a run whose tests passed", async () => {
  write(cwd, {
    "teardown.js": 'export default () => { throw new Error("in teardown"); };',
    "other.config.js": 'export default { testDir: "tests", globalTeardown: "./teardown.js" };',
  });
  const { code, stdout } = await playwright(
    'test("a", () => expect(1).toBe(1));',
    "--config",
    "other.config.js",
  );
  assert.match(stdout, /\(run\)\.shutdown[^]*in teardown/);
  assert.equal(code, 1);
});

test("the pinned engine exports with its own templates, and with an extension from outside the project", async () => {
  const release = "mirror/4.99-stable/Godot_v4.99-stable_";
  const engine = `linux.${process.arch === "arm64" ? "arm64" : "x86_64"}`;
  const project = scratch({
    ".gdextest.toml": '[gdextest.engine]\nversion = "4.99"\n[gdextest.web]\nproject = "game"\n',
    "game/project.godot": "config_version=5\n",
    "game/export_presets.cfg": read("game/export_presets.cfg").replaceAll(
      "extensions_support=false",
      "extensions_support=true",
    ),
    "game/a.gdextension":
      '[configuration]\nentry_symbol="a"\ncompatibility_minimum=4.5\n[libraries]\nweb="res://../target/a.wasm"\n',
    "target/a.wasm": "side module",
    [`Godot_v4.99-stable_${engine}`]: `#!/bin/sh\nexec '${GODOT}' "$@"\n`,
    "templates/version.txt": "4.99.stable",
    "mirror/4.99-stable/SHA512-SUMS.txt": "",
  });
  cpSync(WEB_TEMPLATE, join(project, "templates/web_dlink_nothreads_debug.zip"));
  for (const [name, content] of [
    [`${engine}.zip`, `Godot_v4.99-stable_${engine}`],
    ["export_templates.tpz", "templates"],
  ]) {
    await succeed("python3", ["-m", "zipfile", "-c", release + name, content], { cwd: project });
    const sum = createHash("sha512")
      .update(readFileSync(join(project, release + name)))
      .digest("hex");
    appendFileSync(
      join(project, "mirror/4.99-stable/SHA512-SUMS.txt"),
      `${sum}  Godot_v4.99-stable_${name}\n`,
    );
  }
  const env = {
    GDEXTEST_MIRROR: pathToFileURL(join(project, "mirror")).href,
    GDEXTEST_CACHE_DIR: join(project, "cache"),
  };
  const args = ["web", "export", "--offline", "--preset", "Web"];
  const { stdout } = await succeed(GDEXTEST, args, { cwd: project, env });
  assert.equal(readFileSync(join(stdout.trim(), "a.wasm"), "utf8"), "side module");
  assertFails(
    await run(GDEXTEST, [...args, "--release"], { cwd: project, env }),
    2,
    /no export template at .*web_dlink_nothreads_release\.zip/,
  );

  rmSync(join(project, "game"), { recursive: true });
  write(project, { "game/project.godot": "config_version=5\n", "game/a.gd": "extends Node\n" });
  const bare = await succeed(GDEXTEST, ["web", "export", ...ENGINE], { cwd: project });
  assert.match(bare.stderr, /the preset `gdextest default` for debug/);
});

test("an export that fails is an error, and no earlier one stands in for it", async () => {
  assertFails(
    await web("export", "--preset", "Linux"),
    2,
    /no web preset is named `Linux`; there are: Web, Web diagnostics/,
  );
  assertFails(
    await run(GDEXTEST, ["web", "export", "--godot", GODOT], { cwd }),
    2,
    /comes with no export templates/,
  );
  assertFails(await web("export", "--template", "package.json"), 2, /the export failed/);
  appendFileSync(join(cwd, "game/main.gd"), "\nfunc (\n");
  assertFails(await playwright('test("a", () => {});'), 2, /found errors in scripts[^]*main\.gd/);
  rmSync(join(cwd, "node_modules"));
  assertFails(await web("test"), 2, /found no node_modules\/@playwright\/test/);
});
