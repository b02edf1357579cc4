"""Generates the projects that are timed, under target/bench."""

import os
import random
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
WORK = REPOSITORY / "target" / "bench"
GODOT = os.environ["GODOT"]
GDEXTEST = os.environ["GDEXTEST"]
# Every crate shares the examples' compiled `godot`.
TARGET = REPOSITORY / "examples" / "target"

RUST = {
    "node": "fn t{n}(ctx: &TestContext) {{ expect!(ctx.add_child(Node2D::new_alloc()).is_inside_tree()); }}",
    "frames": "async fn t{n}(ctx: &TestContext) {{ let node = ctx.add_child(Node2D::new_alloc()); "
    "ctx.physics_frames(60).await; expect!(node.is_inside_tree()); }}",
}
CPP = {
    "node": "GDEX_TEST(s, t{n}) {{ GDEX_EXPECT(gdextest::add_child(ctx, memnew(Node2D))->is_inside_tree()); }}",
    "frames": "GDEX_TEST_ASYNC(s, t{n}) {{ Node2D *node = gdextest::add_child(ctx, memnew(Node2D)); "
    "co_await ctx.await_physics_frames(60); GDEX_EXPECT(node->is_inside_tree()); }}",
}
GDSCRIPT = {
    "node": "func test_{n}() -> void:\n\texpect(ctx.add_child(Node2D.new()).is_inside_tree())\n",
    "frames": "func test_{n}() -> void:\n\tvar node: Node = ctx.add_child(Node2D.new())\n"
    "\tawait ctx.physics_frames(60)\n\texpect(node.is_inside_tree())\n",
}
GUT = {
    "node": "func test_{n}():\n\tassert_true(add_child_autofree(Node2D.new()).is_inside_tree())\n",
    "frames": "func test_{n}():\n\tvar node = add_child_autofree(Node2D.new())\n"
    "\tawait wait_physics_frames(60)\n\tassert_true(node.is_inside_tree())\n",
}
CPP_HEADERS = '#include "gdextest/assert.h"\n#include "gdextest/registry.h"\n'


