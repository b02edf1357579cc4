// The queries, on a page with only what gd-playwright's addon publishes. Other files use them on ours.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, beforeEach, describe, test } from "node:test";
import { chromium } from "@playwright/test";
import { ORIGINAL_PAGE, freePort, host, launch, launchOptions } from "./rig/browser.js";
import { CLI, GDEXTEST, assertFails, run, scratch } from "./rig/programs.js";

let browser, port, cli, startCli, page, site;

before(async () => {
  ({ browser, port, cli, startCli } = await launch());
  const pages = { "/": ORIGINAL_PAGE, "/loading": "<script>function Engine() {}</script>" };
  site = `http://127.0.0.1:${(await host(pages)).port}/`;
  page = await browser.newPage();
  await (await browser.newPage()).setContent("A newer tab, with no game");
});
beforeEach(() => page.goto(site));
after(() => browser?.close());

async function text(...args) {
  const { code, stdout, stderr } = await cli(...args);
  assert.equal(code, 0, stderr);
  return stdout;
}
const json = async (...args) => JSON.parse(await text(...args));
const emit = (...events) =>
  page.evaluate((all) => all.forEach((event) => window.emit(...event)), events);
const flood = (count) => emit(...Array.from({ length: count }, (_, n) => ["tick", { n }]));

/** Starts a command, and returns once it listens in the page. */
async function listening(...args) {
  await page.evaluate(() => {
    const add = window.addEventListener;
    window.listens = new Promise(
      (resolve) => (window.addEventListener = (...given) => resolve(add(...given))),
    );
  });
  const command = startCli(...args);
  await page.evaluate(() => window.listens);
  return command;
}

test("get", async () => {
  const start = { key: "start", x: 190, y: 420, w: 140, h: 36, visible: true };
  assert.equal(await text("get", "start"), "190 420\n");
  assert.equal(await text("get", "start", "hidden"), "start 190 420\n");
  assert.equal(await text("--force", "get", "hidden"), "60 70\n");
  assert.deepEqual(await json("get", "start", "--json", "--script"), start);
  assertFails(
    await cli("get", "hidden"),
    1,
    /^Error: element "hidden" is not visible \(use --force to get coordinates anyway\)\n$/,
  );
  const { code, stdout } = await cli("--json", "get", "start", "no");
  const errors = ['element "no" not found — available: hidden, start'];
  assert.deepEqual([code, JSON.parse(stdout)], [1, { ok: false, elements: [start], errors }]);

  await page.evaluate(() => (window.godotElements["é".repeat(300)] = {}));
  assertFails(await cli("get", "no"), 1, /available: hidden, start, é{185}\.\.\.\n/);
  await page.evaluate(() => delete window.godotElementsViewport);
  assert.equal(await text("get", "start"), "190 420\n");
});

test("list, status and state, which leave the page as it was", async () => {
  await emit(["a", { n: 1 }], ["a", { n: 2 }]);
  const globals = () => page.evaluate(() => Object.keys(window));
  const untouched = await globals();
  assert.equal(await text("list"), "hidden\nstart\n");
  assert.equal(await text("list", "--visible"), "start\n");
  assert.match(
    await text("list", "--filter=h", "--json"),
    /^{\n {2}"hidden": {\n {4}"x": 100\.0,[^}]*}\n}\n$/,
  );
  assert.equal(
    await text("status"),
    "connected: true\nelements: 2 (1 visible)\nevents: 2\nviewport: 720x1280\n",
  );
  const viewport = { width: 720, height: 1280 };
  const counts = { element_count: 2, visible_count: 1, event_count: 2 };
  assert.deepEqual(await json("--json", "status"), {
    connected: true,
    ready: true,
    ...counts,
    has_viewport: true,
    viewport,
  });
  assert.deepEqual(await json("state"), {
    elements: { total: 2, visible: 1 },
    viewport,
    event_count: 2,
    test_state: { menu: { route: "home" } },
    latest_events: { a: { event: "a", timestamp: 2, data: { n: 2 } } },
  });
  await json("wait", "a", "--include-past");
  assert.deepEqual(await globals(), untouched);
});

test("events filters first and cuts after", async () => {
  assert.deepEqual([await text("events"), await json("--json", "events")], ["no events\n", []]);
  await emit(["old", { none: null, list: [1, "b"], map: { k: true }, sum: "a=b" }]);
  await flood(150);
  const stamps = async (...args) =>
    (await json("--json", "events", ...args)).map(({ timestamp }) => timestamp);
  assert.equal((await stamps()).length, 100);
  assert.equal((await stamps("--last", 0)).length, 151);
  assert.deepEqual(await stamps("--name", "old"), [1]);
  assert.deepEqual(await stamps("--since", 149), [150, 151]);
  for (const filter of [
    "none=<nil>",
    "none=null",
    "list=[1 b]",
    "list=1,b",
    "map=map[k:true]",
    "sum=a=b",
  ]) {
    assert.deepEqual(await stamps("--filter", filter), [1], filter);
  }
  for (const filter of ["missing=undefined", "map=[object Object]"]) {
    assert.deepEqual(await stamps("--filter", filter), [], filter);
  }
  assert.deepEqual(await stamps("--filter", "sum=a=b", "--filter", "n=1"), []);
});

