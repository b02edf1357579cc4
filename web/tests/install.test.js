// `gdextest web install`, and the addon in the engine with no browser.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import {
  GDEXTEST,
  ROOT,
  assertFails,
  godot,
  run,
  scratch,
  succeed,
  write,
} from "./rig/programs.js";

const ORIGINAL = "addons/@aviorstudio_gd-playwright";
const install = (cwd) => succeed(GDEXTEST, ["web", "install"], { cwd });
const read = (folder, path) => readFileSync(join(folder, path), "utf8");

function assertClean({ code, stdout, stderr }, pattern) {
  assert.doesNotMatch(stderr, /ERROR/, stdout + stderr);
  assert.match(stdout, pattern, stdout + stderr);
  assert.equal(code, 0, stdout + stderr);
}

test("install keeps the user's settings as they were saved, and their edits to the addon", async () => {
  const saved = (...lines) => `\uFEFF${lines.join("\r\n")}\r\n`;
  const top = ["; é", "config_version=5", "[autoload]", ""];
  const plugins = (more) => [
    'Mine = "*res://mine.gd"',
    "[editor_plugins]",
    `enabled = PackedStringArray("res://addons/a/plugin.cfg"${more})`,
  ];
  const cwd = scratch({ "project.godot": saved(...top, ...plugins("")) });
  await install(cwd);
  const autoload = 'PlaywrightService="*res://addons/gdextest_web/autoload.gd"';
  assert.equal(
    read(cwd, "project.godot"),
    saved(...top, autoload, ...plugins(', "res://addons/gdextest_web/plugin.cfg"')),
  );

  const { mtimeMs } = statSync(join(cwd, "project.godot"));
  write(cwd, { "addons/gdextest_web/plugin.gd": "edited" });
  await install(cwd);
  assert.equal(statSync(join(cwd, "project.godot")).mtimeMs, mtimeMs);
  assert.equal(read(cwd, "addons/.gdextest_web.1.bak/plugin.gd"), "edited");
  assert.equal(read(cwd, "addons/gdextest_web/plugin.gd"), read(ROOT, "web/addon/plugin.gd"));
});

test("install refuses a missing or broken project, and writes nothing", async () => {
  for (const [files, message] of [
    [{}, /holds no project\.godot/],
    [{ "project.godot": 'a="\n' }, /project\.godot:1: /],
  ]) {
    const cwd = scratch(files);
    assertFails(await run(GDEXTEST, ["web", "install"], { cwd }), 2, message);
    assert.equal(existsSync(join(cwd, "addons")), false);
  }
});

describe("a project that moves over from gd-playwright", () => {
  const cwd = scratch({
    "project.godot": `config_version=5
[autoload]
PlaywrightService="*res://${ORIGINAL}/autoload.gd"
[editor_plugins]
enabled=PackedStringArray("res://${ORIGINAL}/plugin.cfg", "res://addons/driver/plugin.cfg")
`,
    // Stand-ins with the original's paths and class names. One uid differs from the one that we ship.
    [`${ORIGINAL}/autoload.gd`]: "extends Node\n",
    [`${ORIGINAL}/src/playwright_service.gd`]: "class_name PlaywrightServiceModule\nextends Node\n",
    [`${ORIGINAL}/src/playwright_tag_node.gd`]: "class_name PlaywrightTagNode\nextends Node\n",
    [`${ORIGINAL}/src/playwright_tag_node.gd.uid`]: "uid://bw08rkcuaae2m\n",
    [`${ORIGINAL}/src/playwright_service.gd.uid`]: "uid://c4kq2n7y1x5ab\n",
    "main.gd": `extends Control
const PlaywrightServiceModule = preload("res://${ORIGINAL}/src/playwright_service.gd")
func _ready() -> void:
\tPlaywrightService.configure(PlaywrightServiceModule.PlaywrightConfig.new(true, true, true, 1000))
\tprints($Tag.get_resolved_key_preview(), preload("uid://c4kq2n7y1x5ab") == PlaywrightServiceModule)
\tget_tree().quit()
`,
    "main.tscn": `[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[ext_resource type="Script" uid="uid://bw08rkcuaae2m" path="res://${ORIGINAL}/src/playwright_tag_node.gd" id="2"]
[node name="Main" type="Control"]
script = ExtResource("1")
[node name="Tag" type="Node" parent="."]
script = ExtResource("2")
tag_key = "start_button"
[node name="Old" type="Button" parent="."]
metadata/playwright = "old_button"
`,
    "addons/driver/plugin.cfg":
      '[plugin]\nname="a"\ndescription=""\nauthor=""\nversion=""\nscript="../../headless/editor.gd"\n',
  });
  let editor;

  before(async () => {
    // A project in use has the editor's caches, which name the old paths.
    await godot(cwd, "--import");
    assert.ok(read(cwd, ".godot/global_script_class_cache.cfg").includes(ORIGINAL));
    cpSync(join(ROOT, "web/tests/headless"), join(cwd, "headless"), { recursive: true });
    await install(cwd);
    editor = await godot(cwd, "--editor", "res://main.tscn");
  });

  test("keeps its scenes and scripts working, and the old addon in a backup", async () => {
    assert.equal(read(cwd, `${ORIGINAL.replace("/", "/.")}.1.bak/autoload.gd`), "extends Node\n");
    assert.equal(existsSync(join(cwd, ORIGINAL)), false);
    assertClean(await godot(cwd, "res://main.tscn"), /^start_button true$/m);
  });

  test("has the settings and both menu actions in the editor, with undo", () => {
    const lines = [
      "buffer: 1000",
      "gd-playwright: 1 with metadata, 0 of them tagged",
      "gd-playwright: 1 converted",
    ];
    assertClean(
      editor,
      new RegExp([...lines, "converted: old_button true false", "undone: 0 true"].join("\n")),
    );
  });

  test("passes the addon's headless checks", async () => {
    assertClean(
      await godot(cwd, "res://headless/checks.tscn"),
      /^checks: [1-9]\d+ held, 0 did not$/m,
    );
  });
});
