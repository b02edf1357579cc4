// The example game, played by piping generated scripts to `sh` and the real playwright-cli.

import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ORIGINAL_PAGE, freePort, host, launchOptions } from "./rig/browser.js";
import { CLI, ENGINE, EXAMPLE, ROOT, run, scratch, serve, succeed } from "./rig/programs.js";

let options, server;

before(async () => {
  server = await serve(ENGINE, { cwd: EXAMPLE });
  const port = await freePort();
  const browser = {
    browserName: "chromium",
    isolated: true,
    launchOptions: {
      ...launchOptions(`--remote-debugging-port=${port}`),
      headless: true,
      chromiumSandbox: false,
    },
    contextOptions: { viewport: { width: 640, height: 500 } },
  };
  const cwd = scratch({
    "config.json": JSON.stringify({ browser }),
    "bin/playwright-cli": '#!/bin/sh\nexec node "$PLAYWRIGHT" cli "$@"\n',
  });
  chmodSync(join(cwd, "bin/playwright-cli"), 0o755);
  const env = {
    PATH: join(cwd, "bin") + delimiter + process.env.PATH,
    PLAYWRIGHT: join(ROOT, "web/node_modules/playwright/cli.js"),
    PLAYWRIGHT_CLI_SESSION: `gdextest-${process.pid}`,
    GDPW_PORT: port,
  };
  options = { cwd, env };
  await succeed("playwright-cli", ["open", server.url, "--config", "config.json"], options);
});

after(async () => {
  server?.stop();
  if (options) await run("playwright-cli", ["close"], options);
});

const query = async (...args) => (await succeed(CLI, args, options)).stdout;
const pipe = async (...args) => run("sh", [], { ...options, input: await query(...args) });

async function play(...args) {
  const { code, stdout, stderr } = await pipe(...args);
  assert.equal(code, 0, stdout + stderr);
  return JSON.parse(stdout.match(/^### Result\n([^\n]*)/m)[1]);
}

test("a click, whose event the next command catches", { timeout: 90_000 }, async ({ signal }) => {
  while ((await run(CLI, ["status"], options)).code !== 0) await sleep(100, null, { signal });
  assert.deepEqual(await play("get", "start_button", "--script"), {
    action: "click",
    key: "start_button",
    attempt: 1,
    event: null,
  });
  assert.equal(
    JSON.parse(await query("wait", "round_started", "--after-input")).event,
    "round_started",
  );
  assert.equal(await query("list", "--visible"), "basket\nchest\ncrate\n");
});

test("a confirmed drag of a moving target", { timeout: 90_000 }, async ({ signal }) => {
  const first = await query("get", "crate");
  while ((await query("get", "crate")) === first) await sleep(50, null, { signal });
  const flags = "--to-key basket --expect-event crate_dropped --filter in_basket=true --retries 3";
  const { action, event } = await play("script", "drag", "crate", ...flags.split(" "));
  assert.deepEqual([action, event.data], ["drag", { in_basket: true }]);

  assert.equal(JSON.parse(await query("state")).test_state.round.crates, 1);
  const earlier = await run(
    CLI,
    ["wait", "round_started", "--after-input", "--timeout", 50],
    options,
  );
  assert.equal(earlier.code, 1, "an event from before the last input does not count");
});

test("retries, and a failure when they run out", async () => {
  const knock = ["script", "click", "chest", "--expect-event", "chest_opened"];
  const { code, stdout } = await pipe(...knock, "--timeout", 100);
  assert.match(
    stdout,
    /gd-playwright action failed: Timed out waiting for gd-playwright event: chest_opened/,
  );
  assert.notEqual(code, 0);
  const { attempt, event } = await play(...knock, "--retries", 5);
  assert.deepEqual([attempt, event.data], [2, { knocks: 3 }]);
});

test("keys and filters stay text in the shell and in JavaScript", async () => {
  const text = "'; touch a; '$(touch b)`touch c`\"\\\n${1}\u2028é";
  const extra = `<script>
    godotElements[${JSON.stringify(text)}] = godotElements.start;
    onclick = () => emit("echo", { text: ${JSON.stringify(text)} });
  </script>`;
  const { port } = await host({ "/": `${ORIGINAL_PAGE}<meta charset="utf-8">${extra}` });
  await succeed("playwright-cli", ["goto", `http://127.0.0.1:${port}/`], options);
  const { key, event } = await play(
    "script",
    "click",
    text,
    "--expect-event",
    "echo",
    "--filter",
    `text=${text}`,
  );
  assert.deepEqual([key, event.data], [text, { text }]);
  assert.deepEqual(
    ["a", "b", "c"].filter((name) => existsSync(join(options.cwd, name))),
    [],
  );
});