test("wait takes no past event unless asked, and none is lost to a trim", async () => {
  await flood(1000);
  const { code, stdout } = await cli("--json", "wait", "tick", "--timeout", 50);
  const error = {
    code: "operation_failed",
    message: 'timeout waiting for event "tick" after 50ms',
  };
  assert.deepEqual([code, JSON.parse(stdout)], [1, { ok: false, error }]);
  assert.equal((await json("wait", "tick", "--include-past", "--since", 10)).timestamp, 11);
  assertFails(await cli("wait", "tick", "--after-input"), 1, /needs the gdextest addon/);
  const waiting = await listening("wait", "tick", "--filter", "n=3");
  await flood(2000);
  assert.equal(JSON.parse((await waiting.done).stdout).timestamp, 1004);
});

test("watch loses nothing to trims or a reload, and Ctrl+C ends it", async () => {
  const watching = await listening("watch", "--name", "tick");
  await page.requestGC();
  await flood(2500);
  await watching.says("stdout", /\[2500\] .*\n/);
  await page.reload();
  await emit(["other"], ["tick", { n: "again" }]);
  await watching.says("stdout", /again/);
  watching.child.kill("SIGINT");
  const { code, stdout } = await watching.done;
  const lines = Array.from(
    { length: 2500 },
    (_, n) => `[${n + 1}] {"event":"tick","timestamp":${n + 1},"data":{"n":${n}}}`,
  );
  assert.deepEqual(stdout.trimEnd().split("\n").slice(0, -1), lines);
  assert.equal(code, 0);
});

test("a wait takes no past event from a game that was too busy to answer at first", async () => {
  await emit(["tick"]);
  await page.evaluate(
    () =>
      void setTimeout(() => {
        for (const end = Date.now() + 6500; Date.now() < end;);
      }),
  );
  assertFails(await cli("wait", "tick", "--timeout", 2000), 1, /timeout waiting/);
});

test("a wait fails when its page closes, or at Ctrl+C in JSON mode", async () => {
  const interrupted = await listening("--json", "wait", "never");
  interrupted.child.kill("SIGINT");
  assert.equal((await interrupted.done).code, 1);
  const waiting = await listening("wait", "never", "--timeout", 60_000);
  await page.close();
  assertFails(await waiting.done, 1, /lost the connection/);
  page = await browser.newPage();
});

test("usage, help and version", async () => {
  const { code, stdout } = await cli("--json", "watch");
  assert.deepEqual([code, JSON.parse(stdout).error.code], [1, "invalid_usage"]);
  assert.match(await text(), /^Usage: gd-playwright-cli /);
  assert.match((await json("--json", "help")).help, /script drag/);
  assert.equal(
    await text("--version"),
    `gd-playwright-cli version ${(await json("--build-info")).version}\n`,
  );
  for (const [line, message] of [
    ["click a --filter k=v", /--filter requires --expect-event/],
    ["click a --retries 1", /--retries requires --expect-event/],
    ["click a --retries -1", /must not be negative/],
    ["drag a", /drag requires --to x,y or --to-key key/],
    ["drag a --to 1,2 --to-key b", /use either --to or --to-key, not both/],
    ["drag a --to 1,nan", /two numbers/],
  ]) {
    assertFails(await cli("script", ...line.split(" ")), 1, message);
  }
});

test("gdextest web is the same program", async () => {
  for (const args of [
    ["get", "start"],
    ["--json", "status"],
    ["get", "--", "--no"],
    ["get", "export"],
    ["list", "--force"],
  ]) {
    assert.deepEqual(
      await run(GDEXTEST, ["web", ...args], { env: { GDPW_PORT: port } }),
      await cli(...args),
    );
  }
});

describe("the browser", () => {
  const get = (env, ...args) => run(CLI, ["get", "start", ...args], { env });
  const assertFound = ({ stdout, stderr }) => assert.equal(stdout, "190 420\n", stderr);

  test("is the first of --cdp, --port, GDPW_CDP and GDPW_PORT", async () => {
    const targets = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
    const url = targets.find((target) => target.url === site).webSocketDebuggerUrl;
    const dead = await freePort();
    const env = { GDPW_CDP: `ws://127.0.0.1:${dead}/`, GDPW_PORT: dead };
    assertFound(await get(env, "--cdp", url, "--port", dead));
    assertFound(await get(env, "--port", port));
    assertFound(await get({ ...env, GDPW_CDP: url }));
    assertFails(
      await get({ GDPW_PORT: dead, GDPW_ONLY_PORTS: port }),
      1,
      /^Error: could not connect to browser/,
    );
    const status = await run(CLI, ["status", "--port", dead]);
    assert.match(status.stdout, /^connected: false\nerror: .*\n\nhint: /);
    assert.equal(status.code, 1);
    const empty = await host({ "/json": "[]" });
    assertFails(await get({}, "--port", empty.port), 1, /no page target found on port/);
  });

  test("is discovered by its process, and waited for only while a game loads", async () => {
    const env = { GDPW_ONLY_PORTS: port };
    assertFound(await get(env));
    await page.goto(`${site}other`);
    assertFails(await get(env), 1, /could not connect to browser: no open page has a game/);
    assert.equal((await cli("status")).code, 1);
    await page.goto(`${site}loading`);
    const found = get(env);
    await page.waitForTimeout(300);
    await page.goto(site);
    assertFound(await found);
  });

  test("is discovered when it chose its own port", async (t) => {
    await browser.close();
    const profile = scratch();
    const context = await chromium.launchPersistentContext(
      profile,
      launchOptions("--remote-debugging-port=0"),
    );
    t.after(() => context.close());
    await context.pages()[0].goto(site);
    assertFound(
      await get({
        GDPW_ONLY_PORTS: parseInt(readFileSync(join(profile, "DevToolsActivePort"), "utf8")),
      }),
    );
  });
});