def write(path: Path, content: str | bytes) -> None:
    """Leaves an equal file alone, so that a second run of the benchmark builds nothing."""
    data = content.encode() if isinstance(content, str) else content
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def run(folder: Path, *command: str | Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed in {folder}:\n{done.stdout}{done.stderr}")


def repeated(template: str, count: int) -> str:
    return "".join(template.format(n=number) + "\n" for number in range(count))


def crate(name: str, tests: str | None, config: str = "") -> Path:
    """With no tests, it is a crate that has never heard of gdextest."""
    folder = WORK / name
    sdk = (
        f'gdextest = {{ path = "{REPOSITORY / "sdk/rust"}", optional = true }}\n'
        '[features]\ngdextest = ["dep:gdextest"]\n'
    )
    write(
        folder / "Cargo.toml",
        f'[workspace]\n[package]\nname = "bench_{name}"\nedition = "2024"\n[lib]\ncrate-type = ["cdylib"]\n'
        '[profile.dev]\ndebug = "line-tables-only"\n'
        f'[dependencies]\ngodot = {{ version = "0.5", features = ["api-4-5"] }}\n{sdk if tests else ""}',
    )
    if not (folder / "Cargo.lock").exists():
        shutil.copy(REPOSITORY / "examples/Cargo.lock", folder)
    entry = "use godot::prelude::*;\nstruct Entry;\n#[gdextension]\nunsafe impl ExtensionLibrary for Entry {}\n"
    module = f'#[cfg(feature = "gdextest")]\nmod tests {{\nuse gdextest::prelude::*;\n{tests}}}\n' if tests else ""
    write(folder / "src/lib.rs", entry + module)
    write(folder / ".gdextest.toml", f'[gdextest]\ngodot = "{GODOT}"\n{config}')
    return folder


def rust_suite(kind: str, count: int) -> Path:
    return crate(f"{kind}{count}", repeated("#[gdextest::test] " + RUST[kind], count))


def floor() -> Path:
    """A project that loads an ordinary debug build of an extension, and nothing else."""
    source = crate("floor", None)
    run(source, "cargo", "build")
    folder = WORK / "floor-project"
    library = next(path for path in (TARGET / "debug").glob("*bench_floor.*") if path.suffix != ".d")
    write(folder / library.name, library.read_bytes())
    write(folder / "project.godot", 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n')
    write(folder / "main.tscn", '[gd_scene format=3]\n[node name="Main" type="Node"]\n')
    write(
        folder / "floor.gdextension",
        '[configuration]\nentry_symbol="gdext_rust_init"\ncompatibility_minimum=4.5\n'
        f'[libraries]\ndebug="res://{library.name}"\n',
    )
    write(folder / ".godot/extension_list.cfg", "res://floor.gdextension\n")
    return folder


def puppet() -> Path:
    folder = WORK / "puppet"
    write(
        folder / ".gdextest.toml",
        f'[gdextest]\ngodot = "{GODOT}"\ntest.pass_env = ["PUPPET_*"]\n'
        f'cargo.manifest = "{REPOSITORY / "examples"}"\ncargo.package = "puppet"\n',
    )
    return folder


def cpp_suite(kind: str, count: int, project: Path) -> Path:
    """Built in a copy of a project that has godot-cpp; only the build folder is kept."""
    copy, folder = WORK / "with-godot-cpp", WORK / f"cpp-{kind}{count}"
    if not copy.exists():
        shutil.copytree(project, copy, symlinks=True)
    headers = CPP_HEADERS + '#include "gdextest/engine.h"\n#include <godot_cpp/classes/node2d.hpp>\n'
    write(copy / f"bench/{folder.name}.cpp", headers + repeated(CPP[kind], count))
    config = f'[gdextest]\ngodot = "{GODOT}"\n'
    arguments = os.environ.get("SCONS_ARGS", "").split()
    write(copy / ".gdextest.toml", f'{config}tests.sources = ["bench/{folder.name}.cpp"]\nbuild.args = {arguments}\n')
    run(copy, GDEXTEST, "test", "--no-run")
    write(folder / ".gdextest.toml", config)
    shutil.rmtree(folder / "build", ignore_errors=True)
    shutil.copytree(copy / "build/gdextest", folder / "build/gdextest", ignore=shutil.ignore_patterns("obj"))
    return folder


def gdscript_suite(kind: str, count: int) -> Path:
    folder = WORK / f"gdscript-{kind}{count}"
    write(folder / "project.godot", "config_version=5\n")
    write(folder / "all.gd", "extends GdextestSuite\n" + repeated(GDSCRIPT[kind], count))
    write(folder / ".gdextest.toml", f'[gdextest]\ngodot = "{GODOT}"\n')
    return folder


SCENE = """[gd_scene format=3]
[sub_resource type="SphereMesh" id="ball"]
[node name="Scene" type="Node3D"]
[node name="Ball" type="MeshInstance3D" parent="."]
mesh = SubResource("ball")
[node name="Sun" type="DirectionalLight3D" parent="."]
[node name="Camera" type="Camera3D" parent="."]
position = Vector3(0, 0, 2)
[node name="Play" type="Button" parent="."]
text = "Play"
"""
SCREENSHOT_TEST = """extends GdextestSuite
func configure() -> void:
\toptions_of(test_scene).tags = ["render"]
func test_scene() -> void:
\tctx.mount_scene("res://scene.tscn")
\tawait ctx.frames({frames} - 1)
\texpect_screenshot(await ctx.screenshot(), "scene")
"""


def screenshot_test(method: str, frames: int) -> tuple[Path, Path]:
    """Gives the project with the test, and one whose main scene is the test's."""
    ours, plain = WORK / f"render-{method}{frames}", WORK / f"plain-{method}"
    settings = 'config_version=5\n[application]\nrun/main_scene="res://scene.tscn"\n[rendering]\n'
    for folder in (ours, plain):
        write(folder / "project.godot", f'{settings}renderer/rendering_method="{method}"\n')
        write(folder / "scene.tscn", SCENE)
    write(ours / "scene_test.gd", SCREENSHOT_TEST.format(frames=frames))
    write(ours / ".gdextest.toml", f'[gdextest]\ngodot = "{GODOT}"\n')
    run(ours, GDEXTEST, "test", "--update-snapshots")
    return ours, plain


def gut_suite(kind: str, count: int, addon: Path) -> Path:
    folder = WORK / "gut"
    tests = folder / f"{kind}{count}"
    write(tests / "test_all.gd", "extends GutTest\n" + repeated(GUT[kind], count))
    if not (folder / "project.godot").exists():
        shutil.copytree(addon, folder / "addons/gut")
        write(folder / "project.godot", "config_version=5\n")
        subprocess.run([GODOT, "--headless", "--import"], cwd=folder, capture_output=True, check=False)
    return tests


def noise_png(seed: int) -> bytes:
    """100 kB that no compression can shrink."""
    side, noise = 182, random.Random(seed)
    rows = b"".join(b"\0" + noise.randbytes(side * 3) for _ in range(side))
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows, 0), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def with_assets(count: int) -> Path:
    folder = crate("assets", "#[gdextest::test] " + RUST["node"].format(n=0), 'fixture.project = "godot"\n')
    write(folder / "godot/project.godot", "config_version=5\n")
    for number in range(count):
        write(folder / f"godot/art{number // 50}/{number}.png", noise_png(number))
    return folder
